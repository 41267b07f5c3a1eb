"""Completion and signature help."""

from wavelens.ide.completion.candidates import Item, ItemKind
from wavelens.ide.completion.ranking import MOST_ITEMS, Completions, complete
from wavelens.ide.completion.signatures import Form, signature_help

__all__ = ["MOST_ITEMS", "Completions", "Form", "Item", "ItemKind", "complete", "signature_help"]
