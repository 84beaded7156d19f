"""Ways to score a question's options."""

from toeic.heads.causal import CausalHead
from toeic.heads.filled import FilledHead
from toeic.heads.head import Head
from toeic.heads.mask import MaskHead
from toeic.heads.pair import PairHead

__all__ = ["CausalHead", "FilledHead", "Head", "MaskHead", "PairHead"]
