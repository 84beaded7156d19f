"""An annotated text as one self-contained HTML page."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from lcp.annotate import Annotation, ScoredWord
from wordlab.core.atomic import atomic_path

HARDEST_COUNT = 20

# Fixed, so that pages can be compared. CompLex's raters put "easy" at 0.25 and "neutral" at 0.5.
_BAND_EDGES = (0.25, 0.35, 0.45, 0.55)
_BAND_LABELS = ("below 0.25", "0.25 to 0.34", "0.35 to 0.44", "0.45 to 0.54", "0.55 and up")


@dataclass(frozen=True)
class Band:
    label: str
    share: float  # of the text's words


def write_page(target: Path, annotation: Annotation, title: str) -> None:
    page = render_page(annotation, title)
    with atomic_path(target) as staged:
        staged.write_text(page, encoding="utf-8", errors="replace")  # a file's name need not be valid text


def render_page(annotation: Annotation, title: str) -> str:
    environment = Environment(
        loader=PackageLoader("lcp.annotate"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["band"] = band
    by_paragraph = defaultdict(list)
    for word in annotation.words:
        by_paragraph[word.paragraph].append(word)
    counts = Counter(band(word.score) for word in annotation.words)
    total = len(annotation.words)
    hardest = annotation.hardest(HARDEST_COUNT)
    return environment.get_template("page.html").render(
        title=title,
        model_name=annotation.model_name,
        coverage=annotation.coverage,
        word_count=total,
        bands=[Band(label, counts[index] / total) for index, label in enumerate(_BAND_LABELS)],
        paragraphs=(
            _pieces(text, by_paragraph[number]) for number, text in enumerate(annotation.paragraphs, 1)
        ),
        hardest=hardest,
        linked={word.item.id for word, _ in hardest},
    )


def band(score: float) -> int:
    """The shade of a score, going by the two decimals that the page shows."""
    return bisect_right(_BAND_EDGES, round(score, 2))


def _pieces(paragraph: str, words: Sequence[ScoredWord]) -> Iterator[tuple[str, ScoredWord | None]]:
    """Each word with the text before it, and then the text after the last word."""
    end = 0
    for word in words:
        yield paragraph[end : word.offset], word
        end = word.offset + len(word.item.token)
    yield paragraph[end:], None
