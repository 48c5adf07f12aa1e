"""Many runs at once, on this machine's cores or on any `concurrent.futures.Executor`."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ascendsim.models.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None  # None starts processes on this machine
    jobs: int | None = None  # how many; None is one for each core
    progress: bool = True

    def run(self, label: str, tasks: Sequence[Callable[[], T]], deliver: Callable[[int, T], None]) -> None:
        """Calls `deliver(position, result)` as each task ends. An interrupt or an error abandons the rest."""
        from tqdm import tqdm

        with ExitStack() as stack:
            futures: dict[Future[T], int] = {}
            if self.executor is None:
                pool = stack.enter_context(_forked(tasks, self.jobs or _cores()))
                futures |= {pool.submit(_worker_runs, at): at for at in range(len(tasks))}
            else:
                stack.callback(lambda: [future.cancel() for future in futures])
                futures |= {self.executor.submit(task): at for at, task in enumerate(tasks)}
            is_watched = self.progress and (sys.stderr.isatty() or "ipykernel" in sys.modules)
            bar = tqdm(desc=label, total=len(tasks), unit="run", leave=False, disable=not is_watched)
            stack.callback(bar.close)
            try:
                for future in as_completed(futures):
                    deliver(futures[future], future.result())
                    bar.update()
            except BrokenExecutor:
                raise InputError("a worker process died; if memory ran out, use fewer jobs") from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _forked(tasks: Sequence[Callable[[], Any]], jobs: int) -> Iterator[Executor]:
    """Forked workers inherit the tasks, so a kernel may be a closure or live in a notebook."""
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(max(min(jobs, len(tasks)), 1), context, _start_worker, (tasks,))
    try:
        yield pool
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            os.kill(worker.pid or 0, signal.SIGINT)
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class _Worker:
    """The state of a forked process."""

    tasks: Sequence[Callable[[], Any]] = ()
    busy = interrupted = False


def _start_worker(tasks: Sequence[Callable[[], Any]]) -> None:
    _Worker.tasks = tasks
    signal.signal(signal.SIGINT, _interrupt_worker)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # What hundreds of runs print at once helps nobody.
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    for stream in (1, 2):
        os.dup2(sys.stdout.fileno(), stream)


def _interrupt_worker(*_: object) -> None:
    """Unwinds the running task once, so that it cleans up after its kernel."""
    unwind, _Worker.interrupted = _Worker.busy and not _Worker.interrupted, True
    if unwind:
        raise KeyboardInterrupt


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _worker_runs(position: int) -> Any:
    _Worker.busy = True
    try:
        if _Worker.interrupted:
            raise KeyboardInterrupt
        return _Worker.tasks[position]()
    finally:
        _Worker.busy = False
