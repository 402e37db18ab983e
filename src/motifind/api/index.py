"""`motifind.Index`."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Self

from motifind.api.collection import Collection
from motifind.api.outcome import held_inputs
from motifind.api.queries import Part, Query, ask, ask_leniently
from motifind.api.search import Search
from motifind.errors import StorageError
from motifind.execution.runner import Cancelled, Progress, running
from motifind.features.selection import DEFAULT, OWN_FEATURES, Features, Wanted
from motifind.media.sources import Input, Inputs, absolute, source_of
from motifind.options import Method, Rerank, RerankConstants, WordConstants, choice, require
from motifind.results import Json
from motifind.retrieval.scheme import CodeScheme, Scheme
from motifind.search import recorded
from motifind.search.answering import DefaultRanker, Ranker
from motifind.storage import arrays, catalogue, listing, repair, snapshot, updating
from motifind.storage.damage import DamageError
from motifind.storage.extractors import features_of
from motifind.storage.listing import Listing
from motifind.storage.segments import rows_in
from motifind.storage.snapshot import Snapshot
from motifind.storage.updating import Changes

if TYPE_CHECKING:
    from motifind.api.findings import Discovery
    from motifind.api.review import Review

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class IndexInfo:
    """What an index holds."""

    path: str
    format: int
    method: str
    features: str
    files: int
    pictures: int
    primitives: int
    bytes: int
    folders: tuple[str, ...]
    """The paths that a refresh looks at."""

    def to_dict(self) -> Json:
        return vars(self) | {"folders": list(self.folders)}


class Index:
    """A growing, searchable collection, kept in the folder `path`. The first `add` creates it.

    Any number of threads and processes may search while one of them writes; each call sees one whole state.

    Args:
        method: "paper" for Gao et al.'s algorithm. An existing index keeps its own, and refuses another.
        features: as for `motifind.discover`. They are kept and refused likewise; pass your own extractors each time.
        constants: those that the method "paper" fixes when indexing. They too are kept.
        workers: threads, by default one for each core.
        cluster: the address of a Dask scheduler, whose workers then index and discover. They must share the folders.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        method: str | None = None,
        features: Wanted | None = None,
        constants: WordConstants | None = None,
        workers: int | None = None,
        cluster: str | None = None,
    ) -> None:
        self.path = absolute(path)
        self._method = None if method is None else choice(Method, method)
        self._features = None if features is None else Features.of(features)
        self._constants, self._workers, self._cluster = constants, workers, cluster
        self._last: Snapshot | None = None
        self._last_listing: Listing | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def constants(self) -> WordConstants | None:
        """Those that an existing index of the method "paper" was built with."""
        return recorded.constants(self.path)

    def close(self) -> None:
        """Let go of the mapped files. Every change is already on disk."""
        self._last = self._last_listing = None

    def create(self) -> None:
        """Make an empty index, unless there is one. It stays whatever becomes of the first `add`."""
        if not catalogue.exists(self.path):
            with catalogue.sole_writer(self.path):
                self._opened_to_write()

    def add(
        self, paths: Paths = (), *, progress: Progress | None = None, cancelled: Cancelled | None = None
    ) -> Changes:
        """Index new and changed files under `paths`, and drop vanished ones. With none, refresh all known paths."""
        named = _addresses(paths)
        if not named:
            self._listing()
        with self._writing(), running(self._workers, progress, cancelled, self._cluster) as runner:
            state = self._opened_to_write()
            features = features_of(state, self._features, extracting=True)
            return updating.update(self.path, _scheme(state.method, self.path, features), named, runner)

    def remove(self, paths: Paths) -> Changes:
        """Drop the files that `paths` name or hold from the index. The files themselves are not touched."""
        named = _addresses(paths)
        require(bool(named), "Name the files or folders to remove.")
        scheme = _scheme(self._listing().method, self.path, DEFAULT)  # nothing is extracted
        with self._writing(), running(self._workers) as runner:
            return updating.remove(self.path, scheme, named, runner)

    def info(self, *, check: bool = False) -> IndexInfo:
        """Counts, and the size on disk. With `check`, every stored byte is read first, and any damage is an error."""
        if check:
            repair.check(self.path)
        state = self._snapshot()
        live = sum(rows_in(shard.columns, shard.pictures >= 0) for shard in state.shards)
        size = (self.path / catalogue.CATALOGUE).stat().st_size + arrays.size(self.path)
        counts = state.files, len(state), live, size
        kind = state.listing.format, state.method, state.extractor
        return IndexInfo(str(self.path), *kind, *counts, tuple(state.roots))

    def search(
        self,
        image: Input,
        box: Part | None = None,
        *,
        page: int | None = None,
        time: float | None = None,
        top: int | None = None,
        rerank: str | None = None,
        constants: RerankConstants | None = None,
    ) -> Search:
        """Find the pictures that show what is in `box` (x0, y0, x1, y1) of `image`, or the whole of it.

        Args:
            box: may also be the (x, y) corners of an outline, such as an instance's `polygon`.
            page, time: which picture of a PDF, TIFF or video.
            top: return the best so many, and not every confirmed hit and 20 guesses.
            rerank: "none", "phrases" or "sfi", in an index of the method "paper".
            constants: of that re-ranking.
        """
        state, query = self._snapshot(), Query(image, box, page, time)
        ranker, source = _ranker(state, self._own(state), rerank, constants, top), query.source(0)
        with running(self._workers) as runner:
            return Search((ask(state, ranker, top, runner, (source, query)),), _held=held_inputs([source]))

    def search_all(
        self,
        queries: Iterable[Query],
        *,
        top: int | None = None,
        rerank: str | None = None,
        constants: RerankConstants | None = None,
        progress: Progress | None = None,
        cancelled: Cancelled | None = None,
    ) -> Search:
        """Answer many queries, in order. An unusable one gets no hits and is listed as skipped."""
        state, jobs = self._snapshot(), [(query.source(n), query) for n, query in enumerate(queries)]
        task = functools.partial(ask_leniently, state, _ranker(state, self._own(state), rerank, constants, top), top)
        with running(self._workers, progress, cancelled) as runner:
            outcomes = list(runner.map(task, jobs, "Searching"))
        return Search.of(outcomes, [source for source, _ in jobs])

    def discover(
        self,
        *,
        scope: str | None = None,
        min_images: int | None = None,
        ignore: Inputs = (),
        kind: str | Iterable[str] | None = None,
        min_score: float | None = None,
        min_size: float | None = None,
        seed: int = 0,
        progress: Progress | None = None,
        cancelled: Cancelled | None = None,
    ) -> "Discovery":
        """As `motifind.discover`, over the indexed pictures.

        The result is kept in the index. A later run looks only at new pictures, and patterns keep their ids.
        """
        from motifind.api.findings import rules_of
        from motifind.api.indexed import discover_stored
        from motifind.grouping.selection import Selection

        state, selection = self._snapshot(), Selection.of(kind, min_score, min_size)
        features = self._own(state, extracting=not isinstance(ignore, tuple) or bool(ignore))
        rules = rules_of(scope, min_images, ignore, features, seed)
        with running(self._workers, progress, cancelled, self._cluster) as runner:
            found = discover_stored(state, features, rules, seed, runner)
        return replace(found, patterns=selection.applied_to(found.patterns))

    def review(self) -> "Review":
        """The pictures as they are now, the last discovery, and the decisions that shape every `discover`."""
        from motifind.api.review import Review

        try:
            return Review(Collection(self._listing()))
        except DamageError as damage:  # the decisions can still be exported
            return Review(Collection(damage))

    def _snapshot(self) -> Snapshot:
        self._last = state = snapshot.load(self.path, self._last)
        self._check(state.listing)
        return state

    def _listing(self) -> Listing:
        self._last_listing = state = listing.load(self.path)  # holding it spares the next call loading it
        if (last := self._last) is not None and last.state != state.state:
            self._last = None  # it would keep replaced files mapped until the next search
        self._check(state)
        return state

    def _check(self, state: Listing) -> None:
        conflict = f"The index was built with the method {state.method!r}; drop the option, or make another index."
        require(self._method in (None, state.method), conflict)
        if state.method not in set(Method):
            raise StorageError(
                f"The index has the method {state.method!r}, which this release lacks; upgrade motifind."
            )
        recorded.check(self.path, state.method, self._constants)
        if self._features is not None:
            features_of(state, self._features, extracting=False)

    def _own(self, state: Snapshot, extracting: bool = True) -> Features:
        return features_of(state.listing, self._features, extracting)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        """As the only writer. A file that an update replaces frees its space only once nobody maps it."""
        with catalogue.sole_writer(self.path):
            self.close()
            try:
                yield
            finally:
                self.close()

    def _opened_to_write(self) -> Listing:
        if not catalogue.exists(self.path):
            self._create()
        if (state := self._listing()).method == Method.PAPER:
            recorded.record(self.path, self._constants)
        return state

    def _create(self) -> None:
        method = self._method or Method.DEFAULT
        published = Features.of("mser") if method is Method.PAPER else None
        features = self._features or published or DEFAULT
        require(published in (None, features), OWN_FEATURES)
        recorded.check(self.path, method, self._constants)
        catalogue.create(self.path, method, features.name, features.spelling)


def _addresses(paths: Paths) -> list[str]:
    items = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    require(all(isinstance(p, str | os.PathLike) for p in items), "An index holds files: give paths, not arrays.")
    return [str(source_of(path)) for path in items]


def _scheme(method: str, index: Path, features: Features) -> Scheme:
    if method == Method.PAPER:
        from motifind.retrieval.bag_of_words import WordScheme

        return WordScheme(recorded.constants(index) or WordConstants())
    return CodeScheme(features)


def _ranker(
    state: Snapshot, features: Features, rerank: str | None, constants: RerankConstants | None, top: int | None
) -> Ranker:
    require(top is None or (isinstance(top, Integral) and top >= 1), "top must be a whole number, 1 or more.")
    if state.method == Method.PAPER:
        from motifind.search.paper import PaperRanker

        return PaperRanker(choice(Rerank, rerank or Rerank.SFI), constants or RerankConstants())
    require(rerank is None, "rerank applies only to an index of the method 'paper'.")
    require(constants is None, "The paper's constants apply only to an index of the method 'paper'.")
    return DefaultRanker(features)
