"""Renaming one name, and renumbering a whole function."""

from wavelens.ide.rename.errors import RenameError
from wavelens.ide.rename.new_name import prepare_rename, rename
from wavelens.ide.rename.renumbering import renumber, renumber_in_steps

__all__ = ["RenameError", "prepare_rename", "rename", "renumber", "renumber_in_steps"]
