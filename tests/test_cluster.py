"""A real Dask scheduler and two worker processes, on loopback and without a dashboard."""

import contextlib
import functools
import os
import signal
import socket

import numpy as np
import pytest
from drawings import backdrop, blob, placed
from indexes import album, array_files, showing
from scenes import photo, save

import motifind
from motifind.execution import cluster as clusters
from motifind.execution.runner import running
from motifind.storage import snapshot

distributed = pytest.importorskip("distributed")


@contextlib.contextmanager
def started(workers):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "memory_limit": None}
    with distributed.LocalCluster(
        n_workers=workers, scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False}, **options
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def address():
    with started(2) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for seed, name in enumerate(["astronaut", "coffee"] * 3):
        showing(name, seed, folder / f"{name}-{seed}.png")
    album(folder, range(100, 124))
    (folder / "broken.jpg").touch()
    return folder


def test_kinds_come_out_as_on_threads(address, tmp_path):
    for seed in range(3):
        placed(canvas := backdrop(seed), blob(seed), (200 + 30 * seed, 180))
        save(canvas, tmp_path / f"{seed}.png")
    local, remote = (motifind.discover(tmp_path, features="sift,colour", cluster=where) for where in (None, address))
    assert [len(pattern.instances) for pattern in local.patterns] == [3]
    assert np.allclose(*([i.box for i in found.patterns[0].instances] for found in (local, remote)), atol=3)


def outcome(index, photos):
    """All that a user can tell about an index of `photos`."""
    changes, state = index.add(photos), snapshot.load(index.path)
    stored = [
        (state[n], {name: np.asarray(a).tobytes() for name, a in state.columns(n).items()}) for n in range(len(state))
    ]
    return (
        changes,
        stored,
        len(array_files(index)),
        index.search(photo("astronaut")).to_dict(),
        index.discover().to_dict(),
    )


@pytest.fixture(scope="module")
def local(photos, tmp_path_factory):
    result = outcome(motifind.Index(tmp_path_factory.mktemp("local")), photos)
    assert [len(pattern["instances"]) for pattern in result[-1]["patterns"]] == [3, 3]
    return result


def test_a_cluster_gives_the_local_result(address, photos, local, tmp_path):
    assert outcome(motifind.Index(tmp_path, cluster=address), photos) == local


def test_discovery_of_paths_runs_on_a_cluster(address, photos, local, cli):
    done = cli("discover", photos, "--cluster", address, "--json")
    assert done.json["patterns"] == local[-1]["patterns"]
    assert done.stderr == f"Skipped {photos / 'broken.jpg'}: {local[0].skipped[0].reason}\n"


class Traveller:
    """Becomes a folder, named after the process that unpickles it."""

    def __init__(self, folder):
        self.folder = folder

    def __reduce__(self):
        return (lambda folder: (folder / str(os.getpid())).mkdir(exist_ok=True)), (self.folder,)


def test_only_workers_unpickle_a_task(address, tmp_path):
    with running(cluster=address) as runner:
        assert list(runner.map(str, [Traveller(tmp_path)] * 3)) == ["None"] * 3
    places = {int(folder.name) for folder in tmp_path.iterdir()}
    assert places and os.getpid() not in places  # the scheduler runs in this process


def test_the_result_survives_workers_killed_in_the_middle_of_tasks(address, photos, local, tmp_path):
    class Killer(distributed.WorkerPlugin):
        """Kills the first worker to read a file, and the first to compare two pictures."""

        def setup(self, worker):
            from motifind.discovery import pairs
            from motifind.storage import ingesting

            def fatal(name, step, *arguments):
                with contextlib.suppress(FileExistsError):
                    (tmp_path / name).mkdir()
                    os.kill(os.getpid(), signal.SIGKILL)
                return step(*arguments)

            for module, name in (ingesting, "write_segment"), (pairs, "seeds_of"):
                setattr(module, name, functools.partial(fatal, name, getattr(module, name)))

    with distributed.Client(address, set_as_default=False) as client:
        client.register_plugin(Killer())
    assert outcome(motifind.Index(tmp_path / "index", cluster=address), photos) == local
    assert {path.name for path in tmp_path.iterdir()} == {"index", "write_segment", "seeds_of"}


def test_an_update_during_a_discovery_is_named_as_the_cause(address, photos, local, tmp_path):
    index = motifind.Index(tmp_path / "index", cluster=address)
    writer = motifind.Index(index.path)
    writer.add(sorted(photos.iterdir())[:17])

    def update():
        """Asked whether to cancel before the first task is sent."""
        writer.add(photos)
        return False

    with pytest.raises(motifind.StorageError, match="was updated while the cluster was reading it"):
        index.discover(cancelled=update)
    assert len(index.discover().patterns) == len(local[-1]["patterns"])


def test_a_scheduler_that_stops_midway_is_one_sentence(photos, tmp_path):
    with started(1) as cluster, pytest.raises(motifind.ClusterError, match="run again"):
        index = motifind.Index(tmp_path / "index", cluster=cluster.scheduler_address)
        index.add(photos, progress=lambda _, done, total: done and cluster.close())
    assert motifind.Index(index.path).add(photos).unchanged >= 12


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}", "127.0.0.1:{}x"])
def test_an_unreachable_scheduler_is_one_sentence(photos, tmp_path, monkeypatch, form):
    monkeypatch.setattr(clusters, "PATIENCE", 0.3)
    with socket.socket() as closed, pytest.raises(motifind.ClusterError, match="No Dask scheduler"):
        closed.bind(("127.0.0.1", 0))
        motifind.Index(tmp_path / "index", cluster=form.format(closed.getsockname()[1])).add(photos)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_one_sentence(photos, cli, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")  # `python -m` looks in its own folder first
    [line] = cli("index", photos, "--index", "index", "--cluster", "unused", status=1).stderr.splitlines()
    assert "[cluster]" in line
    assert not (tmp_path / "index").exists()
