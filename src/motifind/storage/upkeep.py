"""Keeping an index quick as it grows: few segments, a vocabulary that fits, and postings for all of it."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np

from motifind.execution.runner import Runner
from motifind.retrieval.scheme import Scheme
from motifind.storage import arrays, catalogue
from motifind.storage.segments import columns_in, layout, row_count, write_segment

MAX_ROWS = 8_000_000  # of a merged segment: larger means fewer to search, and more to copy at once
MAX_DEAD = 0.3  # the share of removed rows at which a segment is written again without them
RETRAIN_GROWTH = 2.0


def keep_up(index: Path, scheme: Scheme, damaged: Collection[str], runner: Runner) -> None:
    """Each step commits by itself, and leaves an index that answers in full. A `damaged` segment goes once empty."""
    if damaged:
        with catalogue.changing(index) as db:
            query = "DELETE FROM segments WHERE name = ? AND name NOT IN (SELECT segment FROM placements)"
            db.executemany(query, zip(damaged))
    while group := _to_merge(index, damaged):
        arrays.delete(index, _merge(index, group))
    arrays.delete(index, _derive(index, scheme, damaged, runner))


def sweep(index: Path) -> None:
    """Delete the array files that the catalogue no longer names. No task may be writing one."""
    with catalogue.reading(index) as db:
        arrays.sweep(index, catalogue.records(db))


def _to_merge(index: Path, damaged: Collection[str]) -> list[str]:
    """Small segments, up to one that outweighs twice those before it. So each row is copied about log n times."""
    with catalogue.reading(index) as db:
        records = catalogue.records(db)
        segments = db.execute(
            "SELECT name, rows, (SELECT count(*) FROM placements WHERE segment = name)"
            " FROM segments ORDER BY rows, rowid"
        ).fetchall()
    alike, sparse = defaultdict(list), []
    for name, rows, live in segments:
        if name not in damaged:
            columns = arrays.ArrayFile(index, records[name]._replace(checksum=None))  # merging verifies it
            alike[layout(columns)].append((name, rows))
            sparse += [name] * (live < (1 - MAX_DEAD) * (len(columns["starts"]) - 1))
    for group in alike.values():
        totals = np.cumsum([rows for _, rows in group])
        if ends := [
            n + 1 for n in range(1, len(group)) if group[n][1] <= 2 * totals[n - 1] + 1 and totals[n] <= MAX_ROWS
        ]:
            return [name for name, _ in group[: ends[-1]]]
    return sparse[:1]


def _merge(index: Path, names: list[str]) -> list[str | None]:
    """Returns the files that it has replaced, which are no longer mapped by then."""
    with catalogue.reading(index) as db:
        records = catalogue.records(db)
        query = "SELECT picture, segment, slot FROM placements WHERE segment = ?"
        placed = sorted(row for name in names for row in db.execute(query, [name]))
    segments = {name: arrays.ArrayFile(index, records[name], thorough=True) for name in names}
    pictures = [columns_in(segments[name], slot) for _, name, slot in placed]
    merged = write_segment(index, pictures) if pictures else None
    with catalogue.changing(index) as db:
        query = "SELECT name, postings FROM segments WHERE name = ?"
        replaced = [file for name in names for file in db.execute(query, [name]).fetchone()]
        db.executemany("DELETE FROM segments WHERE name = ?", zip(names))
        if merged:
            catalogue.add_segment(db, merged, row_count(pictures), [picture for picture, _, _ in placed])
    return replaced


def _derive(index: Path, scheme: Scheme, damaged: Collection[str], runner: Runner) -> list[str | None]:
    """Retrain the vocabulary if the collection has doubled, and write the postings that are missing or outdated.

    Returns the files that it has replaced.
    """
    with catalogue.reading(index) as db:
        records = catalogue.records(db)
        known, trained_on = db.execute("SELECT vocabulary, trained_on FROM extractors").fetchone()
        segments = db.execute("SELECT name, postings FROM segments ORDER BY rowid").fetchall()
    files = {name: arrays.opened(index, records[name]) for name, _ in segments if name not in damaged}
    total = sum(len(columns["codes"]) for columns in files.values())
    if not total:
        return []
    if retrain := total >= RETRAIN_GROWTH * trained_on:
        step = max(total // scheme.samples(total), 1)
        sample = np.concatenate([columns["codes"][::step] for columns in files.values()])
        trained = scheme.train(sample, total, runner)
        vocabulary, trained_on = arrays.write(index, "vocabulary", {k: [v] for k, v in trained.items()}), total
    else:
        vocabulary = records[known]
    written = {}
    for name in (name for name, postings in segments if name in files and (retrain or not postings)):
        columns = files[name]
        columns.verify(records[name].checksum)
        derived = scheme.postings(columns, columns["starts"], arrays.opened(index, vocabulary), runner)
        written[name] = arrays.write(index, "postings", {k: [v] for k, v in derived.items()})
    if written:
        with catalogue.changing(index) as db:
            name = catalogue.add_record(db, vocabulary)
            db.execute("UPDATE extractors SET vocabulary = ?, trained_on = ?", [name, trained_on])
            for name, postings in written.items():
                db.execute(
                    "UPDATE segments SET postings = ? WHERE name = ?", [catalogue.add_record(db, postings), name]
                )
    return [known, *(postings for _, postings in segments)] if retrain else []
