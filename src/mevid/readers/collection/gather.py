"""Reading many paths, on this machine's cores or through any `concurrent.futures` executor."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from itertools import batched, groupby

from mevid.model.runs import Runs
from mevid.readers.formats import one_path_for_each_run
from mevid.readers.odatse.solvers import SolverObjectives
from mevid.readers.options import ReadOptions
from mevid.readers.power.pieces import join_pieces
from mevid.readers.recognition import FolderOfRuns
from mevid.readers.small_files import read_paths
from mevid.support.errors import MevidError
from mevid.support.forks import can_fork
from mevid.support.spelling import IS_COMMAND
from mevid.support.threads import Workers, one_blas_thread

_MOST_PATHS_IN_A_TASK = 256
# With this many tasks for each, the cores finish at nearly the same time.
_FOLDER_TASKS_PER_CORE = 40
_MOST_ERRORS_SHOWN = 50
# Small files and folders hold the interpreter's lock, so many are read by processes. These many
# files take longer than a fork, or a fresh interpreter, takes to start.
_FILES_WORTH_FORKS, _FILES_WORTH_INTERPRETERS = 512, 2048
# The smallest run folder is as much work as this many files.
_FILES_IN_A_FOLDER = 128
# Such a path means something else in another process.
_OF_THIS_PROCESS = ("/dev/std", "/dev/fd/", "/proc/")


def gather(
    paths: Sequence[str],
    read_options: ReadOptions,
    workers: Workers,
    executor: Executor | None = None,
) -> list[Runs]:
    """The runs in the order of `paths`. One error lists every path that is bad.

    `workers` is told how many more paths, or what part of one, have been read.
    """
    if not paths:
        raise MevidError("there is nothing to read. Give files or run folders.")
    read_options = read_options._replace(reading=os.urandom(16))
    outcomes: list[Runs | MevidError] = []
    for outcome in _read(paths, read_options, workers, executor):
        if not isinstance(outcome, FolderOfRuns):
            outcomes.append(outcome)
            continue
        inner = _read(outcome.args[1:], read_options, workers.part(0, 1), executor)
        outcomes += map(_refuse_deeper_folders, inner)
    errors = [str(outcome) for outcome in outcomes if isinstance(outcome, MevidError)]
    if len(errors) > 1:
        more = [f"and {len(errors) - _MOST_ERRORS_SHOWN} more"] * (len(errors) > _MOST_ERRORS_SHOWN)
        lines = [
            f"{len(errors)} of {max(len(paths), len(outcomes))} paths cannot be read:",
            *errors[:_MOST_ERRORS_SHOWN],
            *more,
        ]
        raise MevidError("\n  ".join(lines))
    if errors:
        raise MevidError(errors[0])
    return join_pieces([outcome for outcome in outcomes if isinstance(outcome, Runs)])


def _read(
    given: Sequence[str], read_options: ReadOptions, workers: Workers, executor: Executor | None
) -> list[Runs | MevidError]:
    paths, cores = one_path_for_each_run(given), workers.jobs
    workers.advance(len(given) - len(paths))
    if not executor:
        tasks = _tasks(paths, cores, 1 + len(paths) // (_FOLDER_TASKS_PER_CORE * cores))
        return _run_here(tasks, read_options, cores, workers.advance)
    # A worker has another working folder, and its scheduler decides how many tasks it runs.
    tasks = _tasks([os.path.abspath(path) for path in paths], len(paths) // 64 + 1, most_folders=1)
    task = partial(_remote_task, read_options, IS_COMMAND.get())
    return _run(executor, task, tasks, workers.advance)


def _refuse_deeper_folders(outcome: Runs | MevidError) -> Runs | MevidError:
    """Folders of folders of runs are most likely several models."""
    if not isinstance(outcome, FolderOfRuns):
        return outcome
    folder = outcome.args[0]
    return MevidError(f"{folder}: is itself a folder of runs. Name each model's folder on its own.")


def _tasks(paths: Sequence[str], cores: int, most_folders: int) -> list[Sequence[str]]:
    """Small files are read many to a task, and folders few."""
    most_files = min(_MOST_PATHS_IN_A_TASK, 1 + len(paths) // (8 * cores))
    tasks: list[Sequence[str]] = []
    for are_folders, group in groupby(paths, _seems_a_folder):
        tasks += batched(group, most_folders if are_folders else most_files, strict=False)
    return tasks


def _seems_a_folder(path: str) -> bool:
    """A guess that affects only speed. The name spares most files a call to the system."""
    return not path.endswith((".txt", ".gz")) and os.path.isdir(path)


def _remote_task(
    read_options: ReadOptions, is_command: bool, paths: Sequence[str]
) -> list[Runs | MevidError]:
    IS_COMMAND.set(is_command)
    with one_blas_thread():
        return read_paths(paths, read_options, Workers())


def _run_here(
    tasks: list[Sequence[str]],
    read_options: ReadOptions,
    cores: int,
    on_progress: Callable[[float], None],
) -> list[Runs | MevidError]:
    stopped = threading.Event()

    def advance(amount: float) -> None:
        # Threads cannot be killed, so after Ctrl-C each ends itself at its next step.
        if stopped.is_set():
            raise KeyboardInterrupt
        on_progress(amount)

    threads = min(cores, len(tasks))
    workers = Workers(-(-cores // threads), advance)
    folders = sum(len(paths) for paths in tasks if _seems_a_folder(paths[0]))
    processes = None

    def task(paths: Sequence[str]) -> list[Runs | MevidError]:
        read = partial(read_paths, paths, read_options)
        if processes and not any(path.startswith(_OF_THIS_PROCESS) for path in paths):
            return processes.call(read, workers)
        return read(workers)

    with ExitStack() as cleanup:
        if folders:
            cleanup.enter_context(one_blas_thread())
        if threads > 1 and _are_worth_processes(sum(map(len, tasks)) - folders, folders):
            from mevid.support.processes import started

            processes = cleanup.enter_context(started(threads))
        pool = ThreadPoolExecutor(threads, initializer=IS_COMMAND.set, initargs=(IS_COMMAND.get(),))
        cleanup.callback(pool.shutdown, wait=False)
        cleanup.callback(stopped.set)
        return _run(pool, task, tasks, None)


def _are_worth_processes(files: int, folders: int) -> bool:
    enough = _FILES_WORTH_FORKS if can_fork() else _FILES_WORTH_INTERPRETERS
    return files + folders * _FILES_IN_A_FOLDER >= enough


def _run(
    executor: Executor,
    task: Callable[[Sequence[str]], list[Runs | MevidError]],
    tasks: list[Sequence[str]],
    on_done: Callable[[float], None] | None,
) -> list[Runs | MevidError]:
    futures = [executor.submit(task, paths) for paths in tasks]
    outcomes: list[Runs | MevidError] = []
    # Here, since tasks share the folders above their runs, which can be long to list.
    objectives = SolverObjectives()
    try:
        for paths, future in zip(tasks, futures, strict=True):
            # An endless wait would miss a Ctrl-C that came just as it began.
            while not future.done():
                wait([future], timeout=0.2)
            for one in future.result():
                outcomes.append(objectives.added_to(one) if isinstance(one, Runs) else one)
            if on_done:
                on_done(len(paths))
    finally:
        for future in futures:
            future.cancel()
    return outcomes
