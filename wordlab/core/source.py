"""A Python file as its top-level definitions: what each says, and which names it uses."""

import ast
import functools
import hashlib
import importlib.util
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# Stands for the statements that define nothing, such as registering a function. They bear on the whole file.
EFFECTS = ""


@dataclass(frozen=True)
class Definition:
    digest: str  # of its syntax tree, so without comments, docstrings and layout
    names: frozenset[str]  # that it uses, of which some are its file's other definitions
    imports: frozenset[tuple[str, str]]  # each a module, and a name in it or "*" for all


@functools.cache
def definitions(source: bytes, package: str | None) -> dict[str, Definition]:
    statements = defaultdict(list)
    for statement in _top_level(ast.parse(source).body):
        for name in _defined_by(statement):
            statements[name].append(statement)
    return {name: _definition(own, package) for name, own in statements.items()}


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Without what never runs in a job, and with an import statement for each imported name."""
    for statement in body:
        match statement:
            case ast.If(test=ast.Name(id="TYPE_CHECKING") | ast.Compare(left=ast.Name(id="__name__"))):
                yield from _top_level(statement.orelse)
            case ast.Import(names=names):
                yield from (ast.Import([alias]) for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                yield from (ast.ImportFrom(module, [alias], level) for alias in names)
            case _ if not _is_docstring(statement):
                yield statement


def _defined_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
            return [statement.name]
        case ast.Import(names=[alias]) | ast.ImportFrom(names=[alias]) if alias.name != "*":
            return [alias.asname or alias.name.partition(".")[0]]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return [EFFECTS]


def _definition(statements: list[ast.stmt], package: str | None) -> Definition:
    nodes = [node for statement in statements for node in _running(statement)]
    return Definition(
        hashlib.sha256(repr(_plain(statements)).encode()).hexdigest(),
        frozenset(node.id for node in nodes if isinstance(node, ast.Name)),
        frozenset(found for node in nodes for found in _imported_by(node, package)),
    )


def _running(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes below `node`, less those that only name a class: annotations and isinstance's types."""
    yield node
    match node:
        case ast.Call(func=ast.Name(id="isinstance" | "issubclass"), args=[tested, _]):
            children = [tested]
        case _:
            hints = getattr(node, "annotation", None), getattr(node, "returns", None)
            children = [child for child in ast.iter_child_nodes(node) if child not in hints]  # type: ignore[misc]
    for child in children:
        yield from _running(child)


def _imported_by(node: ast.AST, package: str | None) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Import):
        yield from ((alias.name, "*") for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield from ((module, alias.name) for alias in node.names)


def _plain(node: Any) -> Any:
    """Unlike `ast.dump`, this is the same in every version of Python, as it leaves out empty fields."""
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_docstring(item)]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, value) for name, value in ast.iter_fields(node) if value is not None and value != [])
    return type(node).__name__, [(name, _plain(value)) for name, value in fields]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
