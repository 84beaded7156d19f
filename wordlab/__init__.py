"""What both tasks share: files, models, training, run folders, sweeps and reports."""

from typing import TYPE_CHECKING

from wordlab.core.lazy import lazy_names

if TYPE_CHECKING:
    from wordlab.report.frame import results

__all__ = ["results"]
__getattr__ = lazy_names(__name__, results="report.frame")
