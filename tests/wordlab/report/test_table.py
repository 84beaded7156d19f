import csv
import re

from hypothesis import given
from hypothesis import strategies as st

from wordlab.report.average import Average
from wordlab.report.table import Table

SPREAD = Average({0: 95.0, 1: 97.0}, (93.21, 98.04), {2: "failed", 3: "failed"}, digits=2)


def test_an_estimate_in_each_format(tmp_path):
    table = Table("t", "Title", ["Model", "Ours", "Settings"], [["a", SPREAD, None], ["b", Average(), None]])
    assert "| 96.00 ± 1.41 [93.2, 98.0] n=2 (seeds 2, 3 failed) |" in table.markdown()
    assert "Settings" not in table.markdown()
    table.save(tmp_path)
    assert r"a & 96.00 $\pm$ 1.41 {[}93.2, 98.0] n=2" in (tmp_path / "t.tex").read_text()
    first, second = csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    assert (float(first["Ours mean"]), float(first["Ours sd"]), first["Ours low"]) == (96, 2**0.5, "93.21")
    assert (second["Ours mean"], second["Ours status"]) == ("", "missing")


def test_text_stays_text():
    table = Table("t", "5% & up", ["A"], [["[x](y) <b> ___ a_b $1 &lt; \x1b #{~^}"]])
    assert r"[x]\(y) \<b> \_\_\_ a_b \$1 \&lt; \\x1b #{\~^}" in table.markdown()
    assert r"\caption{5\% \& up.}" in table.latex()
    assert r"a\_b \$1 \&lt; \textbackslash{}x1b \#\{\textasciitilde{}\textasciicircum{}\}" in table.latex()


@given(st.text(alphabet="a|&\\\n\r %", max_size=12))
def test_no_text_adds_a_row_or_a_column(text):
    table = Table("t", "Title", ["A", "B"], [[text, "end"]])
    [markdown] = table.markdown().splitlines()[4:]
    assert re.sub(r"\\.", "", markdown).count("|") == 3
    [latex] = [line for line in table.latex().splitlines() if line.endswith(r"end \\")]
    assert re.findall("[&%]", re.sub(r"\\.", "", latex)) == ["&"]


def test_a_long_table_breaks_across_pages():
    assert "{longtable}" in Table("t", "Title", ["A"], [["a"]] * 80).latex()
