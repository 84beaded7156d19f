"""Why transformers could not load a model. Its own message often names the last thing that it tried."""

import re
from pathlib import Path

_TIKTOKEN_LINE = re.compile(rb"[A-Za-z0-9+/=]+ \d+\r?\n")


def explain(error: Exception, folder: Path | None) -> str:
    """`folder` is None for a hub id."""
    message = str(error).strip().partition("\n")[0]
    if "trust_remote_code" in str(error):
        return "It needs code of its own, which WordLab does not run. Choose a model that transformers has."
    if "does not recognize this architecture" in message:
        return "This version of transformers does not know its model_type. Upgrade it, or choose another."
    if isinstance(error, MemoryError) or "allocate memory" in message:
        return "It does not fit in memory. Choose a smaller one."
    # A SentencePiece file that cannot be parsed is next tried as tiktoken's.
    if folder and (damage := damaged_sentencepiece(folder)):
        return damage
    if isinstance(error, ImportError) or "`tiktoken` is required" in message:
        return f"It needs a package that is not installed. The cause: {message}"
    advice = (
        "Its folder is damaged, or is not a model's."
        if folder
        else "Give a hub id or a model's folder. For use offline, run `wordlab fetch` first."
    )
    return f"{advice} The cause: {message}"


def damaged_sentencepiece(folder: Path) -> str | None:
    """What to tell the user, if the folder's tokenizer is a SentencePiece file that cannot be read."""
    from sentencepiece import SentencePieceProcessor

    if (folder / "tokenizer.json").exists():  # it is read instead
        return None
    for file in sorted(folder.glob("*.model")):
        try:
            content = file.read_bytes()
            if not _TIKTOKEN_LINE.match(content):
                SentencePieceProcessor().LoadFromSerializedProto(content)
        except (OSError, RuntimeError):
            return f"Its {file.name} is damaged, or is not a SentencePiece file. Copy it again."
    return None
