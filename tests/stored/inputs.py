"""The data files and backbones that stored runs are made from: as small as still reaches every saved part."""

import json
import re
import string
from collections import Counter

_SIZE = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}


def write_data(checkout, folder):
    """Parts of the bundled samples."""
    folder.mkdir()

    def parts(name, separator="\n"):
        return (checkout / name).read_text(encoding="utf-8").strip().split(separator)

    def write(name, chosen, separator="\n"):
        (folder / name).write_text(separator.join([*chosen, ""]), encoding="utf-8")

    # Keys of one kind give a new head something to learn. Otherwise it rates all options alike.
    questions = parts("toeic/samples/questions.jsonl")
    write("questions.jsonl", [line for line in questions if json.loads(line)["answer"].endswith("ly")])
    write("corpus.conllu", parts("toeic/samples/corpus.conllu", "\n\n")[:120], "\n\n")
    # A Gaussian member saves its surprisal only with 20 phrases, and its domains with 50 sentences of each.
    for split, count in {"train": 56, "validation": 6, "test": 6}.items():
        header, *rows = (line.split("\t") for line in parts(f"lcp/samples/complexity_{split}.tsv"))
        chosen = []
        for corpus in ("civic", "everyday"):
            own = [row for row in rows if row[1] == corpus]
            phrases = [row for row in own if " " in row[3]][: count // 4]
            others = {row[2]: row for row in own if row[2] not in {phrase[2] for phrase in phrases}}
            chosen += [*phrases, *others.values()][:count]
        write(f"{split}.tsv", map("\t".join, [header, *chosen]))


def write_backbones(data, folder):
    import torch
    import transformers

    text = [(data / name).read_text(encoding="utf-8") for name in ("questions.jsonl", "train.tsv")]
    word_pieces, byte_pairs = _word_pieces(text), _byte_pairs(text)
    kinds = {
        "bert": (word_pieces, "MaskedLM", {}),
        "roberta": (byte_pairs, "MaskedLM", {"type_vocab_size": 1}),
        "modernbert": (byte_pairs, "MaskedLM", {"local_attention": 8, "global_attn_every_n_layers": 2}),
        "llama": (byte_pairs, "CausalLM", {"tie_word_embeddings": True}),
    }
    for kind, (tokenizer, task, own) in kinds.items():
        config = transformers.AutoConfig.for_model(
            kind,
            vocab_size=len(tokenizer),
            max_position_embeddings=130,
            initializer_range=0.6,  # wide, so that a change in the input shows in the output
            pad_token_id=tokenizer.pad_token_id,
            **dict.fromkeys(["cls_token_id", "bos_token_id"], tokenizer.cls_token_id),
            **dict.fromkeys(["sep_token_id", "eos_token_id"], tokenizer.sep_token_id),
            **_SIZE,
            **own,
        )
        torch.manual_seed(0)
        getattr(transformers, f"AutoModelFor{task}").from_config(config).save_pretrained(folder / kind)
        tokenizer.save_pretrained(folder / kind)


def _word_pieces(text):
    from transformers import BertTokenizer

    words = [word for word, _ in Counter(re.findall(r"[a-z]{2,}", " ".join(text).lower())).most_common(100)]
    letters = string.ascii_lowercase + string.digits
    endings = [f"##{ending}" for ending in ("ing", "ed", "ly", "tion", "er", "es", *letters)]
    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters, *words, *endings]
    return BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)})


def _byte_pairs(text):
    from transformers import RobertaTokenizer

    special = {piece: index for index, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])}
    return RobertaTokenizer(vocab=special, merges=[]).train_new_from_iterator(text, 360, show_progress=False)
