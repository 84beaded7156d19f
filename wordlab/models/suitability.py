"""Refusals of a loaded backbone that would run, and give scores that mean nothing."""

from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.encoder import Encoder
from wordlab.models.tokenizer import Tokenizer


def check_direction(backbone: Backbone, encoder: Encoder, left_to_right: bool) -> None:
    if left_to_right and encoder.sees_ahead:
        raise backbone.not_left_to_right("each token sees those after it")
    if not left_to_right and not encoder.sees_ahead:
        raise backbone.only_left_to_right()


def check_tokens(backbone: Backbone, encoder: Encoder, tokenizer: Tokenizer, needs_mask: bool) -> None:
    if needs_mask and tokenizer.mask_id is None:
        raise WordLabError(
            f"The tokenizer of {backbone.name} has no mask token, which mask scoring needs. "
            "Name it as mask_token in tokenizer_config.json, or train with head=pair."
        )
    highest = max(tokenizer.highest_id, tokenizer.mask_id if needs_mask else 0)
    known = getattr(encoder.transformer.config.get_text_config(), "vocab_size", highest + 1)
    if highest >= known:
        raise WordLabError(
            f"The tokenizer of {backbone.name} gives ids up to {highest}, but the model knows only {known} "
            "tokens. Save the model with the tokenizer that it was trained with."
        )
