"""Four sets of word norms that are free for non-commercial use only. No shipped model is fitted on them."""

import csv
from pathlib import Path

from lcp.lexical.lexicon import Lexicon
from lcp.lexical.words import fold
from wordlab.errors import WordLabError
from wordlab.io.datasets import data_file
from wordlab.io.grids import read_sheets
from wordlab.io.text import read_text

FILES = (
    "lexicons/AoA_ratings_Kuperman_et_al_BRM.xlsx",
    "lexicons/Concreteness_ratings_Brysbaert_et_al_BRM.txt",
    "lexicons/SUBTLEXus74286wordstextversion.txt",
    "lexicons/English_Word_Prevalences.csv",
)
NORMS = (
    "earliness",
    "share_known",
    "rated_concreteness",
    "subtitle_uses",
    "subtitle_films",
    "subtitle_lower_case",
    "prevalence",
)

Rows = dict[str, dict[str, str]]  # by folded word


def norm_files() -> list[Path]:
    return [data_file(name) for name in FILES]


def read_norms(files: list[Path]) -> Lexicon:
    """Each fact is scaled to a byte, and so that a missing word, which reads as 0, is next to the hardest."""
    ages, concreteness, subtitles, prevalence = files
    try:
        aged = {word: row for word, row in _sheet(ages).items() if row["Rating.Mean"] != "NA"}
        rated, spoken = _table(concreteness, "\t"), _table(subtitles, "\t")
        asked = {word: row for word, row in _table(prevalence, ",").items() if float(row["Nobs"])}
        lower_case, total = _column(spoken, "FREQlow"), _column(spoken, "FREQcount")
        facts = {
            "earliness": _column(aged, "Rating.Mean", scale=-10, shift=255),
            "share_known": _column(rated, "Percent_known", scale=100),
            "rated_concreteness": _column(rated, "Conc.M", scale=50),
            "subtitle_uses": _column(spoken, "Lg10WF", scale=40),
            "subtitle_films": _column(spoken, "Lg10CD", scale=60),
            "subtitle_lower_case": {word: 100 * lower_case[word] / total[word] for word in spoken},
            "prevalence": _column(asked, "Prevalence", scale=50, shift=110),
        }
        return Lexicon.from_facts(facts, NORMS)
    except (KeyError, ValueError, TypeError, OverflowError) as error:
        raise WordLabError(
            f"The norms in {ages.parent} are not the published files ({error!r}). Delete "
            f"{', '.join(file.name for file in files)} to have them downloaded again."
        ) from error


def _column(rows: Rows, name: str, scale: float = 1, shift: float = 0) -> dict[str, float]:
    return {word: scale * float(row[name]) + shift for word, row in rows.items()}


def _table(file: Path, delimiter: str) -> Rows:
    rows = csv.DictReader(read_text(file).splitlines(), delimiter=delimiter)
    # SUBTLEX has one line with a word and no figures.
    return {fold(row["Word"]): row for row in rows if None not in row.values()}


def _sheet(file: Path) -> Rows:
    (header, *lines), *_ = read_sheets(file).values()
    return {fold(line.cells[0]): dict(zip(header.cells, line.cells, strict=True)) for line in lines}
