"""Backbones of the real sizes with random weights, for a machine with no network. Speed is the same."""

from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer, BertTokenizer, RobertaTokenizer

from lcp.reading import read_items
from toeic.datamodule import ToeicDataModule
from wordlab.io.datasets import data_file

_SIZES = {"tiny": (2, 64), "base": (12, 768), "large": (24, 1024)}
_VOCABULARIES = {"bert": 30522, "roberta": 50265}


def random_model(kind: str, size: str, scratch: Path, tokenizers: Path | None) -> str:
    """The model's folder. Without `tokenizers`/`kind`, a tokenizer is trained on the benchmark's data."""
    folder = scratch / f"{kind}-{size}"
    if folder.exists():
        return str(folder)
    tokenizer = AutoTokenizer.from_pretrained(tokenizers / kind) if tokenizers else _trained_tokenizer(kind)
    layers, width = _SIZES[size]
    config = AutoConfig.for_model(
        kind,
        vocab_size=_VOCABULARIES[kind],
        num_hidden_layers=layers,
        hidden_size=width,
        intermediate_size=4 * width,
        num_attention_heads=width // 64,
        max_position_embeddings=514,
        type_vocab_size=2 if kind == "bert" else 1,
        pad_token_id=tokenizer.pad_token_id,
    )
    torch.manual_seed(0)
    AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def _trained_tokenizer(kind: str) -> BertTokenizer | RobertaTokenizer:
    texts = [
        question.filled(option) for question in ToeicDataModule().splits.train for option in question.options
    ]
    texts += [item.sentence for item in read_items(data_file("complex/train/lcp_single_train.tsv")).records]
    special = {piece: index for index, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])}
    empty = BertTokenizer() if kind == "bert" else RobertaTokenizer(vocab=special, merges=[])
    return empty.train_new_from_iterator(texts, _VOCABULARIES[kind], show_progress=False)
