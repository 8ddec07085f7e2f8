"""What DOCX, PPTX and EPUB share: each is a zip file of XML."""

import zipfile
from pathlib import Path

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.files import head

_OLE = b"\xd0\xcf\x11\xe0"
_MARKUP = (".xml", ".rels", ".html", ".xhtml", ".htm", ".opf")


def open_package(path: Path) -> zipfile.ZipFile:
    """The stated sizes can be trusted: zipfile gives no more of a member than its header says."""
    limits.check_size(path.stat().st_size, limits.PACKAGE_BYTES)
    try:
        package = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        if head(path, 4) == _OLE:
            raise InputError("it is encrypted, or an older Office file under a new suffix") from None
        raise InputError(f"it is damaged, or not a {path.suffix[1:].upper()} file") from None
    members = package.infolist()
    markup = sum(member.file_size for member in members if member.filename.lower().endswith(_MARKUP))
    limits.check_size(markup, limits.UNPACKED_MARKUP_BYTES, "unpacked, its text")
    limits.check_size(sum(member.file_size for member in members), limits.PACKAGE_BYTES, "unpacked, it")
    return package
