"""Keep a search's trials in a file, so that it can resume and be shared between processes."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage

from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import option, quote
from beyondchance.io.output.atomic import check_destination

_START = b'{"op_code"'
_STALE_LOCK = 5  # seconds; a write takes milliseconds, so an older lock is a killed process's


def digest(*parts: Any) -> str:
    """A short name for arrays, sparse matrices and other values, which go by their `repr`.

    So renaming Layout, Feature, Classes, ReadySpace or a field of theirs orphans stored studies.
    """
    total = hashlib.blake2b(digest_size=8)
    for part in parts:
        arrays = [part.data, part.indices, part.indptr] if hasattr(part, "indptr") else [part]
        for piece in arrays:
            is_array = isinstance(piece, np.ndarray)
            total.update(piece.astype(np.float64).tobytes() if is_array else repr(piece).encode())
    return total.hexdigest()


@dataclass(frozen=True)
class StudyStore:
    """Where the studies of one run live. Their names say what data and options they are for."""

    storage: Any
    prefix: str

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None, data: str, options: str) -> "StudyStore":
        """Refuse a file that holds anything but trials of this very search."""
        if path is None:
            return cls(optuna.storages.InMemoryStorage(), "")
        check_study_file(file := Path(path))
        # The default lock is a symbolic link, which Windows and some shared drives refuse.
        lock = JournalFileOpenLock(str(file), grace_period=_STALE_LOCK)
        _drop_half_line(file, lock)
        try:
            storage = JournalStorage(JournalFileBackend(str(file), lock))
            names = optuna.get_all_study_names(storage)
        except (ValueError, KeyError) as error:
            raise InputError(f"The study {quote(str(file))} is damaged ({error}).") from None
        for name in names:
            if not name.startswith(f"{data}/{options}/"):
                is_same_data = name.startswith(data)
                what = "other folds, models, metric or seed" if is_same_data else "different data"
                raise InputError(
                    f"The study {quote(str(file))} holds trials for {what}, which can't be mixed "
                    f"with these. Repeat the first call, or name a new file in {option('study')}."
                )
        return cls(storage, f"{data}/{options}/")

    def study(self, part: str, maximise: bool) -> Any:
        """One search, with the trials that it already has."""
        return optuna.create_study(
            storage=self.storage,
            study_name=self.prefix + part,
            direction="maximize" if maximise else "minimize",
            pruner=optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=1),
            load_if_exists=True,
        )


def check_study_file(file: Path) -> None:
    """Optuna would append to any file that it is given."""
    check_destination(file)
    if file.exists():
        with file.open("rb") as stream:
            if not _START.startswith(stream.read(len(_START))):
                raise InputError(
                    f"{quote(str(file))} exists and is not a study. Name another file in "
                    f"{option('study')}."
                )


def _drop_half_line(file: Path, lock: Any) -> None:
    """A process that was killed while writing leaves one, and the next line would run into it."""
    lock.acquire()
    try:
        if file.exists() and not (content := file.read_bytes()).endswith(b"\n"):
            os.truncate(file, content.rfind(b"\n") + 1)
    finally:
        lock.release()


@contextmanager
def quiet_optuna() -> Iterator[None]:
    """The progress bar and the report say all that Optuna would log."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)
