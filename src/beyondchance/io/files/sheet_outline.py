"""Look through an .xlsx sheet's XML for what the reader of cells overlooks or can't survive."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

import polars as pl

_BYTES_PER_BLOCK = 8 << 20
_END = 50_000  # more characters than a cell may hold
_CELL = r"<(?:\w+:)?c\s[^>]*[^/>]>"  # one that only has a style closes itself
_PAST_Z = r"""\sr=["'][A-Z]{2,}\d+["'](?:[^>]*[^/>])?>"""
_FORMULA_ALONE = (
    _CELL + r"\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</(?:\w+:)?f>)"
    r"\s*(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</"
)
_ADDRESS = r"""\sr=["']([A-Z]+)(\d{1,9})["']"""


@dataclass
class SheetOutline:
    """How far the filled cells of a sheet reach, and where formulas have no saved result."""

    cells: int = 0
    lowest: tuple[int, str] = (0, "")  # a row's number, and a cell in that row
    rightmost: tuple[int, str] = (0, "")
    uncomputed_rows: list[int] = field(default_factory=list)  # counted from 0

    @classmethod
    def of(cls, content: bytes, title: str) -> "SheetOutline":
        """It is empty for other kinds of workbook, and for damage, which the reader reports."""
        outline = cls()
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for block in _blocks(archive, _member(archive, title)):
                    outline._add(block.decode(errors="replace"))
        except (zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError, RuntimeError):
            pass
        return outline

    def _add(self, block: str) -> None:
        # Rows come in order, so the ends and the columns past Z show the reach without the rest.
        end = block.rfind("</c>") if "</c>" in block else block.rfind(":c>")
        ends = pl.Series([f"{block[:_END]}/>{block[max(end - _END, 0) : end + 4]}"])
        xml = pl.Series([block])
        cells = _addresses(ends.str.extract_all(_CELL)[0].append(xml.str.extract_all(_PAST_Z)[0]))
        if cells.is_empty():
            return
        self.cells += block.count("</c>") or block.count(":c>")
        letters, row = cells.row(cells["row"].arg_max() or 0)
        self.lowest = max(self.lowest, (row, f"{letters}{row}"))
        letters = max(cells["letters"].unique(), key=_column_number)
        row = cells.filter(letters=letters)["row"][0]
        self.rightmost = max(self.rightmost, (_column_number(letters), f"{letters}{row}"))
        if "<f" not in block and ":f" not in block:
            return
        formulas = xml.str.extract_all(_FORMULA_ALONE)[0]
        # A formula whose saved result is empty text has been computed.
        formulas = formulas.filter(~formulas.str.contains(r'^[^>]*\st="str".*</?(?:\w+:)?v\b'))
        self.uncomputed_rows += (_addresses(formulas)["row"] - 1).unique().to_list()


def _addresses(cells: pl.Series) -> pl.DataFrame:
    found = cells.str.extract_groups(_ADDRESS).struct.rename_fields(["letters", "row"])
    return found.struct.unnest().drop_nulls().cast({"row": pl.Int64})


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))


def _member(archive: zipfile.ZipFile, title: str) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}"))
        for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheet = {x.get("name"): x.attrib for x in book.iterfind(".//{*}sheet")}[title]
    link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
    target = {x.get("Id"): x.attrib["Target"] for x in links}[link]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _blocks(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """Each ends with a row, so that no cell is cut in two."""
    rest = b""
    with archive.open(member) as stream:
        while more := stream.read(_BYTES_PER_BLOCK):
            block, _, rest = (rest + more).rpartition(b"row>")
            rest = rest[-_BYTES_PER_BLOCK:]
            yield block
    yield rest
