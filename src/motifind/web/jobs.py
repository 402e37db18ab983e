"""Long work in the background, with progress and cancelling."""

import itertools
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from fastapi import HTTPException

import motifind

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
    file: Path | None = None
    """What an export made."""
    outcome: State | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def state(self) -> State:
        return self.outcome or ("cancelling" if self.stop.is_set() else "running")

    def progress(self, stage: str, done: int, total: int) -> None:
        """The callback for the public API. It is also where a cancelled job stops."""
        if self.stop.is_set():
            raise motifind.CancelledError("The job was cancelled.")
        self.stage, self.done, self.total = stage, done, total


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
    try:
        work(job)
        job.outcome = "done"
    except motifind.CancelledError:
        job.message = (
            "Cancelled." if job.kind == "export" else "Cancelled. The next run carries on from what was saved."
        )
        job.outcome = "cancelled"
    except motifind.MotifindError as error:
        job.message, job.outcome = str(error), "failed"
    except Exception:
        logging.getLogger(__name__).exception("A background job failed.")
        job.message, job.outcome = "This failed unexpectedly; the terminal has the details.", "failed"
