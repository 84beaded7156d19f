"""The runs below a folder as a DataFrame."""

import warnings
from pathlib import Path

import pandas as pd

from wordlab.report.average import figures
from wordlab.report.axes import trials
from wordlab.report.runs import Runs


def results(folder: str | Path = "runs", parts: bool = False) -> pd.DataFrame:
    """A row for each run and split, with a column for each measure and for each setting, by its config key.

    A run with no result has one row, with no split. Rows with the same `variant` differ only in their seed,
    or in the code that made them. `parts` adds the runs that others only needed: shared first stages,
    ensembles' members and folds.
    """
    runs = Runs.below(Path(folder).expanduser())
    for _, reason in runs.unreadable:
        warnings.warn(f"Left out: {reason}", stacklevel=2)
    rows = []
    for trial in trials(runs, parts):
        run = trial.run
        known = {"run": run.name, "state": run.status, "variant": run.variant, "path": str(run.folder.path)}
        for split, metrics in run.stages[run.last_stage].items() if run.stages else [(None, {})]:
            own = known | {"split": split} | figures(metrics)
            rows.append(own | trial.settings | own)  # these come first, and no key of the user's hides them
    return pd.DataFrame(rows)
