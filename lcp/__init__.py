"""JUST-BLUE: how hard a word is in its context."""

from typing import TYPE_CHECKING

from wordlab.core.lazy import lazy_names

if TYPE_CHECKING:
    from lcp.datamodule import ComplexityDataModule
    from lcp.ensemble import JustBlue
    from lcp.item import Item
    from lcp.module import ComplexityModule
    from lcp.predictor import Estimate, Predictor

__all__ = ["ComplexityDataModule", "ComplexityModule", "Estimate", "Item", "JustBlue", "Predictor"]
__getattr__ = lazy_names(
    __name__,
    ComplexityDataModule="datamodule",
    ComplexityModule="module",
    Estimate="predictor",
    Item="item",
    JustBlue="ensemble",
    Predictor="predictor",
)
