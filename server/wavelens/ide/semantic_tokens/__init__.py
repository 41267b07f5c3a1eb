"""Semantic tokens."""

from wavelens.ide.semantic_tokens.encoding import encoded_tokens
from wavelens.ide.semantic_tokens.rows import Row, token_rows
from wavelens.syntax.colouring import MODIFIERS, Colour
from wavelens.syntax.token_runs import Token

__all__ = ["MODIFIERS", "Colour", "Row", "Token", "encoded_tokens", "token_rows"]
