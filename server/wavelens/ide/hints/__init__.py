"""Inlay hints."""

from wavelens.ide.hints.inlay import Hint, hints_between

__all__ = ["Hint", "hints_between"]
