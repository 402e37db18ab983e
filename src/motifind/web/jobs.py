"""Long work in the background, with progress and cancelling."""

import gc
import itertools
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from fastapi import HTTPException

import motifind
from motifind.web.wording import UNEXPECTED, unusable

Kind = Literal["update", "discover", "export"]
State = Literal["running", "cancelling", "done", "cancelled", "failed"]


@dataclass
class Job:
    """One piece of work. Only its own thread ends it."""

    id: int
    kind: Kind
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    message: str = ""
    skipped: tuple[motifind.Skipped, ...] = ()
    lost: tuple[str, ...] = ()
    """Files that an update could not find or read, and whose pictures the collection still has."""
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The steps done and in all, of each stage so far."""
    file: Path | None = None
    """What an export made."""
    outcome: State | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def state(self) -> State:
        return self.outcome or ("cancelling" if self.stop.is_set() else "running")

    def progress(self, stage: str, done: int, total: int) -> None:
        """The callback for the public API. It is also where a cancelled job stops."""
        self.stage, self.done, self.total, self.counts[stage] = stage, done, total, (done, total)
        if self.stop.is_set():
            raise motifind.CancelledError("The job was cancelled.")


class Jobs:
    """At most one job that changes the index, and one export. The last of each is remembered."""

    def __init__(self) -> None:
        self._lanes: dict[bool, tuple[Job, threading.Thread]] = {}
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def latest(self) -> list[Job]:
        with self._lock:
            return [job for job, _ in self._lanes.values()]

    def get(self, identity: int) -> Job:
        if job := next((job for job in self.latest() if job.id == identity), None):
            return job
        raise HTTPException(404, "That job has been replaced by a later one; start it again.")

    def start(self, kind: Kind, work: Callable[[Job], None]) -> Job:
        with self._lock:
            lane = kind == "export"
            if lane in self._lanes and not self._lanes[lane][0].outcome:
                raise HTTPException(409, "Other work is still running; wait for it, or cancel it.")
            job = Job(next(self._numbers), kind)
            self._lanes[lane] = job, threading.Thread(target=_run, args=(job, work), name=f"motifind-{kind}")
            self._lanes[lane][1].start()
        return job

    def close(self) -> None:
        """Cancel what is running, and wait until it has stopped."""
        for job in self.latest():
            job.stop.set()
        for _, thread in list(self._lanes.values()):
            thread.join()


def _run(job: Job, work: Callable[[Job], None]) -> None:
    outcome = _attempt(job, work)
    gc.collect()  # cycles, as of a traceback, would keep the replaced files of the index open
    job.outcome = outcome


def _attempt(job: Job, work: Callable[[Job], None]) -> State:
    try:
        work(job)
        return "done"
    except motifind.CancelledError:
        job.message = (
            "Cancelled." if job.kind == "export" else "Cancelled. The next run carries on from what was saved."
        )
        return "cancelled"
    except motifind.MotifindError as error:
        job.message = str(error)
    except OSError as error:
        job.message = unusable(error)
    except Exception:
        logging.getLogger(__name__).exception("A background job failed.")
        job.message = UNEXPECTED
    return "failed"
