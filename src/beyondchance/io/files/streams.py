"""A file's bytes: unpacked, held in memory if need be, and with the encoding that they are in."""

import gzip
import io
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from beyondchance._utils import InputError, option

MOST_IN_MEMORY = 2 << 30  # bytes of a pipe, a workbook, or a Parquet file inside gzip
_BYTES_TO_JUDGE = 32 << 20
GZIP_SIGNATURE = b"\x1f\x8b"


def encoding_of(stream: IO[bytes], name: str) -> str:
    from charset_normalizer import from_bytes

    # To the end of a line and of a UTF-16 unit, because half a character is not valid text.
    start = stream.read(_BYTES_TO_JUDGE) + stream.readline(_BYTES_TO_JUDGE).partition(b"\r")[0]
    # Tables are not prose, and judging them as prose misreads short ones. A sample of one
    # byte leaves validity to decide: a byte-order mark, else UTF-8, else Windows-1252.
    guess = from_bytes(
        start + b"\n" * (len(start) % 2),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if guess is None or "\0" in str(guess):
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. If it is a table in another "
            f"encoding, name that, as in {option('encoding', 'utf-16-le')}."
        )
    return guess.encoding


@contextmanager
def unpacked(source: Path | bytes) -> Iterator[Any]:
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
        is_packed = stream.read(2) == GZIP_SIGNATURE
        stream.seek(0)
        yield gzip.GzipFile(fileobj=stream) if is_packed else stream


def read_whole(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 24):
        if content.write(block) and content.tell() > MOST_IN_MEMORY:
            raise InputError(
                f"{name} must be held in memory, and is over the limit of {MOST_IN_MEMORY >> 30} "
                "GiB. Save it as a CSV or Parquet file, which is read in batches."
            )
    return content.getvalue()


@contextmanager
def plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise damaged(name, error) from None
    except OSError as error:
        raise InputError(f"Can't read {name}: {error.strerror}.") from None


def damaged(name: str, cause: object) -> InputError:
    return InputError(f"{name} is truncated or damaged ({cause}). Export it again.")
