import re
from datetime import date, datetime, time, timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from openpyxl import Workbook

from projects.documents import Document, excel, is_document, limits, read_document, word
from projects.documents import pdf as pdf_reader
from projects.documents.cells import shown
from projects.documents.isolation import isolated
from projects.errors import Refusal
from tests.support.web import SCAN, pdf

CSV = 'Umsätze 2026\n\nName;PLZ;Betrag\n"Müller; Söhne";01067;1.234,50\n张伟;007;=1+1\n'
OLE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500)
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<00><00>]"


def saved(file):
    file.save(out := BytesIO())
    return out.getvalue()


def edited(data, part, pattern, replacement):
    with ZipFile(BytesIO(data)) as old, ZipFile(out := BytesIO(), "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            if name == part:
                content, count = re.subn(pattern, replacement, content)
                assert count
            new.writestr(name, content)
    return out.getvalue()


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_only_files_that_need_converting_are_documents():
    names = ["a/B.PDF", "a.docx", "a.doc", "a.xlsx", "a.csv", "a.md", "pdf"]
    assert list(filter(is_document, names)) == names[:4]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_csv_arrives_as_it_was_written(codec, newline):
    assert read_document("a.csv", CSV.replace("\n", newline).encode(codec)) == Document(CSV)


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("Name;Ort;Betrag\nMüller;Köln;5,00 €\nSchröder;Düsseldorf;7,20 €\n", "cp1252"),
        ("姓名,金额,城市\n张伟,5,北京\n李娜,7,上海\n", "gbk"),
    ],
)
def test_a_legacy_encoding_is_read_and_named_as_a_guess(text, codec):
    found = read_document("a.csv", text.encode(codec))
    assert found.text == text and "a guess" in found.note


