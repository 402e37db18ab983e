"""The ordered, bounded map, and the settings that it borrows."""

import contextlib
import threading
from concurrent.futures import Executor, Future

import cv2
import pytest
from threadpoolctl import threadpool_limits

from motifind.errors import CancelledError, UsageError
from motifind.execution import settings
from motifind.execution.runner import SERIAL, TASKS_AHEAD, Runner, running


class Immediate(Executor):
    """Runs each task as it is submitted, so that a test sees how far ahead the runner is."""

    def submit(self, task, item):
        future = Future()
        future.set_result(task(item))
        return future


def test_results_keep_their_order_when_tasks_finish_out_of_it():
    third_began, finished = threading.Event(), []

    def task(item):
        if item == 0:
            assert third_began.wait(30)
        if item == 2:
            third_began.set()
        finished.append(item)
        return -item

    with running(2) as runner:
        assert list(runner.map(task, range(20))) == [-item for item in range(20)]
    assert finished[0] == 1


def test_only_a_bounded_number_of_tasks_run_ahead():
    started = []
    ahead = [len(started) - done for done, _ in enumerate(Runner(Immediate(), 2).map(started.append, range(50)))]
    assert max(ahead) == 2 * TASKS_AHEAD and len(started) == 50


@pytest.mark.parametrize("count", [0, 1, 3])
def test_progress_counts_every_step_of_a_named_stage(count):
    heard = []
    with running(2, lambda *step: heard.append(step)) as runner:
        list(runner.map(str, range(count), "Reading"))
        list(runner.map(str, range(count)))
    assert heard == [("Reading", done, count) for done in range(count + 1)]


@pytest.mark.parametrize("runner", [contextlib.nullcontext(SERIAL), running(2)])
def test_a_started_task_gives_its_result_or_its_error(runner):
    with runner as started:
        fine, broken = started.start(lambda: 7), started.start(lambda: 1 / 0)
        assert fine() == 7
        with pytest.raises(ZeroDivisionError):
            broken()


def test_cancelling_stops_the_work_and_leaves_no_thread():
    started, results, threads = [], [], set(threading.enumerate())
    with pytest.raises(CancelledError), running(2, cancelled=lambda: len(results) == 3) as runner:
        results.extend(runner.map(started.append, range(1000)))
    assert len(results) == 3 and len(started) <= 3 + 2 * TASKS_AHEAD
    assert set(threading.enumerate()) <= threads


def test_a_serial_runner_stays_in_the_calling_thread():
    assert set(SERIAL.map(lambda _: threading.get_ident(), range(3))) == {threading.get_ident()}


def test_no_workers_is_a_wrong_call():
    with pytest.raises(UsageError, match="workers must be 1 or more"), running(0):
        pass


@pytest.fixture
def threads():
    """Sets OpenCV and BLAS to three threads, and gives a function that reads the counts in force."""
    before, blas = cv2.getNumThreads(), settings._pools().select(user_api="blas")
    cv2.setNumThreads(3)
    with threadpool_limits(3, "blas"):
        pools = [pool for pool in blas.lib_controllers if pool.num_threads == 3]  # a build may have no threads
        assert pools
        yield lambda: {cv2.getNumThreads(), *(pool.num_threads for pool in pools)}
    cv2.setNumThreads(before)


def test_the_callers_thread_settings_come_back_after_a_task_fails(threads):
    with pytest.raises(ZeroDivisionError), running(2) as runner:
        assert threads() == {1}
        list(runner.map(lambda item: 1 / item, [2, 1, 0]))
    assert threads() == {3}


def test_of_overlapping_jobs_the_last_restores_the_settings(threads):
    with contextlib.ExitStack() as second:
        with running(1):
            second.enter_context(running(1))
        assert threads() == {1}
    assert threads() == {3}
