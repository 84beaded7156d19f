"""JUST-BLUE's tables, and tables of the members and ensembles that have other settings."""

from collections.abc import Sequence

from lcp.report.paper import TABLES, PaperTable
from lcp.report.variants import PEARSON, data_name, member_labels, members_of, stacks, variants
from wordlab.report.paired import RESAMPLES, Paired, pearson_bootstrap, pearson_over_seeds
from wordlab.report.runs import Run
from wordlab.report.table import SETTINGS, Cell, Table
from wordlab.report.task import Part, Rows, TaskReport
from wordlab.report.variants import Differences, Variant, average_of, grouped


def parts(runs: Sequence[Run]) -> list[Part]:
    members, ensembles = variants(runs)
    tables: list[Part] = [_paper_table(table, [*members, *ensembles]) for table in TABLES]
    others = [one for one in ensembles if not any(row.fits(one) for table in TABLES for row in table.rows)]
    for group in grouped(sorted(members, key=member_labels), data_name):
        tables.append(_members(group))
        if own := [one for one in others if data_name(one) == data_name(group[0])]:
            tables.append(_ensembles(own, group))
    return [*tables, *map(_stacks, grouped(stacks(runs), data_name))]


def _paper_table(table: PaperTable, found: Sequence[Variant]) -> Table:
    matches = [[variant for variant in found if row.fits(variant)] for row in table.rows]
    stated = {path for row in table.rows for path in row.settings}
    differences = Differences(list(dict.fromkeys(variant for some in matches for variant in some)), stated)
    rows: list[list[Cell]] = [
        [*row.cells, average_of(variant, row.split, row.measure), row.published, differences.of(variant)]
        for row, some in zip(table.rows, matches, strict=True)
        for variant in some or [None]  # type: ignore[list-item]
    ]
    return Table(
        f"lcp-{table.experiment.replace('_', '-')}",
        f"JUST-BLUE, {table.title}",
        [*table.header, "Ours", "Paper", SETTINGS],
        rows if any(matches) or table.experiment == "table5" else [],  # the main result always shows
        [table.note, *differences.notes],
        f"python -m lcp.train -m experiment={table.experiment}",
    )


def _members(members: Sequence[Variant]) -> Table:
    columns = ("member.class", "member.input", "member.backbone.name")
    saved = ("job.class", *(f"member.start.{key}" for key in ("class", "classes.*", "factory.*", "blend")))
    differences = Differences(members, (*columns, *saved), prefix="member.train.")
    splits = _splits(members)
    rows: list[list[Cell]] = [
        [f"M{number}", *member_labels(member), *_scores(member, splits), differences.of(member)]
        for number, member in enumerate(members, 1)
    ]
    data = data_name(members[0])
    header = ["Member", "Model", "Input", *splits, SETTINGS]
    notes = ["The paper gives no figures for a transformer alone.", *differences.notes]
    return Table(f"lcp-members-{data}", f"LCP members on the {data} data: Pearson", header, rows, notes)


def _ensembles(ensembles: Sequence[Variant], members: Sequence[Variant]) -> Table:
    differences, splits = Differences(ensembles, ("groups.*", "members.*")), _splits(ensembles)
    rows: list[list[Cell]] = [
        [*_described(ensemble, members), *_scores(ensemble, splits), differences.of(ensemble)]
        for ensemble in sorted(
            ensembles, key=lambda one: (len(one.settings["groups"]), _described(one, members))
        )
    ]
    data = data_name(ensembles[0])
    return Table(
        f"lcp-other-{data}",
        f"LCP ensembles with other settings on the {data} data: Pearson",
        ["Models", "Weighted members", *splits, SETTINGS],
        rows,
        ["The paper gives no figures for these settings.", *differences.notes],
    )


def _stacks(found: Sequence[Variant]) -> Table:
    lexicons = [f"members.{name}.lexicons" for stack in found for name in stack.settings["members"]]
    differences, splits = Differences(found, ["test", *lexicons]), _splits(found)
    rows: list[list[Cell]] = [
        [" + ".join(stack.settings["members"]), *_scores(stack, splits), differences.of(stack)]
        for stack in found
    ]
    data = data_name(found[0])
    notes = [
        "Here validation is cross-validation on the training and validation rows, of all sub-tasks together.",
        *differences.notes,
    ]
    header = ["Members", *splits, SETTINGS]
    return Table(f"lcp-stacks-{data}", f"LCP stacks on the {data} data: Pearson", header, rows, notes)


def _described(ensemble: Variant, members: Sequence[Variant]) -> tuple[str, str]:
    """Its members' models, and its formula in the numbers that the members' table gives them."""
    own = ensemble.settings
    known = [member.settings for member in members]
    places = {name: known.index(settings) for name, settings in members_of(ensemble).items()}
    sums = [
        " + ".join(f"{weight:g} M{places[name] + 1}" for name, weight in weights.items())
        for weights in own["groups"].values()
    ]
    names = dict.fromkeys(member_labels(members[place])[0] for place in places.values())
    return " and ".join(names), sums[0] if len(sums) == 1 else f"mean({', '.join(sums)})"


def _splits(found: Sequence[Variant]) -> list[str]:
    return list(dict.fromkeys(["validation", *(split for variant in found for split in _tests(variant))]))


def _scores(variant: Variant, splits: Sequence[str]) -> list[Cell]:
    own = ["validation", *_tests(variant)]
    return [variant.average(split, PEARSON) if split in own else None for split in splits]


def _tests(variant: Variant) -> list[str]:
    if not variant.settings.get("test", True):
        return []
    data = variant.settings["data"]
    return [*data["tests"], *(data["held_out"].keys() - {"validation"})]


def _paired_test(first: Rows, second: Rows) -> Paired:
    one, other = ([row["prediction"] for row in rows] for rows in (first, second))
    return pearson_bootstrap([row["complexity"] for row in first], one, other, _targets(first))


def _seeds_test(first: Sequence[Rows], second: Sequence[Rows]) -> Paired:
    one, other = ([[row["prediction"] for row in run] for run in side] for side in (first, second))
    return pearson_over_seeds([row["complexity"] for row in first[0]], one, other, _targets(first[0]))


def _targets(rows: Rows) -> list[str]:
    return [row["token"].casefold() for row in rows]


JUST_BLUE = TaskReport(
    "lcp",
    parts,
    ("sentence", "token", "complexity"),
    _paired_test,
    f"A paired bootstrap over target words, with {RESAMPLES:,} samples",
    _seeds_test,
    PEARSON,
)
