"""What Word and Excel files share: a ZIP archive of XML."""

import re
from io import BytesIO
from zipfile import ZipFile

from projects.documents import limits
from projects.errors import Refusal

# Both the formats before 2007 and files with a password are OLE containers.
_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def archive(data: bytes, suffix: str) -> ZipFile:
    """The file's parts, or a refusal that says how to mend it."""
    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Refusal("The file is protected by a password. Save a copy without one.")
    if data.startswith(_OLE):
        raise Refusal(f"The file is in the old {suffix[:-1]} format. Save it as {suffix}.")
    if not data.startswith(b"PK"):
        raise Refusal(f"The file is not in the {suffix} format. Open it and save it as {suffix}.")
    parts = ZipFile(BytesIO(data))
    # ZipFile never gives more than the size that a part declares.
    if sum(part.file_size for part in parts.infolist()) > limits.UNPACKED_BYTES:
        raise Refusal(f"The file unpacks to more than {limits.UNPACKED_BYTES // limits.MB} MB.")
    return parts


def left_out_parts(parts: ZipFile, **folders: str) -> str:
    """Names each kind of content whose folder the archive has."""
    names = parts.namelist()
    kinds = [kind for kind, start in folders.items() if any(n.startswith(start) for n in names)]
    return f"Not read: {', '.join(kinds).replace('_', ' ')}." if kinds else ""


def xml_safe(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
