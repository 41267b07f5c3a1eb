"""Document symbols and folding."""

from wavelens.ide.structure.outline import Entry, EntryKind, Fold, entries, folds

__all__ = ["Entry", "EntryKind", "Fold", "entries", "folds"]
