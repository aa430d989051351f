"""Have the workers of a Dask cluster read the pieces. They return summaries, never rows."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from beyondchance.inputs.batch import RawBatch
from beyondchance.inputs.feed import Piece, Summary, total
from beyondchance.progress import progress
from beyondchance.wording import command_line_terms, is_on_command_line


def summaries(
    client: Any, pieces: Sequence[Piece], summarise: Callable[[RawBatch], Summary]
) -> Iterator[Summary]:
    """Each piece's summary, in order, so that sums round as they do on one machine."""
    ahead = 2 * max(sum(client.nthreads().values()), 1)  # more would only pile up in memory
    waiting: deque[Any] = deque()
    with progress("Reading", len(pieces)) as advance:
        try:
            for at in range(len(pieces) + ahead):
                if at < len(pieces):
                    task = _Task(summarise, is_on_command_line())
                    waiting.append(_submit(client, task, pieces[at]))
                if at >= ahead and waiting:
                    yield waiting.popleft().result()
                    advance(1)
        finally:
            client.cancel(list(waiting))


def _submit(client: Any, task: "_Task", piece: Any) -> Any:
    return client.submit(task, piece, pure=False)


class _Task:
    """Summarises a piece on a worker, with messages in the caller's terms."""

    def __init__(self, summarise: Callable[[RawBatch], Any], on_command_line: bool) -> None:
        self.summarise, self.on_command_line = summarise, on_command_line

    def __call__(self, piece: Piece) -> Any:
        with command_line_terms() if self.on_command_line else nullcontext():
            return total(map(self.summarise, piece()))
