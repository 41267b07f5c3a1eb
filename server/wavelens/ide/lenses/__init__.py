"""Code lenses."""

from wavelens.ide.lenses.functions import Lens, lens_title, lenses_in

__all__ = ["Lens", "lens_title", "lenses_in"]
