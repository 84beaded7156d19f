"""One figure of a table: a measure over seeds, and what became of the seeds that have none."""

import statistics
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

LEGEND = (
    "Our figures are the mean ± standard deviation over n seeds, or else one seed's. Brackets hold one run's "
    "95% interval, averaged over the seeds."
)


@dataclass(frozen=True)
class Measure:
    key: str  # in a split's metrics
    interval_key: str | None = None
    digits: int = 4
    scale: int = 1


def measured(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """A split's metrics, with those of its parts under keys such as by_type.grammar.accuracy."""
    flat: dict[str, Any] = {}
    for key, value in metrics.items():
        inner = measured(value) if isinstance(value, dict) else None
        flat |= {key: value} if inner is None else {f"{key}.{name}": one for name, one in inner.items()}
    return flat


def figures(metrics: Mapping[str, Any]) -> dict[str, float | None]:
    """Those of a split's metrics that are one number each."""
    return {key: value for key, value in measured(metrics).items() if not isinstance(value, list | str)}


@dataclass(frozen=True)
class Average:
    values: dict[int, float] = field(default_factory=dict)  # by seed
    interval: tuple[float, float] | None = None
    troubles: dict[int, str] = field(default_factory=dict)  # by seed: failed, running, flagged and so on
    digits: int = 4
    mixes_code: bool = False  # its seeds were not all run by the same code

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.values.values()) if self.values else None

    @property
    def spread(self) -> float | None:
        return statistics.stdev(self.values.values()) if len(self.values) > 1 else None

    @property
    def status(self) -> str:
        return "; ".join(filter(None, [self._troubles, "seeds of different code" * self.mixes_code]))

    @property
    def _troubles(self) -> str:
        if not self.troubles:
            return "" if self.values else "missing"
        if len(self.values | self.troubles) == 1:
            return next(iter(self.troubles.values()))
        seeds = defaultdict(list)
        for seed, trouble in sorted(self.troubles.items()):
            seeds[trouble].append(str(seed))
        return "; ".join(
            f"seed{'s' * (len(some) > 1)} {', '.join(some)} {trouble}" for trouble, some in seeds.items()
        )

    def text(self, intervals: bool = True) -> str:
        if not self.values:
            return self.status
        words = [f"{self.mean:.{self.digits}f}"]
        if self.spread is not None:
            words.append(f"± {self.spread:.{self.digits}f}")
        if self.interval and intervals:
            words.append("[{0:.{2}f}, {1:.{2}f}]".format(*self.interval, self.digits - 1))
        if len(self.values) > 1:
            words.append(f"n={len(self.values)}")
        return " ".join([*words, f"({self.status})"] if self.status else words)

    def fields(self) -> dict[str, Any]:
        """For programs: each number apart, and none rounded."""
        low, high = self.interval or (None, None)
        numbers = {"mean": self.mean, "sd": self.spread, "low": low, "high": high}
        return numbers | {"seeds": len(self.values), "status": self.status}
