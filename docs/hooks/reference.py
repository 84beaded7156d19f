"""A MkDocs hook that replaces `<!-- generated: NAME -->` with a reference made from the source."""

import argparse
import ast
import html
import inspect
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Any
from unittest import mock

import yaml

CONF = Path(__file__).parents[2] / "conf"
_APPS = {"common": "Both tasks", "toeic": "toeic.train", "lcp": "lcp.train"}
# Where a group's keys stand in the config, if not under the group's name.
_PREFIXES = {
    "hydra/launcher": "hydra.launcher",
    "recipe": "train",
    "view": "stack.members.gaussian.views.NAME",
}
_NOT_CHOSEN = {"hydra", "head_defaults", "__pycache__"}

_COMMANDS = ("toeic", "lcp", "wordlab")

# A module's `__all__`, and the names listed here.
_API = {
    "toeic": [],
    "toeic.reading": [],
    "toeic.audit": ["audit"],
    "toeic.augment": [],
    "toeic.heads": [],
    "lcp": [],
    "lcp.members.base": ["Member"],
    "lcp.members.transformer": ["Recipe"],
    "wordlab": [],
    "wordlab.models.backbone": ["Backbone"],
    "wordlab.errors": ["WordLabError"],
}


def on_page_markdown(markdown: str, **_: Any) -> str:
    parts = {"config": config_keys, "commands": commands, "api": api}
    return re.sub(
        r"^<!-- generated: (\w+) -->$", lambda mark: "\n\n".join(parts[mark[1]]()), markdown, flags=re.M
    )


def config_keys() -> Iterator[str]:
    """A key is described by the comment on its line, and a choice by the comment that opens its file."""
    for app, title in _APPS.items():
        yield f"## Keys: {title}"
        (root,) = (CONF / app).glob("*.yaml")
        yield _table(["Key", "Default", "Meaning"], _described_keys(root, ""))
        for folder in sorted(one for one in (CONF / app).rglob("*") if one.is_dir()):
            if (group := folder.relative_to(CONF / app).as_posix()) in _NOT_CHOSEN:
                continue
            files = sorted(folder.glob("*.yaml"))
            yield f"### {group}"
            yield _table(["Choice", "Meaning"], ([f"`{file.stem}`", _opening(file)] for file in files))
            keys = [
                [key, f"{value} in `{file.stem}`", meaning]
                for file in files
                for key, value, meaning in _described_keys(file, _PREFIXES.get(group, group) + ".")
            ]
            if keys and group != "experiment":
                yield _table(["Key", "Value", "Meaning"], keys)


def _opening(file: Path) -> str:
    comments = takewhile(lambda line: line.startswith("#"), file.read_text(encoding="utf-8").splitlines())
    kept = [line[2:] for line in comments if not line.startswith(("# @package", "# python -m"))]
    return _plain(" ".join(kept))


def _described_keys(file: Path, prefix: str) -> Iterator[list[str]]:
    text = file.read_text(encoding="utf-8")
    lines = text.splitlines()

    def below(node: Any, prefix: str) -> Iterator[list[str]]:
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            setting, _, comment = lines[key.start_mark.line].partition("  # ")
            if comment:
                yield [f"`{prefix}{key.value}`", f"`{setting.partition(': ')[2]}`", _plain(comment)]
            elif key.value != "hydra":
                yield from below(value, f"{prefix}{key.value}.")

    return below(yaml.compose(text), prefix)


def _plain(text: str) -> str:
    return html.escape(text, quote=False).replace("_", r"\_").replace("|", r"\|")


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def commands() -> Iterator[str]:
    for command in _COMMANDS:
        module = import_module(f"{command}.cli")
        with mock.patch.object(module, "run_command") as run:
            module.main([])
        parser = run.call_args.args[0]
        (tools,) = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
        for name, tool in tools.choices.items():
            with mock.patch.dict("os.environ", COLUMNS="100", NO_COLOR="1"):
                yield f"## {command} {name}\n\n```text\n{tool.format_help()}```"


def api() -> Iterator[str]:
    for module_name, more in _API.items():
        module = import_module(module_name)
        for name in dict.fromkeys([*getattr(module, "__all__", ()), *more]):
            if callable(thing := getattr(module, name)):
                (definition,) = ast.parse(inspect.getsource(thing)).body
                yield f"## {module_name}.{name}\n\n```python\n{_outline(definition)}\n```"


def _outline(node: Any, indent: str = "") -> str:
    """A definition as in a stub file: its signature, docstring and public members."""
    inner = indent + "    "
    lines = [f"{indent}@{ast.unparse(decorator)}" for decorator in node.decorator_list]
    if isinstance(node, ast.ClassDef):
        bases = ", ".join(map(ast.unparse, node.bases))
        lines.append(f"{indent}class {node.name}{f'({bases})' if bases else ''}:")
    else:
        lines.append(_signature(node, indent))
    opening = len(lines)
    if docstring := ast.get_docstring(node):
        lines += [(inner + line).rstrip() for line in f'"""{docstring}"""'.splitlines()]
    for member in node.body if isinstance(node, ast.ClassDef) else ():
        if isinstance(member, ast.AnnAssign) and not ast.unparse(member).startswith("_"):
            lines.append(inner + ast.unparse(_WithoutRules().visit(member)))
        elif isinstance(member, ast.FunctionDef) and (member.name == "__init__" or member.name[0] != "_"):
            lines += ["", _outline(member, inner)]
    return "\n".join(lines) + (" ..." if len(lines) == opening else "")


def _signature(node: ast.FunctionDef, indent: str) -> str:
    arguments = ast.unparse(_WithoutRules().visit(node.args))
    end = f" -> {ast.unparse(node.returns)}:" if node.returns else ":"
    if len(line := f"{indent}def {node.name}({arguments}){end}") <= 100:
        return line
    # At the commas that are outside brackets, and so between arguments.
    each: list[str] = []
    for piece in arguments.split(", "):
        if each and sum(map(each[-1].count, "[({")) > sum(map(each[-1].count, "])}")):
            each[-1] += f", {piece}"
        else:
            each.append(piece)
    return "\n".join(
        [f"{indent}def {node.name}(", *(f"{indent}    {one}," for one in each), f"{indent}){end}"]
    )


class _WithoutRules(ast.NodeTransformer):
    """`Annotated[int, rule]` is shown as `int`."""

    def visit_Subscript(self, node: Any) -> Any:
        return node.slice.elts[0] if ast.unparse(node.value) == "Annotated" else self.generic_visit(node)
