"""A pretrained transformer, named in a config and loaded only when it is needed."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordlab.errors import WordLabError
from wordlab.runs.identity import settings_of

if TYPE_CHECKING:
    from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase


@dataclass(frozen=True)
class Backbone:
    name: str  # a hub id or a folder
    revision: str | None = None
    # A default that the stages' configs refer to. It reaches a run's identity through them.
    learning_rate: float = field(default=3e-5, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise WordLabError(f"A backbone's name must be a hub id or a folder, not {self.name}.")

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_dir()

    @property
    def label(self) -> str:
        """A short name that does not change when a local model is moved."""
        return "local" if self.is_local else self.name.rpartition("/")[2]

    def identity(self) -> dict[str, Any]:
        return settings_of(self) | {"name": Path(self.name) if self.is_local else self.name}

    @functools.cached_property
    def config(self) -> PreTrainedConfig:
        return self._fetch("AutoConfig")

    def load_tokenizer(self) -> PreTrainedTokenizerBase:
        tokenizer = self._fetch("AutoTokenizer")
        # With no vocabulary file, transformers builds a tokenizer that reads every word as unknown.
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise WordLabError(f"{self.name} has no tokenizer files.")
        return tokenizer

    def load_model(self, masked_lm: bool = False) -> PreTrainedModel:
        """The encoder, with its masked-LM head if asked, in float32 and with no weight left random."""
        if masked_lm:
            self.check_masked_lm()
        return self._load_whole("AutoModelForMaskedLM" if masked_lm else "AutoModel")

    def load_causal_lm(self) -> PreTrainedModel:
        """The same for a left-to-right language model."""
        self.check_causal_lm()
        model = self._load_whole("AutoModelForCausalLM")
        model.config.use_cache = False
        return model

    def check_causal_lm(self) -> None:
        # transformers would also load BERT this way, and it would then see the tokens that it predicts.
        if not all(kind.endswith(("ForCausalLM", "LMHeadModel")) for kind in self.config.architectures or []):
            raise WordLabError(
                f"{self.name} is not a left-to-right language model, such as HuggingFaceTB/SmolLM2-360M."
            )

    def check_masked_lm(self) -> None:
        """Refuse, from its config alone, a backbone that was saved without a masked-LM head."""
        saved_as = self.config.architectures or []
        if saved_as and not any(
            kind.endswith("ForMaskedLM") or kind == "BertForPreTraining" for kind in saved_as
        ):
            raise self._no_masked_lm()

    def count_parameters(self) -> int:
        import torch
        from transformers import AutoModel

        with torch.device("meta"):
            return AutoModel.from_config(self.config).num_parameters()

    def _load_whole(self, loader: str) -> PreTrainedModel:
        import torch

        model, report = self._fetch(loader, dtype=torch.float32, output_loading_info=True)
        missing = sorted(key for key in report["missing_keys"] if "pooler." not in key)
        if loader.endswith("MaskedLM") and any(
            not key.startswith(model.base_model_prefix) for key in missing
        ):
            raise self._no_masked_lm()
        if missing:
            raise WordLabError(f"{self.name} lacks {len(missing)} pretrained weights, such as {missing[0]}.")
        return model

    def _fetch(self, loader: str, **options: Any) -> Any:
        import transformers
        from safetensors import SafetensorError

        # Its report of unused and new weights is noise: `load_model` checks those that matter.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            return getattr(transformers, loader).from_pretrained(self.name, revision=self.revision, **options)
        except (OSError, ValueError, SafetensorError) as error:
            advice = (
                "Its folder is damaged, or is not a model's."
                if self.is_local
                else "Give a hub id or a model's folder. For use offline, run `wordlab fetch` first."
            )
            cause = str(error).partition("\n")[0]
            raise WordLabError(f"Cannot load the model '{self.name}'. {advice} The cause: {cause}") from error

    def _no_masked_lm(self) -> WordLabError:
        return WordLabError(
            f"{self.name} has no pretrained masked-LM head, which mask scoring needs. "
            "Train it with head=pair, or choose a backbone such as FacebookAI/roberta-base."
        )
