"""Definitions, references and highlights."""

from wavelens.ide.navigation.occurrences import Occurrence, definition_at, highlights_at, references_at

__all__ = ["Occurrence", "definition_at", "highlights_at", "references_at"]
