"""BERTOEIC: fill-in-the-blank questions."""

from typing import TYPE_CHECKING

from wordlab.core.lazy import lazy_names

if TYPE_CHECKING:
    from toeic.datamodule import AugmentedDataModule, ToeicDataModule
    from toeic.module import ToeicModule
    from toeic.question import Question
    from toeic.solver import Solver

__all__ = ["AugmentedDataModule", "Question", "Solver", "ToeicDataModule", "ToeicModule"]
__getattr__ = lazy_names(
    __name__,
    AugmentedDataModule="datamodule",
    Question="question",
    Solver="solver",
    ToeicDataModule="datamodule",
    ToeicModule="module",
)
