"""Turn paths, globs and folders into files, and read the columns that folder names hold."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from beyondchance._utils import InputError, listing, quote, suggestion

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_BOOKKEEPING = re.compile(
    r"_(SUCCESS|temporary|(common_|spark_)?metadata|(started|committed)_\w+)|.*(\.crc|_\$folder\$)"
)
# These keep old versions of their rows beside the current ones, and a log tells them apart.
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def expand(pattern: str) -> list[Path]:
    """The files that a path, a glob or a folder stands for."""
    path = Path(pattern).expanduser()
    # A real name comes first, because names may hold brackets.
    if pattern == "-" or path.exists():
        return _part_files(path) if pattern != "-" and path.is_dir() else [path]
    for wildcard in (str(path), str(path).replace("[", "[[]")):
        found = sorted(map(Path, glob.glob(wildcard, recursive=True)))  # noqa: PTH207
        matches = [x for x in found if not is_bookkeeping(x) or x.name == path.name]
        matches = [x for x in matches if "_temporary" not in set(x.parts) - set(path.parts)]
        if files := [match for match in matches if match.is_file()]:
            return files
        if folders := [match for match in matches if match.is_dir()]:
            return list(dict.fromkeys(file for x in folders for file in _part_files(x)))
    beside = [other.name for other in path.parent.glob("*")]
    raise InputError(f"There is no file {pattern!r}.{suggestion(path.name, beside)}")


def is_bookkeeping(path: Path) -> bool:
    """Is it a checksum, or a marker such as _SUCCESS, which writers leave beside their parts?"""
    return bool(_BOOKKEEPING.fullmatch(path.name))


def _part_files(folder: Path) -> list[Path]:
    if not (files := list(_walk(folder, []))):
        raise InputError(f"The folder {quote(str(folder))} holds no files to read.")
    suffixes = sorted({Path(x.name.lower().removesuffix(".gz")).suffix for x in files})
    if len(suffixes := [x for x in suffixes if not x[1:].isdigit()]) > 1:
        raise InputError(
            f"The folder {quote(str(folder))} holds files of several kinds ({listing(suffixes)}), "
            f"which may not be parts of one table. Choose one, as in '{folder}/**/*{suffixes[-1]}'."
        )
    return files


def _walk(folder: Path, above: list[Path]) -> Iterator[Path]:
    for log, kind in _LOGS.items():
        if any(folder.glob(log)):
            raise InputError(
                f"{quote(str(folder))} is a table in the {kind} format, whose files may hold rows "
                "that were since replaced or deleted. Export its current rows as Parquet."
            )
    above = [*above, folder.resolve()]
    for path in sorted(folder.iterdir()):
        is_private = path.name.startswith("_") and not path.suffix and "=" not in path.name
        if path.name.startswith(".") or is_private or is_bookkeeping(path):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:  # a link may lead back up
            yield from _walk(path, above)


def partitions(path: Path, root: Path | None = None) -> dict[str, str | None]:
    """The values in the key=value folders of a path, or in those below `root`."""
    folders = _absolute(path).parent.parts[len(root.parts) if root else 0 :]
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder[1:])
    return {unquote(key): None if x == _NULL_PARTITION else unquote(x) for key, x in pairs}


def common_folder(patterns: Sequence[str], paths: Sequence[Path]) -> Path | None:
    """The deepest folder that holds all the files, and all the folders that were named."""
    named = [path for pattern in patterns if (path := Path(pattern).expanduser()).is_dir()]
    folders = [*map(_absolute, named), *(_absolute(path).parent for path in paths)]
    return Path(os.path.commonpath(folders)) if len({x.drive for x in folders}) == 1 else None


def _absolute(path: Path) -> Path:
    # Not resolved, because a link's own name is the one that holds the value.
    return Path(os.path.normpath(path.absolute()))
