"""Delivered text in the formats that offices use. The writers load on first use."""

from pathlib import PurePosixPath

from projects.errors import Refusal

_FORMATS = {".md": "docx", ".markdown": "docx", ".csv": "xlsx", ".tsv": "xlsx"}


def office_format(path: str) -> str:
    """The format that this file can be downloaded in, if any."""
    return _FORMATS.get(PurePosixPath(path).suffix.lower(), "")


def exported(data: bytes, path: str, wanted: str | None) -> tuple[bytes, str]:
    """A file and its name in the wanted format, or with none as they are."""
    if wanted is None:
        return data, path
    if not wanted or wanted != office_format(path):
        raise Refusal("Markdown can be downloaded as docx, and CSV as xlsx.")
    name = str(PurePosixPath(path).with_suffix(f".{wanted}"))
    if wanted == "xlsx":
        return csv_to_xlsx(data), name
    try:
        return markdown_to_docx(data.decode("utf-8-sig")), name
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text, so it cannot be converted.") from None


def markdown_to_docx(text: str) -> bytes:
    """Nothing is fetched: an image becomes a link."""
    from projects.documents.to_word import convert

    return convert(text)


def csv_to_xlsx(data: bytes) -> bytes:
    """No cell becomes a formula. Raises `Refusal` for what a sheet cannot hold unharmed."""
    from projects.documents.to_excel import convert

    return convert(data)
