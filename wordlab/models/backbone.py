"""A pretrained transformer, named in a config and loaded only when it is needed."""

from __future__ import annotations

import functools
import inspect
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordlab.core.identity import settings_of
from wordlab.errors import WordLabError
from wordlab.models.load_errors import damaged_sentencepiece, explain

if TYPE_CHECKING:
    from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

# In the names of classes that are saved with an output layer for the vocabulary.
_WITH_HEAD = ("MaskedLM", "CausalLM", "LMHead", "PreTraining")
_DISCRIMINATORS = ("ElectraForPreTraining", "FunnelForPreTraining")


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
            damage = damaged_sentencepiece(Path(self.name))
            raise WordLabError(
                f"Cannot load the model '{self.name}'. {damage}"
                if damage
                else f"{self.name} has no tokenizer files."
            )
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise WordLabError(
                f"{self.name} has a {type(tokenizer).__name__}, which has no fast version and so cannot say "
                "where each token lies in the text. Choose a model that has a tokenizer.json."
            )
        return tokenizer

    def load_model(self, masked_lm: bool = False) -> PreTrainedModel:
        """The encoder, with its masked-LM head if asked, in float32 and with no weight left random."""
        if masked_lm:
            self.check_masked_lm()
        self._check_one_stack()
        return self._load_whole("AutoModelForMaskedLM" if masked_lm else "AutoModel")

    def load_causal_lm(self) -> PreTrainedModel:
        """The same for a left-to-right language model."""
        self.check_causal_lm()
        model = self._load_whole("AutoModelForCausalLM")
        model.config.use_cache = model.config.get_text_config().use_cache = False
        return model

    def check_causal_lm(self) -> None:
        """Refuse what its config alone shows not to be one. The loaded model's behaviour settles the rest."""
        self._check_one_stack()
        # transformers would also load BERT this way, and it would then see the tokens that it predicts.
        if self._is_in_family("MASKED_LM") and not self._is_decoder():
            raise self.not_left_to_right("each token sees those after it")
        if not self._is_in_family("CAUSAL_LM"):
            raise self.not_left_to_right(f"transformers has none of the type {self.config.model_type}")

    def check_masked_lm(self) -> None:
        """Refuse, from its config alone, a backbone that was saved without a masked-LM head."""
        self._check_one_stack()
        saved_as = self.config.architectures or []
        if any(kind.endswith("ForMaskedLM") for kind in saved_as):
            return
        if self._is_in_family("CAUSAL_LM") and (self._is_decoder() or not self._is_in_family("MASKED_LM")):
            # XLNet, for one, is listed there and yet sees both ways, so this does not claim a direction.
            raise WordLabError(
                f"{self.name} is not a masked language model: it predicts the next token. "
                "Use head=causal, or choose a backbone such as FacebookAI/roberta-base."
            )
        heads = [kind for kind in saved_as if any(word in kind for word in _WITH_HEAD)]
        if not self._is_in_family("MASKED_LM") or (saved_as and set(heads) <= set(_DISCRIMINATORS)):
            raise self._no_masked_lm()

    def not_left_to_right(self, cause: str) -> WordLabError:
        return WordLabError(
            f"{self.name} is not a left-to-right language model: {cause}. "
            "Choose one, such as HuggingFaceTB/SmolLM2-360M."
        )

    def only_left_to_right(self) -> WordLabError:
        return WordLabError(
            f"In {self.name}, as in any left-to-right model, no token sees the text after it. "
            "Choose a backbone such as FacebookAI/roberta-base or, for TOEIC, use head=causal."
        )

    def count_parameters(self) -> int:
        import torch
        from transformers import AutoModel

        with torch.device("meta"):
            return AutoModel.from_config(self.config).num_parameters()

    def _is_in_family(self, task: str) -> bool:
        from transformers.models.auto import modeling_auto

        return self.config.model_type in getattr(modeling_auto, f"MODEL_FOR_{task}_MAPPING_NAMES")

    def _is_decoder(self) -> bool:
        return any(getattr(self.config, flag, False) for flag in ("is_decoder", "is_causal", "causal"))

    def _check_one_stack(self) -> None:
        if self.config.is_encoder_decoder:
            raise self._two_stacks()

    def _load_whole(self, loader: str) -> PreTrainedModel:
        import torch

        model, report = self._fetch(
            loader, dtype=torch.float32, output_loading_info=True, ignore_mismatched_sizes=True
        )
        # Half of T5 or BART, saved alone, has a config that does not say so.
        if "decoder_input_ids" in inspect.signature(model.forward).parameters:
            raise self._two_stacks()
        if misfits := sorted(key for key, *_ in report["mismatched_keys"]):
            raise WordLabError(
                f"The weights of {self.name} do not have the sizes in its config.json, such as {misfits[0]}. "
                "Use the config that they were saved with."
            )
        missing = sorted(key for key in report["missing_keys"] if "pooler." not in key)
        if loader != "AutoModel" and any(not key.startswith(model.base_model_prefix) for key in missing):
            if loader.endswith("MaskedLM"):
                raise self._no_masked_lm()
            raise self.not_left_to_right("it was saved without the layer that predicts the next token")
        if missing:
            raise WordLabError(f"{self.name} lacks {len(missing)} pretrained weights, such as {missing[0]}.")
        model.config.return_dict = True  # several families fail without it
        return model

    def _fetch(self, loader: str, **options: Any) -> Any:
        import transformers

        # Its report of unused and new weights is noise: `load_model` checks those that matter.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            # Left unsaid, transformers would stop to ask whether to run a model's own code.
            return getattr(transformers, loader).from_pretrained(
                self.name, revision=self.revision, trust_remote_code=False, **options
            )
        except Exception as error:  # the tokenizers library raises no narrower kind
            reason = explain(error, Path(self.name) if self.is_local else None)
            raise WordLabError(f"Cannot load the model '{self.name}'. {reason}") from error

    def _two_stacks(self) -> WordLabError:
        return WordLabError(
            f"{self.name} is of an encoder-decoder family ({self.config.model_type}), which no head can use. "
            "Choose an encoder, such as FacebookAI/roberta-base, or a left-to-right language model."
        )

    def _no_masked_lm(self) -> WordLabError:
        return WordLabError(
            f"{self.name} has no pretrained masked-LM head, which mask scoring needs. "
            "Train it with head=pair, or choose a backbone such as FacebookAI/roberta-base."
        )
