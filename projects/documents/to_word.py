"""Markdown as a Word document."""

import re
from datetime import UTC, datetime
from io import BytesIO
from itertools import count
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from projects.documents.office import xml_safe
from projects.errors import TooLarge

MOST_CHARACTERS = 500_000
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable(
    ["table", "strikethrough"]
)
_FONTS = {"strong": "bold", "em": "italic", "s": "strike"}
_INDENT = 24  # Points for each level.


def convert(text: str) -> bytes:
    if len(text) > MOST_CHARACTERS:
        raise TooLarge(f"The text has more than {MOST_CHARACTERS:,} characters. Download it as is.")
    writer = _Writer()
    try:
        writer.blocks(Node(_MARKDOWN.parse(xml_safe(text.removeprefix("\ufeff")))))
    except RecursionError as error:
        raise TooLarge("The text is nested too deeply for Word. Download it as is.") from error
    writer.end._p.getparent().remove(writer.end._p)
    writer.file.save(out := BytesIO())
    return out.getvalue()


class _Writer:
    def __init__(self) -> None:
        self.file = docx.Document()
        about = self.file.core_properties
        about.author = about.comments = ""
        about.created = about.modified = datetime.now(UTC)
        styles: Any = self.file.styles
        # The template names no font for Chinese, and Word would pick a Japanese one.
        for language in styles.element.xpath("//w:rPrDefault//w:lang"):
            language.set(qn("w:eastAsia"), "zh-CN")
        for language in self.file.settings.element.xpath("w:themeFontLang"):
            language.set(qn("w:eastAsia"), "zh-CN")
        code = styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH).font
        code.name, code.size = "Consolas", Pt(9.5)
        # python-docx searches all styles whenever one is set by name.
        self.styles = {style.name: style.style_id for style in styles}
        # Appending a paragraph, a list or a link searches all the earlier ones too.
        self.end = self.file.add_paragraph()
        self.lists: Any = self.file.part.numbering_part.element
        self.list_ids = count(100)  # Past the template's own.

    def blocks(self, parent: Node, style: str = "Normal", depth: int = 0) -> None:
        for node in parent.children:
            self.block(node, style, depth)

    def block(self, node: Node, style: str, depth: int) -> None:
        match node.type:
            case "heading":
                _inline(self.paragraph(f"Heading {node.tag[1]}", depth), node)
            case "paragraph":
                _inline(self.paragraph(style, depth), node)
            case "fence" | "code_block":
                self.paragraph("Code", depth).add_run(node.content.rstrip("\n"))
            case "blockquote":
                self.blocks(node, "Quote", depth + 1)
            case "bullet_list" | "ordered_list":
                self.items(node, style, depth)
            case "table":
                self.table(node)
            case "hr":
                self.paragraph(style, depth).add_run("⸻")

    def paragraph(self, style: str, depth: int) -> Paragraph:
        paragraph = self.end.insert_paragraph_before()
        paragraph._p.style = self.styles[style]
        if depth:
            paragraph.paragraph_format.left_indent = Pt(_INDENT * depth)
        return paragraph

    def items(self, node: Node, style: str, depth: int) -> None:
        level = min(depth, 8)  # Word has nine.
        numbering = self.numbering(node, level)
        for item in node.children:
            paragraph = self.paragraph("List Paragraph", 0)
            marker: Any = paragraph._p.get_or_add_pPr()
            marker = marker.get_or_add_numPr()
            marker.get_or_add_ilvl().val, marker.get_or_add_numId().val = level, numbering
            for index, child in enumerate(item.children):
                if index == 0 and child.type == "paragraph":
                    _inline(paragraph, child)
                else:
                    self.block(child, style, depth + 1)

    def numbering(self, node: Node, level: int) -> int:
        """Each list has a definition of its own, or it would count on from the one before."""
        number = next(self.list_ids)
        kind, sign = ("decimal", f"%{level + 1}.") if node.tag == "ol" else ("bullet", "•")
        definition = f"""
            <w:abstractNum {nsdecls("w")} w:abstractNumId="{number}"><w:lvl w:ilvl="{level}">
              <w:start w:val="{int(node.attrs.get("start", 1))}"/>
              <w:numFmt w:val="{kind}"/><w:lvlText w:val="{sign}"/>
              <w:pPr><w:ind w:left="{20 * _INDENT * (level + 1)}" w:hanging="360"/></w:pPr>
            </w:lvl></w:abstractNum>"""
        self.lists.insert(0, parse_xml(definition))
        self.lists.append(use := OxmlElement("w:num", {qn("w:numId"): str(number)}))
        use.append(OxmlElement("w:abstractNumId", {qn("w:val"): str(number)}))
        return number

    def table(self, node: Node) -> None:
        rows = [row for section in node.children for row in section.children]
        table = self.file.add_table(len(rows), len(rows[0].children), "Table Grid")
        self.end._p.addprevious(table._tbl)
        for row, source in zip(table.rows, rows, strict=True):
            for cell, content in zip(row.cells, source.children, strict=True):
                paragraph = cell.paragraphs[0]
                _inline(paragraph, content, ("bold",) if content.type == "th" else ())
                if side := str(content.attrs.get("style", "")).removeprefix("text-align:"):
                    paragraph.alignment = getattr(WD_ALIGN_PARAGRAPH, side.upper())
        self.paragraph("Normal", 0)  # Word joins tables that touch.


def _inline(
    paragraph: Paragraph, parent: Node, fonts: tuple[str, ...] = (), link: Any = None
) -> None:
    for node in parent.children:
        if node.type in ("link", "image"):
            address = str(node.attrs.get("href") or node.attrs.get("src") or "")
            inner = _link(paragraph, address) if link is None else link
            _inline(paragraph, node, fonts, inner)
            if not node.children:
                _run(paragraph, address, fonts, inner)
            elif inner is None and address:
                _run(paragraph, f" ({address})", fonts, None)
        elif node.type in _FONTS:
            _inline(paragraph, node, (*fonts, _FONTS[node.type]), link)
        elif node.type == "inline":
            _inline(paragraph, node, fonts, link)
        elif node.type == "code_inline":
            _run(paragraph, node.content, fonts, link).font.name = "Consolas"
        else:
            # A letter's address and signature are single lines, which must not run together.
            _run(paragraph, "\n" if node.type.endswith("break") else node.content, fonts, link)


def _link(paragraph: Paragraph, address: str) -> Any:
    """Only the web and mail: Word would open a file or a network share too."""
    if not re.match(r"https?://|mailto:", address, re.IGNORECASE):
        return None
    known = paragraph.part.rels
    target = f"link{len(known)}"
    known.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, address, target, is_external=True)
    paragraph._p.append(link := OxmlElement("w:hyperlink", {qn("r:id"): target}))
    return link


def _run(paragraph: Paragraph, text: str, fonts: tuple[str, ...], link: Any) -> Any:
    run = paragraph.add_run(xml_safe(text))
    for font in fonts:
        setattr(run.font, font, True)
    if link is not None:
        run.font.underline, run.font.color.rgb = True, RGBColor(0x05, 0x63, 0xC1)
        link.append(run._r)
    return run
