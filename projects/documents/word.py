"""A Word document as Markdown."""

import re
from io import BytesIO
from zipfile import ZipFile

import mammoth
from defusedxml.ElementTree import fromstring
from markdownify import markdownify

from projects.documents.document import Document, document
from projects.documents.office import archive, left_out_parts

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
comment-reference => sup
"""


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
    body = markdownify(
        html,
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
    )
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


def _margins(parts: ZipFile, kind: str) -> list[str]:
    """Page headers or footers, where letters keep their sender and bank details."""
    lines = (
        "".join(
            node.text or "" if node.tag == f"{_W}t" else " " * (node.tag in (f"{_W}tab", f"{_W}br"))
            for node in paragraph.iter()
        ).strip()
        for name in _named(parts, kind)
        for paragraph in fromstring(parts.read(name)).iter(f"{_W}p")
    )
    return [f"[Page {kind}] {line}" for line in dict.fromkeys(lines) if line]
