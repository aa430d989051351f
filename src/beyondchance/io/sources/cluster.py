"""Have the workers of a Dask cluster read the pieces. They return summaries, never rows."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar, cast
from uuid import uuid4

from beyondchance._utils import InputError, need, option, quote
from beyondchance._utils.messages import command_line_terms, is_on_command_line
from beyondchance._utils.progress import progress
from beyondchance.io.columns.column import Origin, RawBatch
from beyondchance.io.sources.dask_graph import tasks_of

_PATIENCE = 10  # seconds to wait for a scheduler, and for its first worker
_Sum = TypeVar("_Sum")


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address, or the client that was given, or None."""
    if scheduler is None or hasattr(scheduler, "submit"):
        yield scheduler
        return
    if isinstance(scheduler, str) and not scheduler.strip():
        raise InputError(f"{option('scheduler')} is blank. Give an address, or leave it out.")
    need("distributed")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Can't reach a Dask scheduler at {quote(scheduler)} ({error}). Start one with `dask "
            f"scheduler`, and pass the address that it prints as {option('scheduler')}."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=3 * _PATIENCE)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler at {quote(scheduler)} has no workers. Start some with "
                "`dask worker`."
            ) from None
        yield client


@contextmanager
def plain_failures() -> Iterator[None]:
    """Turn the ways in which a cluster breaks down into errors that a command reports."""
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker as error:
        raise OSError(f"A piece of the work keeps killing workers. {error}") from None
    except CancelledError:
        raise OSError("The Dask scheduler was lost, or cancelled the work. Run it again.") from None


def current_client() -> Any:
    """The client that Dask itself would use, if there is one."""
    import dask.base

    return getattr(dask.base.get_scheduler(), "__self__", None)


@dataclass(frozen=True)
class Partition:
    """A piece whose rows Dask computes: `columns` turns the `parts` into a batch."""

    columns: Callable[..., RawBatch]
    number: int
    parts: Sequence[Any]  # delayed
    finish: Callable[[RawBatch], RawBatch] = dict  # once the rows know their place

    def __call__(self, *computed: Any) -> Iterator[RawBatch]:
        import dask

        batch = self.columns(*(computed or dask.compute(*self.parts)))
        placed = partial(replace, origin=Origin(partition=self.number))
        yield self.finish({role: tuple(map(placed, columns)) for role, columns in batch.items()})


def _run(summarise: Any, on_command_line: bool, piece: Any, *computed: Any) -> Any:
    """Summarise a piece on a worker, with messages in the caller's terms."""
    try:
        with command_line_terms() if on_command_line else nullcontext():
            return summarise(piece(*computed))
    except InputError as error:
        # Raised there, it would also fill the worker's log. Its traceback holds the file open.
        return error.with_traceback(None)


def summaries(
    client: Any, pieces: Sequence[Any], summarise: Callable[[Iterable[RawBatch]], _Sum]
) -> Generator[_Sum, None, None]:
    """The summary of each piece's batches, in order, so that sums round as on one machine."""
    # Sent once, and as a task, not scattered data, so that it outlives a worker that dies.
    task = client.submit(_Opaque, _Opaque(summarise), pure=False)
    ahead = 2 * max(sum(client.nthreads().values()), 1)  # more would only pile up in memory
    waiting: deque[Any] = deque()
    with progress("Reading", len(pieces)) as advance, plain_failures():
        try:
            for at in range(len(pieces) + ahead):
                if at < len(pieces):
                    waiting.append(_submit(client, task, pieces[at]))
                if at >= ahead and waiting:
                    if isinstance(summary := waiting.popleft().result(), InputError):
                        raise summary
                    yield summary
                    advance(1)
        finally:
            _cancel(client, waiting)


def sum_at_once(
    client: Any, pieces: Sequence[Any], summarise: Callable[[Iterable[RawBatch]], _Sum]
) -> _Sum:
    """The sum over partitions in one computation, so that the work they share is done once."""
    import dask.base
    import dask.threaded

    tasks, _ = tasks_of(chain.from_iterable(piece.parts for piece in pieces))
    name = uuid4().hex
    keys = [(f"summary-{name}", at) for at in range(len(pieces))]
    for key, piece in zip(keys, pieces, strict=True):
        run = partial(_run, summarise, is_on_command_line(), replace(piece, parts=()))
        tasks[key] = (_Opaque(run), *(part.key for part in piece.parts))
    total: Any = None
    if client is None:
        # Adding within the graph lets go of each summary as soon as its turn has come.
        for at, key in enumerate(keys):
            tasks[f"sum-{name}", at] = (_plus, total, key)
            total = f"sum-{name}", at
        with progress("Reading", None):
            total = (dask.base.get_scheduler() or dask.threaded.get)(tasks, total)
    else:
        with progress("Reading", len(pieces)) as advance, plain_failures():
            waiting = deque(client.get(tasks, keys, sync=False))
            try:
                while waiting:
                    total = _plus(total, waiting.popleft().result())
                    advance(1)
            finally:
                _cancel(client, waiting)
    return cast(_Sum, total)


def _plus(total: Any, summary: Any) -> Any:
    if isinstance(summary, InputError):
        raise summary
    return summary if total is None else total + summary


def _cancel(client: Any, futures: Sequence[Any]) -> None:
    if futures and client.status == "running":
        client.cancel(list(futures))


def _submit(client: Any, task: Any, piece: Any) -> Any:
    parts = []
    if isinstance(piece, Partition):
        piece, parts = replace(piece, parts=()), client.compute(list(piece.parts))
    return client.submit(_run, task, is_on_command_line(), _Opaque(piece), *parts, pure=False)


class _Opaque:
    """A function that Dask passes on as it is, without searching it for tasks."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)
