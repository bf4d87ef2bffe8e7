"""CSV as a workbook of one sheet."""

import csv
import re
from collections import defaultdict
from io import BytesIO

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.utils import get_column_letter

from projects.documents.office import xml_safe
from projects.documents.plain import decoded
from projects.documents.table import read_rows, separated
from projects.errors import Refusal, TooLarge

MOST_CELLS = 250_000
_MOST_COLUMNS, _MOST_CHARACTERS, _MOST_DIGITS = 16_384, 32_767, 15  # Excel's own.
_NUMBER = re.compile(r"(?!-0$)-?(0|[1-9][0-9]*)(?:([.,])([0-9]+))?")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")


def convert(data: bytes) -> bytes:
    text, doubt = decoded(data)
    # A download has no place for a note.
    if doubt or text.count("\ufffd") > data.count("\ufffd".encode()):
        raise Refusal("The file is not in UTF-8, so its letters could change. Download it as CSV.")
    rows, separator = _rows(xml_safe(text))
    columns = defaultdict(list)
    for row in rows:
        for index, value in enumerate(row):
            columns[index].append(value)
    marks = [_decimal_mark(values, separator) for values in columns.values()]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    for index, values in columns.items():
        width = min(max(*map(len, values), 8) + 2, 60)
        sheet.column_dimensions[get_column_letter(index + 1)].width = width
    for row in rows:
        sheet.append(
            [
                _fill(WriteOnlyCell(sheet), value, mark) if value else None
                for value, mark in zip(row, marks, strict=False)
            ]
        )
    book.save(out := BytesIO())
    return out.getvalue()


def _rows(text: str) -> tuple[list[list[str]], str]:
    text, separator = separated(text)
    rows, cells = [], 0
    try:
        for row in read_rows(text, separator):
            rows.append(row)
            cells += len(row) or 1
            if cells > MOST_CELLS:
                raise TooLarge(f"The file has more than {MOST_CELLS:,} cells. Download it as CSV.")
            if len(row) > _MOST_COLUMNS or any(len(value) > _MOST_CHARACTERS for value in row):
                raise TooLarge(
                    f"Row {len(rows):,} does not fit Excel, which holds {_MOST_COLUMNS:,} columns "
                    f"and {_MOST_CHARACTERS:,} characters in a cell. Download the file as CSV."
                )
    except csv.Error as error:
        raise Refusal(f"Row {len(rows) + 1:,} is not valid CSV: {error}.") from error
    return rows, separator


def _decimal_mark(column: list[str], separator: str) -> str:
    """The mark that the column's values prove: 1.234 alone proves nothing, but 1.5 does."""
    numbers = (_NUMBER.fullmatch(v) for v in column if not _MAYBE_THOUSANDS.fullmatch(v))
    marks = {number[2] for number in numbers if number and number[2]}
    if separator == ",":
        marks.discard(",")
    return marks.pop() if len(marks) == 1 else ""


def _fill(cell: Cell, value: str, mark: str) -> Cell:
    number = _NUMBER.fullmatch(value)
    if number and number[2] in (None, mark) and len(number[1] + (number[3] or "")) <= _MOST_DIGITS:
        cell.value = float(value.replace(",", ".")) if number[2] else int(value)
        # The format keeps 1.50 from showing as 1.5, and a long number as 1.2E+11.
        cell.number_format = f"0.{'0' * len(number[3])}" if number[2] else "0"
    else:
        cell.value = value
        cell.data_type = "s"
        cell.quotePrefix = True  # It stays text when someone edits it, too.
    return cell
