"""Semantic tokens."""

from wavelens.ide.semantic_tokens.encoding import encoded_tokens
from wavelens.syntax.colouring import MODIFIERS, Colour

__all__ = ["MODIFIERS", "Colour", "encoded_tokens"]
