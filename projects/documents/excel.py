"""Every sheet of a workbook, as comma-separated rows under the sheet's name."""

import csv
from io import BytesIO, StringIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from projects.documents import limits
from projects.documents.cells import shown
from projects.documents.document import Document, document, listing, unreadable
from projects.documents.office import archive, left_out_parts


def read(data: bytes) -> Document:
    parts = archive(data, ".xlsx")
    # openpyxl gives a cell's stored value or its formula, never both.
    values, formulas = (
        load_workbook(BytesIO(data), read_only=True, data_only=stored, keep_links=False)
        for stored in (True, False)
    )
    blocks, notes, found, room = [], [], False, limits.CELLS
    for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        rows, troubles, cells = _sheet(sheet, twin, max(room, limits.CELLS // 100))
        room -= cells
        hidden = "" if sheet.sheet_state == "visible" else " (hidden)"
        blocks.append(f"## Sheet: {sheet.title}{hidden}\n{rows or '(empty)'}")
        notes += troubles
        found = found or bool(rows)
    notes.append(left_out_parts(parts, pictures="xl/media/", comments="xl/comments"))
    if not found:
        return unreadable(" ".join(["Every sheet is empty.", *notes]).strip())
    return document("\n\n".join(blocks), *notes)


def _sheet(sheet: Any, twin: Any, room: int) -> tuple[str, list[str], int]:
    # Some programs declare a wrong size, and rows beyond it would be dropped.
    sheet.reset_dimensions()
    twin.reset_dimensions()
    out = StringIO()
    writer = csv.writer(out, lineterminator="\n")
    notes, uncalculated, cells = [], [], 0
    written = enumerate(twin.values, 1)  # Read only as far as a cell without a value needs it.
    for number, row in enumerate(sheet.rows, 1):
        texts = [unescape(shown(cell.value, cell.number_format or "")) for cell in row]
        # A formula whose stored result is empty text has the type "str".
        blanks = [c for c in row if c.value is None and c.data_type == "n" and hasattr(c, "row")]
        if blanks:
            sources = next(sources for index, sources in written if index == number)
            for cell in blanks:
                if (formula := sources[cell.column - 1]) is not None:
                    texts[cell.column - 1] = f"[no value: {getattr(formula, 'text', formula)}]"
                    uncalculated.append(cell.coordinate)
        while texts and not texts[-1]:
            texts.pop()
        cells += len(texts)
        if cells > room:
            notes.append(
                f"Sheet “{sheet.title}” was read only to row {number - 1:,}: "
                f"the limit is {limits.CELLS:,} cells in a workbook."
            )
            break
        if texts:
            writer.writerow(texts)
    if uncalculated:
        notes.append(
            f"Sheet “{sheet.title}” has formulas with no stored value, in {listing(uncalculated)}. "
            "Open the file in a spreadsheet program and save it to calculate them."
        )
    return out.getvalue().rstrip("\n"), notes, cells
