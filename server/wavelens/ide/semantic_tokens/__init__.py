"""Semantic tokens."""

from wavelens.ide.semantic_tokens.rows import Row, token_rows
from wavelens.syntax.colouring import MODIFIERS, Colour, Token

__all__ = ["MODIFIERS", "Colour", "Row", "Token", "token_rows"]
