"""Users' text to token ids, with the special tokens kept apart from it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray
from transformers import PreTrainedConfig, PreTrainedTokenizerBase

from wordlab.errors import WordLabError

Tokens = NDArray[np.int32]


class Tokenizer:
    def __init__(self, pretrained: PreTrainedTokenizerBase) -> None:
        self._pretrained = pretrained
        definition = pretrained.backend_tokenizer.to_str()
        self.fingerprint = hashlib.sha256(definition.encode()).hexdigest()
        self._backend = tokenizers.Tokenizer.from_str(definition)
        self._backend.no_padding()
        self._backend.no_truncation()
        # "<mask>" and "[SEP]" in a user's text are ordinary characters.
        self._backend.encode_special_tokens = True
        self.mask_id: int = pretrained.mask_token_id

        self.opening, self.closing = self._around(self._backend.encode("a"))
        around_pair = self._around(self._backend.encode("a", "a"))
        # With no template for pairs, the first text ends as it would alone.
        self.separator = around_pair[1] if len(around_pair[1]) else self.closing

    @property
    def highest_id(self) -> int:
        """Of those that text and its frame can have. Models often lack special tokens that they never use."""
        added = [id for id, token in self._backend.get_added_tokens_decoder().items() if not token.special]
        last = self._backend.get_vocab_size(with_added_tokens=False) - 1
        return int(max(last, *added, *self.opening, *self.separator, *self.closing, 0))

    def start(self, config: PreTrainedConfig) -> Tokens:
        """What a left-to-right model reads before a text, so that the text's first token is predicted too."""
        if len(self.opening):
            return self.opening
        config = config.get_text_config()
        # A model with no token to begin a text was trained on texts that each follow another's end.
        for name in ("bos_token_id", "eos_token_id"):
            for ids in (getattr(config, name, None), getattr(self._pretrained, name)):
                first = ids[0] if ids and isinstance(ids, list) else ids
                if isinstance(first, int) and 0 <= first < config.vocab_size:
                    return np.array([first], dtype=np.int32)
        raise WordLabError(
            f"{self._pretrained.name_or_path} has no token that begins or ends a text, which causal scoring "
            "needs. Set bos_token_id in its config.json."
        )

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """The tokens of each text, with no special tokens. A text that recurs is tokenised once."""
        distinct = list(dict.fromkeys(texts))
        encodings = self._backend.encode_batch_fast(distinct, add_special_tokens=False)
        known = {text: encoding.ids for text, encoding in zip(distinct, encodings, strict=True)}
        return [known[text] for text in texts]

    def with_offsets(self, texts: Sequence[str]) -> list[tokenizers.Encoding]:
        return self._backend.encode_batch(list(texts), add_special_tokens=False)

    def save(self, folder: Path) -> None:
        self._pretrained.save_pretrained(folder)

    def _around(self, example: tokenizers.Encoding) -> list[Tokens]:
        """The special tokens before, between and after the example's texts."""
        ids = np.array(example.ids, dtype=np.int32)
        edges = [0]
        for text in range(example.n_sequences):
            places = [place for place, owner in enumerate(example.sequence_ids) if owner == text]
            if not places:
                raise WordLabError(
                    f"The tokenizer of {self._pretrained.name_or_path} has no token for 'a'. "
                    "Choose a model of English text."
                )
            edges += [places[0], places[-1] + 1]
        return np.split(ids, edges[1:])[::2]
