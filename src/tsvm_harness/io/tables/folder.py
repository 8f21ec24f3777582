"""A folder of text files. A subfolder's name is the label of the files in it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...core.errors import InputError
from ...core.notices import notice, option
from ..kinds import kind_of
from ..streams import MAX_LINE_BYTES, File, has_table_name
from .encoding import Text, shared_encoding
from .records import cell
from .table import Row, Table, table_of_rows

MAX_FILES = 500_000


def folder_table(folder: Path, encoding: str | None) -> Table:
    """The columns path, text and label, in the order of the paths."""
    skipped: defaultdict[str, list[str]] = defaultdict(list)
    paths = sorted(_paths(folder, skipped))
    if deeper := next((path for path in paths if path.count("/") > 1), None):
        notice(f"{folder}: only the first level of subfolders gives labels, so {deeper!r} has {deeper.split('/')[0]!r}")

    def text_files(others: list[str]) -> Iterator[tuple[str, File]]:
        for path in paths:
            if has_table_name(path) or kind_of(file := File(folder / path)):
                others.append(path)
            else:
                yield path, file

    def rows() -> Iterator[Row]:
        number, code_page = 0, None
        for number, (path, file) in enumerate(text_files(skipped["files that are not plain text"]), 1):
            if (text := Text(file, encoding)).guess:
                if code_page is None:
                    code_page = shared_encoding(each for _, each in text_files([]) if Text(each, None).guess)
                    request = f"if that is wrong, pass {option('encoding')}"
                    notice(f"{folder}: files that are not UTF-8, such as {path!r}, are read as {code_page}; {request}")
                text = Text(file, code_page)
            label = path.partition("/")[0] if "/" in path else ""
            yield number, [cell(path), text.whole(MAX_LINE_BYTES).rstrip("\r\n"), cell(label)]
        for kind, found in skipped.items():
            if found:
                notice(f"{folder}: {kind} skipped: {len(found):,}, such as {min(found)!r}")
        if not number:
            raise InputError(f"{folder}: the folder has no text files; for a table in it, give that file's path")

    return replace(table_of_rows(str(folder), ["path", "text", "label"], rows()), identity="path")


def _paths(folder: Path, skipped: defaultdict[str, list[str]]) -> Iterator[str]:
    waiting, count = [""], 0
    while waiting:
        prefix = waiting.pop()
        try:
            with os.scandir(folder / prefix) as entries:
                for entry in entries:
                    if (count := count + 1) > MAX_FILES:
                        raise InputError(f"{folder}: more than the limit of {MAX_FILES:,} files; put them in a table")
                    if entry.name.startswith(".") or entry.name in ("__MACOSX", "desktop.ini"):
                        skipped["hidden files and folders"].append(prefix + entry.name)
                    elif entry.is_dir(follow_symlinks=not prefix):  # a deeper link could lead in a circle
                        waiting.append(f"{prefix}{entry.name}/")
                    elif entry.is_file():
                        yield prefix + entry.name
                    else:
                        skipped["links and special files"].append(prefix + entry.name)
        except OSError as error:
            raise InputError(f"{folder / prefix}: {error.strerror}") from None
