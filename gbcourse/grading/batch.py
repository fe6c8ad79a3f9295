"""Grade a class: read every file, run those not yet graded, and write the reports."""

import asyncio
import contextlib
import signal
import sys
from collections import Counter, defaultdict
from pathlib import Path

from tqdm import tqdm

from gbcourse.grading.finding import find_files
from gbcourse.grading.limits import Limits
from gbcourse.grading.pages import html_pages
from gbcourse.grading.reading import flag_repeated_ids, read_submission
from gbcourse.grading.results import GradingError, Outcome, Problem, Refused, Status, Submission
from gbcourse.grading.running import run_submission
from gbcourse.grading.store import GRADES, Store
from gbcourse.grading.table import grades_csv


def grade_class(source: Path, out: Path, allowed: Limits, jobs: int, seed: int | None) -> None:
    if out.resolve() == source.resolve():
        raise GradingError(f"--out needs a folder of its own, such as {source / 'graded'}.")
    if out.exists() and not out.is_dir():
        raise GradingError(f"--out needs a folder, and {out} is a file.")
    submissions = read_class(source)
    store = Store(out, seed)

    waiting = defaultdict(list)  # files with the same code and ID need only one run
    for submission in submissions:
        if submission.assignment:
            key = store.key(submission, allowed)
            if outcome := store.load(key):
                submission.outcome = outcome
            else:
                waiting[key].append(submission)

    done = len(submissions) - sum(map(len, waiting.values()))
    try:
        with (
            tqdm(total=len(submissions), initial=done, desc="Grading", unit="file") as progress,
            asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner,  # as ZeroMQ needs
        ):
            runner.run(_run_all(waiting, store, allowed, jobs, progress))
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        _report(submissions, store, out)
    for submission in submissions:
        if errors := _grader_errors(submission.outcome):
            raise GradingError(f"Some files were not fully graded. {errors[0].detail}")


def read_class(source: Path) -> list[Submission]:
    submissions = []
    seen: Counter[str] = Counter()
    for name, content in find_files(source):
        seen[name] += 1  # a zip can hold two files of one name
        unique_name = name if seen[name] == 1 else f"{name} ({seen[name]})"
        submissions.append(read_submission(unique_name, content))
    if not submissions:
        raise GradingError(f"There are no files in {source}.")
    flag_repeated_ids(submissions)
    return submissions


async def _run_all(
    waiting: dict[str, list[Submission]], store: Store, allowed: Limits, jobs: int, progress: tqdm
) -> None:
    _cancel_on_termination()
    queue = iter(waiting.items())

    async def work() -> None:
        for key, copies in queue:
            outcome = await _outcome(copies[0], store.seed, allowed)
            if not _grader_errors(outcome):  # those are tried again next time
                store.save(key, outcome)
            for submission in copies:
                submission.outcome = outcome
            progress.update(len(copies))

    await asyncio.gather(*(work() for _ in range(jobs)))


async def _outcome(submission: Submission, seed: int, allowed: Limits) -> Outcome:
    try:
        return await run_submission(submission, seed, allowed)
    except Refused as refusal:
        return Outcome(problems=[refusal.problem])
    except Exception as error:  # whatever one notebook does to its kernel, the batch goes on
        return Outcome(problems=[Problem(Status.GRADER_ERROR, f"{type(error).__name__}: {error}")])


def _grader_errors(outcome: Outcome) -> list[Problem]:
    return [problem for problem in outcome.problems if problem.status == Status.GRADER_ERROR]


def _cancel_on_termination() -> None:
    """Treat `kill` and a closed terminal like Ctrl-C, so that no kernel is left running."""
    task = asyncio.current_task()
    if sys.platform != "win32" and task is not None:
        with contextlib.suppress(RuntimeError):  # only the main thread can take signals
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                    asyncio.get_running_loop().add_signal_handler(number, task.cancel)


def _report(submissions: list[Submission], store: Store, out: Path) -> None:
    kept = store.publish({GRADES: grades_csv(submissions)} | html_pages(submissions))
    for status, count in Counter(s.status for s in submissions).most_common():
        print(f"{count:5}  {status}")
    for path in kept:
        print(f"Kept the earlier version as {path}")
    print(f"Marks: {out / GRADES}\nStart here: {out / 'summary.html'}")
