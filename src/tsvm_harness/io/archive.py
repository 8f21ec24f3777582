"""The one file inside a zip."""

import zipfile
from pathlib import PurePosixPath

from ..core.errors import InputError
from ..core.notices import notice
from .streams import File, check_unpacked, has_table_name
from .tables.workbook import is_workbook

_DOCUMENTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "a Numbers, Pages or Keynote document",
    "mimetype": "an OpenDocument text or an e-book",
    "header.npy": "a model",
}


def unzipped(file: File) -> File:
    """The archive's only file, or its only table. A workbook, which is a zip too, is passed on."""
    try:
        archive = zipfile.ZipFile(file.packed())
        if is_workbook(archive):
            return file
        entry = _only_table(archive, file.name)
        check_unpacked(file.name, entry.file_size, entry.compress_size)
        if entry.flag_bits & 1:
            raise InputError(f"{file}: the zip has a password; unpack it first")
        with archive.open(entry) as stream:
            return File.copy_of(f"{file}/{entry.filename}", stream)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has its own types of error
        raise InputError(f"{file}: a truncated or damaged zip archive or workbook ({error})") from None


def _only_table(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    if kind := next((kind for part, kind in _DOCUMENTS.items() if part in archive.namelist()), None):
        raise InputError(f"{name}: this is {kind}, not a table")
    files = [each for each in archive.infolist() if not (each.is_dir() or PurePosixPath(each.filename).name[:1] == ".")]
    tables = [each for each in files if has_table_name(each.filename)] or files
    if len(tables) != 1:
        listing = ", ".join(repr(each.filename) for each in tables[:5]) or "none"
        raise InputError(
            f"{name}: a zip archive must hold one table, and this has {len(tables):,} files ({listing}); "
            "unpack it, and give one of them or the folder"
        )
    if len(files) > 1:
        notice(f"{name}: took {tables[0].filename!r}; other files skipped: {len(files) - 1:,}")
    return tables[0]
