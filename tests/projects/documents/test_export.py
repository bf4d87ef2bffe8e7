from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from openpyxl import load_workbook

from projects.documents import word
from projects.documents.export import csv_to_xlsx, markdown_to_docx
from projects.errors import Refusal
from tests.support.web import LocalWeb

MARKDOWN = """# 周报

Some **bold**, *slanted* and ~~struck~~ text with [a link](https://news.test/a?b=1&c=2).

1. One
   - Inner
2. Two

> Quoted

| **Name** | **金额** |
| --- | --- |
| <b>Ann</b> | 5 |"""


def cells(text, codec="utf-8"):
    return [
        list(row) for row in load_workbook(BytesIO(csv_to_xlsx(text.encode(codec)))).active.values
    ]


def test_markdown_survives_the_trip_through_word():
    assert word.read(markdown_to_docx(MARKDOWN)).text == MARKDOWN


def test_code_keeps_its_layout_and_each_list_its_own_count():
    file = docx.Document(BytesIO(markdown_to_docx("1. a\n\n```\nif x:\n    y\x07\n```\n\n7. b")))
    first, code, second = file.paragraphs
    assert (code.style.name, code.text) == ("Code", "if x:\n    y\ufffd")
    assert first._p.pPr.numPr.numId.val != second._p.pPr.numPr.numId.val
    assert file.part.numbering_part.element.xpath("w:abstractNum[1]//w:start/@w:val") == ["7"]


def test_an_image_is_a_link_and_only_web_links_are_live():
    with LocalWeb() as web:
        data = markdown_to_docx(f"![Chart]({web.url('/chart.png')}) [notes](docs/notes.md)")
        assert web.requests == []
    [paragraph] = docx.Document(BytesIO(data)).paragraphs
    assert paragraph.text == "Chart notes (docs/notes.md)"
    assert [link.url for link in paragraph.hyperlinks] == [web.url("/chart.png")]


def test_no_cell_becomes_a_formula():
    values = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "#N/A", " =1"]
    assert cells(",".join(values)) == [values]
    sheet = ZipFile(BytesIO(csv_to_xlsx(",".join(values).encode()))).read(
        "xl/worksheets/sheet1.xml"
    )
    assert b"<f" not in sheet and b't="e"' not in sheet


def test_only_plain_numbers_become_numbers():
    kept = [
        "007",
        "1,234",
        "1.234",
        "1234567890123456789",
        "1e5",
        "+49",
        "-0",
        "１２",
        "01/02/2024",
    ]
    assert cells("\t".join([*kept, "0", "-12", "0.125", "19.90"])) == [[*kept, 0, -12, 0.125, 19.9]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Sales, net\r\na;b\r\nx;1,50\r\n", [["Sales, net", None], ["a", "b"], ["x", 1.5]]),
        ("1,5;2,5\n3,5;4,5", [[1.5, 2.5], [3.5, 4.5]]),
        ("a;1.234\nb;2,5", [["a", "1.234"], ["b", 2.5]]),
        ("a,1.234\nb,2.5", [["a", 1.234], ["b", 2.5]]),
        ('a,b\n"x\ny",p;q', [["a", "b"], ["x\ny", "p;q"]]),
        ("sep=|\na,b|c", [["a,b", "c"]]),
        ("Price\n1,5\n2,25\n", [["Price"], [1.5], [2.25]]),
        ("Note\nfirst; second\nthird\n", [["Note"], ["first; second"], ["third"]]),
    ],
)
@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_the_files_own_separator_is_used(text, rows, codec):
    assert cells(text, codec) == rows


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\xef\xbb\xbfM\xfcller", "UTF-8"),
        (b"M\xfcller,1", "UTF-8"),
        (b'a,b\n"open,1\nc,2', "Row 2"),
        (b"x" * 40_000, "32,767"),
    ],
    ids=["damage", "encoding", "quote", "length"],
)
def test_what_would_be_harmed_is_refused(data, cause):
    with pytest.raises(Refusal, match=cause):
        csv_to_xlsx(data)
