"""Checks many files: from the cache where it has them, and otherwise on all cores."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial

from wavelens.cli import result_cache
from wavelens.cli.check_file import Job, Outcome, check_file
from wavelens.cli.compiled import may_be_in_cache, sources_of
from wavelens.cli.errors import UsageError
from wavelens.cli.files import STDIN
from wavelens.cli.progress_bar import ProgressBar
from wavelens.cli.report import with_sources
from wavelens.cli.saving import save
from wavelens.cli.shares import shares_of


def outcomes_of(jobs: Sequence[Job], uses_cache: bool) -> list[Outcome]:
    """One for each job, in order. A fixed file is saved as soon as it is ready."""
    keys = [result_cache.key_of(job) if uses_cache else None for job in jobs]
    known = [result_cache.find(key) if key else None for key in keys]
    missed = [index for index, outcome in enumerate(known) if outcome is None]
    with closing(_checked([jobs[index] for index in missed])) as finished:
        for place, outcome in finished:
            index = missed[place]
            job, key, known[index] = jobs[index], keys[index], outcome
            _save(job.path, outcome)
            # A file that changed meanwhile may have been read in either state.
            if key and outcome.is_repeatable and key == result_cache.key_of(job):
                result_cache.keep(key, outcome)
    if any(keys[index] for index in missed):
        result_cache.trim()
    outcomes = [outcome for outcome in known if outcome]
    for job, outcome in zip(jobs, outcomes, strict=True):
        # The source files are no part of a key, so they are quoted anew each time.
        outcome.reports = with_sources(outcome.reports, sources_of(job.path, job.settings))
    return outcomes


def _checked(jobs: Sequence[Job]) -> Generator[tuple[int, Outcome], None, None]:
    """Each job's index and outcome, as they finish."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    parts = [(index, part) for index, job in enumerate(jobs) for part in _parts(job, cores // len(jobs))]
    gathered: list[dict[int, Outcome]] = [{} for _ in jobs]
    with (
        closing(ProgressBar(len(parts))) as bar,
        closing(_in_any_order([part for _, part in parts], cores, bar)) as finished,
    ):
        for done, (place, outcome) in enumerate(finished, 1):
            index, part = parts[place]
            shares = gathered[index]
            shares[part.share.place] = outcome
            if len(shares) == part.share.among:
                for later in range(1, len(shares)):
                    shares[0].absorb(shares[later])
                yield index, shares[0]
            bar.show(done)


def _parts(job: Job, cores: int) -> list[Job]:
    """Fixes and machine code are of a whole file, so only a plain check can be shared out."""
    if job.fix or job.diff or job.llc or may_be_in_cache(job.path) or _is_stream(job.path):
        return [job]
    return [job._replace(share=share) for share in shares_of(job.path, cores)]


def _in_any_order(
    jobs: list[Job], cores: int, bar: ProgressBar
) -> Generator[tuple[int, Outcome], None, None]:
    if min(cores, len(jobs)) > 1 and not any(_is_stream(job.path) for job in jobs):
        # Imported late: checking one file would spend a good part of its time on it.
        from wavelens.cli.workers import outcomes_in_parallel

        yield from outcomes_in_parallel(jobs, cores)
        return
    for done, job in enumerate(jobs):
        yield done, check_file(job, partial(lambda base, part: bar.show(base + part), done))


def _is_stream(path: str) -> bool:
    """A worker may not have standard input, or the pipe behind a shell's `<(...)`."""
    return path == STDIN or (os.path.exists(path) and not os.path.isfile(path))


def _save(path: str, outcome: Outcome) -> None:
    rewrite, outcome.rewrite = outcome.rewrite, None
    if rewrite:
        try:
            save(path, rewrite.data, rewrite.old_fingerprint)
            outcome.reports, outcome.fixes = rewrite.reports, rewrite.fixes
        except UsageError as error:
            outcome.problem = str(error)
