"""What training, scoring and saving need from a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from wordlab.core.checks import MaxLength
from wordlab.models.backbone import Backbone
from wordlab.models.encoder import Encoder
from wordlab.models.suitability import check_direction, check_tokens
from wordlab.models.tokenizer import Tokenizer, Tokens

Record = TypeVar("Record")


class Example(list[Tokens]):
    """A record's token lists, whose meaning is the model's to decide, and its row of `features`."""

    features: NDArray[np.float32]


class Scorer(nn.Module, ABC, Generic[Record]):
    """A network, with the way from records to its batches."""

    @abstractmethod
    def encode(self, records: Sequence[Record]) -> Sequence[Sequence[Sequence[int]]]:
        """Each record as a few lists of tokens. They are cached, so this runs once."""

    def features(self, records: Sequence[Record]) -> ArrayLike:
        """[records, any number] of whatever `collate` needs beside tokens."""
        return np.empty((len(records), 0))

    @abstractmethod
    def collate(self, examples: Sequence[Example]) -> Any:
        """A batch for `forward`: tensors, or tuples of them."""

    @abstractmethod
    def forward(self, batch: Any) -> Tensor:
        """One row of float32 outputs for each example."""

    def shape(self, example: Example) -> tuple[int, int]:
        """About how long an example's sequences are and how many it has. It sizes the batches for scoring."""
        return sum(map(len, example)), 1


class TextModel(Scorer[Record]):
    """Built as `Model(backbone, **settings)`, where the settings are plain JSON values."""

    masked_lm: ClassVar[bool] = False
    causal_lm: ClassVar[bool] = False
    works_untrained: ClassVar[bool] = False

    def __init__(self, backbone: Backbone, max_length: MaxLength, any_direction: bool = False) -> None:
        """With `any_direction`, a left-to-right backbone will do for a model that reads its states."""
        super().__init__()
        self.tokenizer = Tokenizer(backbone.load_tokenizer())
        self.encoder = Encoder(
            backbone.load_causal_lm() if self.causal_lm else backbone.load_model(self.masked_lm)
        )
        if self.causal_lm or self.masked_lm or not any_direction:
            check_direction(backbone, self.encoder, left_to_right=self.causal_lm)
        check_tokens(backbone, self.encoder, self.tokenizer, needs_mask=self.masked_lm)
        self.max_length = min(max_length, self.encoder.max_length)
        self.description: dict[str, Any] = {}  # see wordlab.models.saving
        self.trained_on: set[str] = set()  # hashes of records, so that a later run is not tested on them
