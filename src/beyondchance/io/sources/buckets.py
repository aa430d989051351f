"""Rows sorted into numbered buckets, which move to temporary files if there are many."""

import pickle
import tempfile
from collections import defaultdict
from typing import IO, Any, Self

from beyondchance._utils import InputError, pl

MOST_BYTES_HELD = 32 << 20


class Buckets:
    """Frames with like columns. `number` is a Polars expression for the bucket of each row."""

    def __init__(self, number: Any) -> None:
        self._number = number.alias("bucket")
        self._held: list[Any] = []
        self._bytes_held = 0
        self._empty: Any = None
        self._file: IO[bytes] | None = None
        self._offsets: dict[int, list[int]] = defaultdict(list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            self._file.close()

    @property
    def is_on_disk(self) -> bool:
        return self._file is not None

    def add(self, rows: Any) -> None:
        self._empty = rows.clear()
        self._held.append(rows)
        self._bytes_held += rows.estimated_size()
        if self._bytes_held > MOST_BYTES_HELD:
            self.spill()

    def spill(self) -> None:
        """Move the rows that are held to the disk."""
        if not self._held:
            return
        rows = _stacked(self._held).with_columns(self._number)
        self._held, self._bytes_held = [], 0
        try:
            # A file with no name can't be left behind, however the process ends.
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.seek(0, 2)
            parts = rows.partition_by("bucket", as_dict=True, include_key=False)
            for (number,), part in parts.items():
                self._offsets[number].append(self._file.tell())
                pickle.dump(part, self._file)
            self._file.flush()
        except OSError as error:
            raise OSError(
                f"A join of this size needs room in {tempfile.gettempdir()} ({error.strerror}). "
                "Make some, or name another folder in the environment variable TMPDIR."
            ) from None

    def rows(self, number: int | None) -> Any:
        """Those of one bucket, in the order in which they came. None gives all that are held."""
        if number is None:
            return _stacked(self._held)
        if self._file is None:
            return _stacked(self._held).filter(self._number == number)
        self.spill()
        parts = [self._empty]
        for offset in self._offsets[number]:
            self._file.seek(offset)
            parts.append(pickle.load(self._file))
        return _stacked(parts)


def _stacked(frames: list[Any]) -> Any:
    try:
        return pl.concat(frames, how="vertical_relaxed")
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The files to join hold one column in types that can't be mixed ({cause}). "
            "Save them all in the same way."
        ) from None
