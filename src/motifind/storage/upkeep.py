"""Keeping an index quick as it grows: few segments, a vocabulary that fits, and postings for all of it."""

from pathlib import Path

import numpy as np

from motifind.execution.runner import Runner
from motifind.retrieval.scheme import Scheme
from motifind.storage import arrays, catalogue
from motifind.storage.segments import columns_in, row_count, write_segment

MAX_ROWS = 8_000_000  # of a merged segment: larger means fewer to search, and more to copy at once
MAX_DEAD = 0.3  # the share of removed rows at which a segment is written again without them
RETRAIN_GROWTH = 2.0


def keep_up(index: Path, scheme: Scheme, runner: Runner) -> None:
    """Each step commits by itself, and leaves an index that answers in full."""
    while group := _to_merge(index):
        _merge(index, group)
    _derive(index, scheme, runner)


def sweep(index: Path) -> None:
    """Delete the array files that the catalogue no longer names. No task may be writing one."""
    with catalogue.reading(index) as db:
        query = "SELECT name FROM segments UNION SELECT postings FROM segments UNION SELECT vocabulary FROM extractors"
        arrays.sweep(index, {name for (name,) in db.execute(query)})


def _to_merge(index: Path) -> list[str]:
    """Small segments, up to one that outweighs twice those before it. So each row is copied about log n times."""
    with catalogue.reading(index) as db:
        segments = db.execute(
            "SELECT name, rows, (SELECT count(*) FROM placements WHERE segment = name)"
            " FROM segments ORDER BY rows, rowid"
        ).fetchall()
    totals = np.cumsum([rows for _, rows, _ in segments])
    ends = [n + 1 for n in range(1, len(segments)) if segments[n][1] <= 2 * totals[n - 1] + 1 and totals[n] <= MAX_ROWS]
    if ends:
        return [name for name, _, _ in segments[: ends[-1]]]
    return [
        name for name, _, live in segments if live < (1 - MAX_DEAD) * (len(arrays.ArrayFile(index, name)["starts"]) - 1)
    ][:1]


def _merge(index: Path, names: list[str]) -> None:
    segments = {name: arrays.ArrayFile(index, name) for name in names}
    with catalogue.reading(index) as db:
        query = "SELECT picture, segment, slot FROM placements WHERE segment = ?"
        placed = sorted(row for name in names for row in db.execute(query, [name]))
    pictures = [columns_in(segments[name], slot) for _, name, slot in placed]
    merged = write_segment(index, pictures) if pictures else None
    with catalogue.changing(index) as db:
        query = "SELECT name, postings FROM segments WHERE name = ?"
        replaced = [file for name in names for file in db.execute(query, [name]).fetchone()]
        db.executemany("DELETE FROM segments WHERE name = ?", zip(names))
        if merged:
            catalogue.add_segment(db, merged, row_count(pictures), [picture for picture, _, _ in placed])
    arrays.delete(index, replaced)


def _derive(index: Path, scheme: Scheme, runner: Runner) -> None:
    """Retrain the vocabulary if the collection has doubled, and write the postings that are missing or outdated."""
    with catalogue.reading(index) as db:
        vocabulary, trained_on = db.execute("SELECT vocabulary, trained_on FROM extractors").fetchone()
        segments = db.execute("SELECT name, postings FROM segments ORDER BY rowid").fetchall()
    files = {name: arrays.ArrayFile(index, name) for name, _ in segments}
    total = sum(len(columns["codes"]) for columns in files.values())
    if not total:
        return
    replaced = []
    if retrain := total >= RETRAIN_GROWTH * trained_on:
        replaced = [vocabulary, *(postings for _, postings in segments)]
        step = max(total // scheme.samples(total), 1)
        sample = np.concatenate([columns["codes"][::step] for columns in files.values()])
        trained = scheme.train(sample, total, runner)
        vocabulary, trained_on = arrays.write(index, "vocabulary", {k: [v] for k, v in trained.items()}), total
    written = []
    for name in (name for name, postings in segments if retrain or not postings):
        columns = files[name]
        derived = scheme.postings(columns, columns["starts"], arrays.ArrayFile(index, vocabulary), runner)
        written.append((arrays.write(index, "postings", {k: [v] for k, v in derived.items()}), name))
    if written:
        with catalogue.changing(index) as db:
            db.execute("UPDATE extractors SET vocabulary = ?, trained_on = ?", [vocabulary, trained_on])
            db.executemany("UPDATE segments SET postings = ? WHERE name = ?", written)
        arrays.delete(index, replaced)
