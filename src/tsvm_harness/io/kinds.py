"""What a file is, where it is no plain text."""

import re

from .streams import File

PARQUET, ZIP, OLD_OFFICE = "a Parquet file", "a zip archive", "an xls workbook or another old Office file"
MARKUP = "HTML or XML"
# Text formats, which chardet passes, and the formats of data that it has no name for.
_KINDS = {
    rb"PAR1[\0-\x1f]": PARQUET,
    rb"PK(\x03\x04|\x05\x06)": ZIP,
    rb"\xd0\xcf\x11\xe0": OLD_OFFICE,
    rb"%PDF-": "a PDF file",
    rb"\{\\rtf": "an RTF document",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x93NUMPY": "a NumPy array",
    rb"ARROW1\0|FEA1\0|\xff\xff\xff\xff": "an Arrow or Feather file",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x89HDF": "an HDF5 file",
    rb"RD[XA]\d\n|X\n\0\0\0": "an R data file",
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>": "a Stata file",
    rb"version https://git-lfs": "a Git LFS pointer to a file that was not fetched",
}
_MARKUP = re.compile(rb"(?i)[\xef\xbb\xbf\xff\xfe\s]*<(!doctype|\?xml|!--|html|head|body|meta|style|table|svg)[\s>]")


def kind_of(file: File) -> str | None:
    """The kind in words, or None for plain text."""
    if known := next((kind for start, kind in _KINDS.items() if re.match(start, file.start)), None):
        return known
    if re.search(rb"[\0-\x08]", file.start):
        import chardet

        if (found := chardet.detect(file.start))["encoding"] is None:
            return f"a binary file ({found['mime_type']})"
    return MARKUP if _MARKUP.match(file.start[:1000].replace(b"\0", b"")) else None
