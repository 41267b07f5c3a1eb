"""Inlay hints."""

from wavelens.ide.hints.inlay import Hint, hints_between, hints_in

__all__ = ["Hint", "hints_between", "hints_in"]
