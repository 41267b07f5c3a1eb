"""Code actions."""

from wavelens.ide.actions.offers import QuickFix, has_numbering_error, quick_fixes, results_at

__all__ = ["QuickFix", "has_numbering_error", "quick_fixes", "results_at"]
