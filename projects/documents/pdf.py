"""A PDF's text, page by page."""

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from projects.documents import limits
from projects.documents.document import Document, document, listing, unreadable

# A scan may bear a stamp or a page number as real text.
_STAMP_CHARACTERS = 100
_TROUBLES = {
    "scan": ("is a scan or a picture with no text", "are scans or pictures with no text"),
    "stamped": (
        "is mostly a picture, which was not read",
        "are mostly pictures, which were not read",
    ),
    "damaged": ("is damaged", "are damaged"),
}


def read(data: bytes) -> Document:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            return unreadable("The PDF is protected by a password. Save a copy without one.")
        return unreadable("The file is damaged, or is not a PDF.")
    pdf.init_forms()
    parts: list[str] = []
    troubled: dict[str, list[str]] = {}
    size = number = 0
    while number < min(len(pdf), limits.PAGES) and size < limits.CHARACTERS:
        text, trouble = _page(pdf, number)
        number += 1
        size += len(text)
        if text:
            parts.append(f"[Page {number}]\n{text}" if len(pdf) > 1 else text)
        if trouble:
            troubled.setdefault(trouble, []).append(str(number))
    notes = [_note(trouble, pages) for trouble, pages in troubled.items()]
    if number < len(pdf):
        notes.append(f"Only the first {number:,} of {len(pdf):,} pages were read.")
    return document("\n\n".join(parts), *notes)


def _note(trouble: str, pages: list[str]) -> str:
    of_one, of_several = _TROUBLES[trouble]
    if len(pages) == 1:
        return f"Page {pages[0]} {of_one}."
    return f"Pages {listing(pages)} {of_several}."


def _page(pdf: pdfium.PdfDocument, index: int) -> tuple[str, str]:
    try:
        page = pdf[index]
        # What was typed into a form is not part of the page until it is flattened into it.
        if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS:
            page.close()
            page = pdf[index]
        text = page.get_textpage().get_text_range(errors="replace")
    except pdfium.PdfiumError:
        return "", "damaged"
    # PDFium marks a hyphen at the end of a line as U+FFFE.
    text = text.replace("\r\n", "\n").replace("\ufffe", "-").strip()
    trouble = ""
    if not text and any(True for _ in page.get_objects()):
        trouble = "scan"
    elif len(text) < _STAMP_CHARACTERS and _is_mostly_picture(page):
        trouble = "stamped"
    page.close()
    return text, trouble


def _is_mostly_picture(page: pdfium.PdfPage) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > page.get_width() * page.get_height() / 2)
