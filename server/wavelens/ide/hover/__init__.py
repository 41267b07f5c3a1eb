"""Hover."""

from wavelens.ide.hover.at_cursor import Hover, hover_at

__all__ = ["Hover", "hover_at"]
