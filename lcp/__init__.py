"""JUST-BLUE: how hard a word is in its context."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lcp.item import Item
    from lcp.predictor import Estimate, Predictor

__all__ = ["Estimate", "Item", "Predictor"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `lcp --help` loads no library.
    if name == "Item":
        from lcp.item import Item

        return Item
    if name in __all__:
        from lcp.predictor import Estimate, Predictor

        return Estimate if name == "Estimate" else Predictor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
