"""A Word document as Markdown."""

import re
from copy import copy
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import mammoth  # type: ignore[import-untyped]
from bs4 import BeautifulSoup
from defusedxml.ElementTree import fromstring
from markdownify import MarkdownConverter

from projects.documents.document import Document, document
from projects.documents.office import archive, left_out_parts

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
comment-reference => sup
"""


class _Markdown(MarkdownConverter):
    def convert_td(self, el: Any, text: str, parent_tags: Any) -> str:
        """A bar in a cell must not start a column."""
        cell = " ".join(text.replace("|", "\\|").split())
        return f" {cell} " + "|" * min(int(el.get("colspan", "1")), 63)

    convert_th = convert_td


def _repeat_merged_cells(html: str) -> str:
    """Markdown has no cell that spans rows, and without it the cells beside it would shift."""
    soup = BeautifulSoup(html, "html.parser")
    for table in soup.find_all("table"):
        above: dict[int, Any] = {}
        for row in table.select(":scope > tr, :scope > * > tr"):
            own, column = row.find_all(recursive=False), 0
            while own or column in above:
                cell = copy(above.pop(column)) if column in above else own.pop(0)
                row.append(cell)
                if (rows := int(str(cell.get("rowspan", "1")))) > 1:
                    cell["rowspan"], above[column] = str(rows - 1), cell
                column += int(str(cell.get("colspan", "1")))
    return str(soup)


def read(data: bytes) -> Document:
    parts = archive(data, ".docx")
    html = mammoth.convert_to_html(
        BytesIO(data),
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=lambda image: [],
    ).value
    # Escapes would keep a quotation from matching the text.
    body = _Markdown(
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
    ).convert(_repeat_merged_cells(html))
    blocks = [*_margins(parts, "header"), body.strip(), *_margins(parts, "footer")]
    changed = any(re.search(rb"<w:(ins|del) ", parts.read(n)) for n in _named(parts, "document"))
    return document(
        "\n\n".join(filter(None, blocks)),
        left_out_parts(
            parts,
            pictures="word/media/",
            charts="word/charts/",
            diagrams="word/diagrams/",
            embedded_files="word/embeddings/",
        ),
        "Tracked changes were read as if accepted." if changed else "",
    )


def _named(parts: ZipFile, kind: str) -> list[str]:
    return [name for name in parts.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name)]


def _text_of(node: Element) -> str:
    if node.tag == f"{_W}t":
        return node.text or ""
    return " " if node.tag in (f"{_W}tab", f"{_W}br") else ""


def _margins(parts: ZipFile, kind: str) -> list[str]:
    """Page headers or footers, where letters keep their sender and bank details."""
    lines = (
        "".join(map(_text_of, paragraph.iter())).strip()
        for name in _named(parts, kind)
        for paragraph in fromstring(parts.read(name)).iter(f"{_W}p")
    )
    return [f"[Page {kind}] {line}" for line in dict.fromkeys(lines) if line]
