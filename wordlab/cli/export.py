"""`wordlab export`: a trained model as a folder to share."""

import argparse
from pathlib import Path

from wordlab.errors import WordLabError
from wordlab.io.command import tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, metavar="RUN", help="a run's folder, or one stage or member in its model folder"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="a new or empty folder"
    )


def run(arguments: argparse.Namespace) -> int:
    from wordlab.runs.folder import task_of

    task = task_of(path := arguments.model.expanduser())
    if task == "lcp":
        from lcp.export import export
    elif task == "toeic":
        from toeic.export import export
    else:
        raise WordLabError(f"{path} is not a run's folder, nor a saved model. Give the folder of one run.")

    tell(str(export(arguments.model, arguments.output)))
    tell(f"Wrote {arguments.output}. Read the data's terms in its README.md before you share it.")
    return 0
