"""Data flows one way: a package imports only from the rows above its own."""

import ast
import graphlib
from pathlib import Path

import motifind

ROWS = [
    {"arrays", "errors"},
    {"execution", "options"},
    {"geometry"},
    {"results"},
    {"media"},
    {"features"},
    {"matching"},
    {"partition"},
    {"likeness", "retrieval"},
    {"storage"},
    {"hypotheses", "outlining"},
    {"verification"},
    {"locating", "dense"},
    {"grouping"},
    {"discovery", "search", "irregularity", "review"},
    {"export"},
    {"report"},
    {"api"},
    {"__init__"},
    {"web"},
    {"cli"},
    {"__main__"},
]
ROW_OF = {name: number for number, row in enumerate(ROWS) for name in row}
ROOT = Path(motifind.__file__).parent


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for top, package, *_ in (f"{name}.".split(".") for name in names):
            if top == "motifind":
                yield package if package in ROW_OF else "__init__"


def test_imports_point_upwards():
    edges = {
        (path.relative_to(ROOT).parts[0].removesuffix(".py"), package)
        for path in ROOT.rglob("*.py")
        for package in imported_packages(path)
    }
    assert ("discovery", "partition") in edges
    assert not {(user, used) for user, used in edges if user != used and ROW_OF[used] >= ROW_OF[user]}


def test_no_modules_import_each_other_in_a_circle():
    names = {".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path for path in ROOT.rglob("*.py")}

    def imported(path):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)} & names.keys()

    graph = {name: set(imported(path)) for name, path in names.items()}
    assert "motifind.storage.snapshot" in graph["motifind.api.index"]
    graphlib.TopologicalSorter(graph).prepare()