@pytest.mark.parametrize(
    "data",
    [
        '<meta charset="iso-8859-1">é'.encode(),
        "tea,£5".encode("cp1252"),
        b"a stray \0 byte",
        "Name,Sum\nAnn,5".encode("utf-16-le"),
        "张伟和李娜的金额是多少".encode("utf-16-le"),
        "Müller".encode() + b"\xff",
        b"\xef\xbb\xbfM\xfcller",
    ],
)
def test_an_uncertain_encoding_is_never_silent(data):
    assert re.search("UTF-8|could not be read", read_document("a.csv", data).note)


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("a.pdf", pdf(SCAN, SCAN), "Pages 1 and 2 are scans"),
        ("a.pdf", pdf("Secret", trailer=LOCK), "password"),
        ("a.pdf", pdf("Cut")[:100], "damaged"),
        ("a.doc", OLE, "old .doc format. Save it as .docx"),
        ("a.xlsx", OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.xls", b"<table>", "save it as .xlsx"),
        ("a.docx", b"PK\x03\x04 cut short", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_says_why(path, data, cause):
    found = read_document(path, data)
    assert (found.text, found.readable) == ("", False) and cause in found.note


def test_a_pdf_names_the_pages_that_were_not_read():
    found = read_document("a.pdf", pdf("One\nTwo", "", SCAN, SCAN, (SCAN, "Copy")))
    assert found == Document(
        "[Page 1]\nOne\nTwo\n\n[Page 5]\nCopy",
        "Pages 3 and 4 are scans or pictures with no text. "
        "Page 5 is mostly a picture, which was not read.",
    )


def test_what_was_typed_into_a_pdf_form_is_read():
    field = b"<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Ann Lee)/Rect[50 600 250 620]/F 4>>"
    form = b"/AcroForm<</Fields[9 0 R]/DA(/F 11 Tf)/DR<</Font<</F 3 0 R>>>>>>"
    data = pdf("Name:").replace(b"/MediaBox", b"/Annots[9 0 R]/MediaBox")
    data = data.replace(b"/Catalog", b"/Catalog" + form)
    data = data.replace(b"xref\n0", b"9 0 obj\n" + field + b"\nendobj\nxref\n0")
    assert "Ann Lee" in pdf_reader.read(data).text


def test_word_keeps_its_structure_in_order():
    file = docx.Document()
    file.sections[0].footer.paragraphs[0].text = "IBAN\tDE00"
    file.add_heading("Offer", 1)
    file.add_paragraph("file_name * 2", "List Bullet")
    for cell, text in zip(file.add_table(2, 2)._cells, ["A", "B", "x|y", "1\n2"], strict=True):
        cell.text = text
    file.add_heading("条款", 2)
    file.add_paragraph("Pay", "List Number")
    file.add_paragraph("Ship", "List Number")
    assert read_document("a.docx", saved(file)) == Document(
        "# Offer\n\n- file_name * 2\n\n| A | B |\n| --- | --- |\n| x\\|y | 1 2 |\n\n"
        "## 条款\n\n1. Pay\n2. Ship\n\n[Page footer] IBAN DE00"
    )


def test_merged_cells_keep_their_neighbours_in_their_columns():
    table = (file := docx.Document()).add_table(3, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Wide"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Tall"
    table.cell(0, 2).text, table.cell(2, 2).text = "Sum", "5"
    rows = [line.split("|")[1:-1] for line in word.read(saved(file)).text.splitlines()]
    assert (rows[0], rows[3]) == ([" Wide ", "", " Sum "], [" Tall ", "  ", " 5 "])


def test_word_says_that_changes_were_tracked():
    file = docx.Document()
    file.add_paragraph("X")
    changes = (
        b'<w:del w:id="1"><w:r><w:delText>old</w:delText></w:r></w:del>'
        b'<w:ins w:id="2"><w:r><w:t>new</w:t></w:r></w:ins>'
    )
    found = word.read(edited(saved(file), "word/document.xml", b"<w:r>.*</w:r>", changes))
    assert found == Document("new", "Tracked changes were read as if accepted.")


def test_excel_gives_every_sheet_as_it_is_shown():
    book = workbook(["Sales, 2026"], [], [date(2026, 2, 1), 0.125, 1067, "007", None, True])
    book.active["B3"].number_format, book.active["C3"].number_format = "0.0%", "00000"
    hidden = book.create_sheet("旧")
    hidden["B2"], hidden.sheet_state = 0.1 + 0.2, "hidden"
    data = edited(saved(book), "xl/worksheets/sheet1.xml", b'ref="A1:F3"', b'ref="A1"')
    assert read_document("a.xlsx", data) == Document(
        '## Sheet: Sheet\n"Sales, 2026"\n2026-02-01,12.5%,01067,007,,TRUE\n\n'
        "## Sheet: 旧 (hidden)\n,0.3"
    )


def test_a_formula_gives_its_stored_value_or_says_that_it_has_none():
    data, sheet = saved(workbook(["=1+1", '=""', "=2+2"])), "xl/worksheets/sheet1.xml"
    data = edited(data, sheet, rb"1\+1</f><v ?(/>|></v>)", b"1+1</f><v>2</v>")
    found = excel.read(edited(data, sheet, b'r="B1"', b'r="B1" t="str"'))
    assert found.text.endswith("\n2,,[no value: =2+2]") and "no stored value, in C1." in found.note


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1234.5, '#,##0.00\\ "€"', "1,234.50 €"),
        (1234.5, "[$€-407] #,##0.00", "€ 1,234.50"),
        (-5, "#,##0_);[Red](#,##0)", "(5)"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-5, '"$"0.00', "-$5.00"),
        (12, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$12.00"),
        (2.675, "0.00", "2.68"),
        (0.07, "0%", "7%"),
        (7, '0"%"', "7%"),
        (12345678, "000-00-0000", "012-34-5678"),
        (1.5, "0.0##", "1.5"),
        (1_500_000, '0.0,,"M"', "1500000"),
        (0.75, "# ?/?", "0.75"),
        (123456789012345678, "0", "123456789012345678"),
        (1e300, "0.00E+00", "1e+300"),
        (datetime(2026, 2, 1), "mm-dd-yy", "2026-02-01"),
        (datetime(2026, 2, 1), "mmm yy", "2026-02"),
        (datetime(2026, 2, 1, 9, 30), "d/m/yy h:mm", "2026-02-01 09:30"),
        (time(9, 30, 5), "h:mm:ss", "09:30:05"),
        (timedelta(hours=37.5), "[h]:mm", "37:30:00"),
    ],
)
def test_a_cell_is_shown_by_its_format(value, code, text):
    assert shown(value, code) == text


def test_what_passes_a_limit_is_cut_with_a_note(monkeypatch):
    for name, value in {"PAGES": 2, "CELLS": 4, "CHARACTERS": 50}.items():
        monkeypatch.setattr(limits, name, value)
    assert pdf_reader.read(pdf("a", "b", "c")).note == "Only the first 2 of 3 pages were read."
    found = excel.read(saved(workbook([1, 2], [3, 4], [5, 6])))
    assert found.text.endswith("3,4") and "only to row 2" in found.note
    found = read_document("a.txt", b"x" * 60)
    assert "10 characters left out" in found.text and "first 50 characters" in found.note


def test_an_archive_that_inflates_is_refused_unopened(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    with ZipFile(out := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(limits.MB + 1))
    with pytest.raises(Refusal, match="unpacks to more than 1 MB"):
        word.read(out.getvalue())


def endless(data):
    while True:
        pass


def greedy(data):
    return bytearray(2 * limits.MEMORY_BYTES)


@pytest.mark.parametrize(
    ("reader", "seconds", "cause"), [("endless", 0.3, "0.3 seconds"), ("greedy", 30, "memory")]
)
def test_a_parser_is_stopped_at_its_limits(reader, seconds, cause):
    found = isolated(f"{__name__}:{reader}", b"", seconds=seconds)
    assert not found.readable and cause in found.note
