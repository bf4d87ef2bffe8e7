"""One file, in the form that suits its kind."""

import csv
from itertools import islice

from django.utils.html import format_html_join

from projects.documents.export import office_format
from projects.documents.plain import decoded
from projects.documents.table import read_rows, separated
from projects.errors import Refusal
from projects.http.responses import image_type
from projects.pages.common.base import Context
from projects.pages.common.markup import highlighted_lines, markdown
from projects.workspace.store import is_binary

MOST_SHOWN = 500_000  # Bytes of one file.
MOST_ROWS, MOST_COLUMNS = 500, 60


def file_view(path: str, data: bytes, source: bool = False) -> Context:
    is_text = not is_binary(data) and len(data) <= MOST_SHOWN
    is_prose, is_table = (office_format(path) == kind for kind in ("docx", "xlsx"))
    view: Context = {"size": len(data), "is_source": source and is_text}
    if view["is_source"]:
        view["has_source"] = is_prose or is_table or image_type(path)
    elif image_type(path):
        return view | {"image": True, "has_source": is_text}
    elif is_prose and is_text:
        return view | {"prose": markdown(data.decode("utf-8-sig", "replace")), "has_source": True}
    elif is_table and (table := _table(data)):
        return view | {"table": table, "has_source": is_text}
    if is_text and data:
        lines = enumerate(highlighted_lines(path, data.decode(errors="replace")), 1)
        view["code"] = format_html_join("", '<li id="L{}">{}\n</li>', lines)
    return view


def _table(data: bytes) -> Context | None:
    """Its first rows. What is not valid CSV is shown as the text that it is."""
    cut = len(data) > MOST_SHOWN
    try:
        text, doubt = decoded(data[: data.rfind(b"\n", 0, MOST_SHOWN) + 1] if cut else data)
        rows = list(
            islice(filter(None, read_rows(*separated(text), strict=not cut)), MOST_ROWS + 2)
        )
    except (Refusal, csv.Error):
        return None
    if not rows:
        return None
    widest = max(map(len, rows))
    width = min(widest, MOST_COLUMNS)
    head, *body = ((row + [""] * width)[:width] for row in rows[: MOST_ROWS + 1])
    cells = (format_html_join("", "<td>{}</td>", zip(row)) for row in body)
    return {
        "head": head,
        "body": format_html_join("", "<tr>{}</tr>", zip(cells)),
        "rows": len(body),
        "cut": cut or widest > width or len(rows) > MOST_ROWS + 1,
        "doubt": doubt,
    }
