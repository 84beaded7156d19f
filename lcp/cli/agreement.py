"""How well predictions agree with a file's labels, without importing torch."""

from collections.abc import Sequence
from statistics import fmean

from lcp.item import Item
from lcp.predictor import Estimate
from wordlab.report.correlation import pearson


def describe_agreement(items: Sequence[Item], estimates: Sequence[Estimate]) -> list[str]:
    """A line for the labelled single words and one for the labelled phrases, where there are any.

    CompLex keeps the two apart. Phrases are harder on the whole, so pooling them would flatter Pearson.
    """
    lines = []
    for kind, is_multiword in (("Single words", False), ("Phrases", True)):
        pairs = [
            (item.complexity, estimate)
            for item, estimate in zip(items, estimates, strict=True)
            if item.complexity is not None and item.is_multiword == is_multiword
        ]
        if not pairs:
            continue
        correlation = pearson([label for label, _ in pairs], [estimate.prediction for _, estimate in pairs])
        shown = "undefined" if correlation is None else f"{correlation:.4f}"
        error = fmean(abs(label - estimate.prediction) for label, estimate in pairs)
        held = [
            low <= label <= high for label, (_, low, high) in pairs if low is not None and high is not None
        ]
        coverage = f", {fmean(held):.1%} within their intervals" if held else ""
        lines.append(f"{kind} ({len(pairs):,} labelled): Pearson {shown}, MAE {error:.4f}{coverage}")
    return lines
