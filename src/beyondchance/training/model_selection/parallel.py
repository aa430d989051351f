"""Train folds side by side, without more threads than there are cores."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

from joblib import cpu_count, parallel_config
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from beyondchance._utils import InputError, option, quote
from beyondchance._utils.messages import command_line_terms, is_on_command_line
from beyondchance.io.sources.cluster import connected, plain_failures

_WORTH_WORKERS = 1_000  # rows; with fewer, starting the workers takes longer than training

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Workers:
    """The cores that a run may use."""

    cores: int
    cluster: Any = None  # a Dask client

    @classmethod
    def of(cls, n_jobs: int | None) -> "Workers":
        """As joblib counts: -1 is every core, and -2 all but one."""
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise InputError(f"{option('n_jobs')} must be 1 or more, or -1, not {quote(n_jobs)}.")
        n_jobs = n_jobs or 1
        return cls(n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1))

    @contextmanager
    def on(self, scheduler: Any) -> Iterator["Workers"]:
        """These workers or, if a scheduler is named, those of its cluster."""
        with connected(scheduler) as client:
            threads = sum(client.nthreads().values()) if client is not None else self.cores
            yield Workers(max(threads, 1), client)

    def run(
        self, task: Callable[..., Outcome], jobs: Sequence[Any], rows: int, is_ready_made: bool
    ) -> Iterator[Outcome]:
        """`task(job, threads)` for each job, in order.

        The ready models release the GIL, so threads do, and spare the start and the copying. Other
        models may not be safe in threads: those on liblinear and libsvm share one random generator.
        """
        limited = delayed(partial(_limited, is_on_command_line(), task))
        with warnings.catch_warnings():
            if is_ready_made:
                # A ready model that stops short of its optimum is still scored on what it does.
                warnings.simplefilter("ignore", ConvergenceWarning)
                warnings.filterwarnings("ignore", "The number of unique classes is greater")
            if self.cluster is not None:
                with parallel_config("dask", client=self.cluster), plain_failures():
                    # Workers have threads of their own, so each fold keeps to one.
                    yield from Parallel(-1)(limited(job, 1, 1) for job in jobs)
                return
            is_large = rows >= _WORTH_WORKERS
            count = min(self.cores, len(jobs)) if is_ready_made or is_large else 1
            threads = self.cores // count if is_large or not is_ready_made else 1
            # On few rows, the threads of BLAS and OpenMP mostly wait for each other.
            native = threads if is_large else 1
            prefer = "threads" if is_ready_made else "processes"
            parallel = Parallel(count, prefer=prefer, return_as="generator")
            with ThreadpoolController().limit(limits=native):
                yield from parallel(limited(job, threads, native) for job in jobs)


def _limited(
    on_command_line: bool, task: Callable[..., Outcome], job: Any, threads: int, native: int
) -> Outcome:
    # OpenMP's limit and the terms of messages belong to a thread, so each worker sets its own.
    terms = command_line_terms() if on_command_line else nullcontext()
    with ThreadpoolController().limit(limits=native, user_api="openmp"), terms:
        return task(job, threads)
