"""Document symbols and folding."""

from wavelens.ide.structure.outline import Entry, EntryKind, Fold, entries, entries_in, folds, folds_in

__all__ = ["Entry", "EntryKind", "Fold", "entries", "entries_in", "folds", "folds_in"]
