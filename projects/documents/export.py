"""Delivered text in the formats that offices use. The writers load on first use."""


def markdown_to_docx(text: str) -> bytes:
    """Nothing is fetched: an image becomes a link."""
    from projects.documents.to_word import convert

    return convert(text)


def csv_to_xlsx(data: bytes) -> bytes:
    """No cell becomes a formula. Raises `Refusal` for what a sheet cannot hold unharmed."""
    from projects.documents.to_excel import convert

    return convert(data)
