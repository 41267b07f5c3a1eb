"""Code actions."""

from wavelens.ide.actions.offers import QuickFix, has_numbering_error, in_fix_all, quick_fixes, results_at

__all__ = ["QuickFix", "has_numbering_error", "in_fix_all", "quick_fixes", "results_at"]
