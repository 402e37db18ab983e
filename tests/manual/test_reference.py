"""The reference names everything that exists, and nothing else."""

import dataclasses
import inspect
import json
import re

import numpy as np
import pytest
from albums import scene
from pages import PAGES, ROOT, blocks, code, prose, rows, sections
from PIL import Image
from scenes import paste, photo, save
from servers import Site, canvas, manifest

import motifind
from motifind.cli import app
from motifind.web.app import application

DOCS = ROOT / "docs"


def test_commands_and_options():
    commands, table = app.commands, rows(prose(DOCS / "commands.md"))
    named = [(word.split()[0], row[1]) for row in table for word in code(row[0])]
    assert {word for word, _ in named if not word.startswith("--")} == set(commands)
    listed = {(name.strip(), word) for word, users in named if word.startswith("--") for name in users.split(",")}
    options = {(name, word) for name in commands for option in commands[name].params for word in option.opts}
    assert listed == {(name, word) for name, word in options if word.startswith("--")}


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    """Of each command, from pages, frames, a canvas, an array and a broken file, so that every key occurs."""
    folder = tmp_path_factory.mktemp("inputs")
    scenes = [scene(n, astronaut=(120 + 40 * n, 150)) for n in range(5)]
    for name, (first, second) in {"pages.tif": scenes[:2], "frames.png": scenes[2:4]}.items():
        save(first, folder / name, save_all=True, append_images=[Image.fromarray(second)], duration=1000)
    (folder / "broken.jpg").touch()
    spotted = np.random.default_rng(0).integers(100, 140, (160, 160, 3), np.uint8)
    spotted[70:90, 70:90] = 255, 0, 0
    cloned = scene(5, astronaut=(120, 150))
    paste(cloned, photo("astronaut", 130), (340, 200))
    with Site() as site, motifind.Index(tmp_path_factory.mktemp("index")) as index:
        book = site.publish("/book.json", manifest(canvas("cover", site.image("cover", scenes[4]))))
        changes, [pattern], review = index.add([folder, book]), index.discover().patterns, index.review()
        review.name(pattern, "Pilot")
        for _ in range(2):
            review.reject(pattern, pattern.instances[0])
        discoveries = [motifind.discover([folder, scenes[4]], against=book), motifind.discover(cloned)]
        first, second = review.last().discovery.patterns[0].instances[:2]
        review.create([dataclasses.replace(first, exact=True), dataclasses.replace(second, side="against")])
        review.reject(made := review.last().discovery.patterns[-1], made.instances[0])
        results = {
            "discover": discoveries,
            "search": [index.search_all([motifind.Query(scenes[4]), motifind.Query(folder / "broken.jpg")])],
            "irregular": [motifind.irregular([folder, book, spotted])],
            "index": [changes],
            "info": [index.info()],
            "review": [review],
        }
        return {command: [result.to_dict() for result in own] for command, own in results.items()}


def test_json_keys(documents):
    parts = sections(DOCS / "json.md")
    own = {anchor: {key for row in rows(text) for key in code(row[0])} for anchor, text in parts.items()}
    for command, document in documents.items():
        shared = (own[anchor] for anchor in re.findall(r"\]\(#(\w+)\)", parts[command]))
        assert own[command].union(*shared) == keys_in(document), command
    [(_, example)] = blocks(DOCS / "json.md", "json")
    assert keys_in(json.loads(example)) <= keys_in(documents["discover"])


def documented_names():
    """Each name or member in python.md, with its parameters if it lists them. `.x` belongs to the last names."""
    owners = []
    for row in rows(prose(DOCS / "python.md")):
        entries = [re.fullmatch(r"([\w.]+)(?:\((.*)\))?", word).groups() for word in code(row[0])]
        owners = [name for name, _ in entries if not name.startswith(".")] or owners
        for name, parameters in entries:
            for owner in owners if name.startswith(".") else [""]:
                yield owner + name, None if parameters is None else re.findall(r"\w+", parameters)


def required_members(kind):
    """The fields of plain data, whose methods mostly serve the package itself; the methods of any other class."""
    members = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else vars(kind)
    is_ours = inspect.isclass(kind) and not issubclass(kind, str)
    return {f"{kind.__name__}.{name}" for name in members if is_ours and not name.startswith("_")}


def test_python_names_and_parameters():
    documented = dict(documented_names())
    assert {name for name in documented if "." not in name} == set(motifind.__all__)
    required = set().union(*(required_members(getattr(motifind, name)) for name in motifind.__all__))
    assert required <= set(documented)
    for name, parameters in documented.items():
        owner, _, member = name.partition(".")
        if member and name in required and not hasattr(getattr(motifind, owner), member):
            continue  # a field without a default
        thing = getattr(getattr(motifind, owner), member) if member else getattr(motifind, owner)
        if parameters is not None or inspect.isfunction(thing):
            assert [word for word in inspect.signature(thing).parameters if word != "self"] == parameters, name


def test_http_routes():
    listed, path = set(), ""
    for word in (word for row in rows(sections(DOCS / "app.md")["http-api"]) for word in code(row[0])):
        word = word.partition("?")[0]
        if word.startswith("…"):  # beside the last path, or below it if that ends in an id
            path = (path if path.endswith("}") else path.rpartition("/")[0]) + word[1:]
        else:
            method, path = word.split()
        listed.add((method.lower(), f"/api{path}"))
    routes = application(None, None).openapi()["paths"]
    assert listed == {(method, path) for path, methods in routes.items() for method in methods}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_files_exist(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in sections(target)), f"{file}#{anchor}"
    for file in re.findall(r"`(\w+/[\w/]+\.(?:py|sql|npy))`", prose(page)):
        assert any((ROOT / folder / file).exists() for folder in ("", "src/motifind", "tests")), file


def test_the_readme_leads_to_every_page():
    assert all(f"({page.relative_to(ROOT)})" in prose(PAGES[0]) for page in PAGES[1:])
