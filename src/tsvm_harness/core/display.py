"""How a result shows itself: as text in a terminal, and as HTML in a notebook."""

import re
import textwrap
from dataclasses import dataclass
from html import escape

Rows = list[tuple[str, ...]]

# All control characters but tab and newline, Unicode's line ends, and those that set the direction of writing.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Section:
    """A table whose first ``left`` columns hold words. Its first row names the columns if it has a ``header``.

    In a terminal its last column wraps at ``width``.
    """

    rows: Rows
    left: int = 1
    header: bool = True
    width: int | None = None


def lines(texts: list[str]) -> Section:
    """Sentences, one below the other."""
    return Section([(text,) for text in texts], header=False)


def printable_lines(text: str) -> str:
    """A user's text cannot move the cursor, recolour the terminal or reorder a line: such codes show as escapes."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def printable(text: str) -> str:
    """As :func:`printable_lines`, on one line."""
    return re.sub(r"[\t\n]", " ", printable_lines(text))


def aligned(rows: Rows, left: int = 1) -> str:
    """The first ``left`` columns align to the left, the others to the right."""
    rows = [tuple(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join((text.ljust if k < left else text.rjust)(widths[k]) for k, text in enumerate(row)).rstrip()
        for row in rows
    )


def _wrapped(section: Section) -> Rows:
    if not (section.width and section.rows):
        return section.rows
    room = section.width - sum(max(map(len, column)) + 2 for column in list(zip(*section.rows, strict=True))[:-1])
    return [
        (*(cell if number == 0 else "" for cell in first), line)
        for *first, last in section.rows
        for number, line in enumerate(
            textwrap.wrap(printable(last), room, break_long_words=False, break_on_hyphens=False) or [""]
        )
    ]


def as_text(sections: list[Section | str]) -> str:
    parts = [printable(each) if isinstance(each, str) else aligned(_wrapped(each), each.left) for each in sections]
    return "\n\n".join(filter(None, parts))


def _as_html(section: Section | str) -> str:
    if isinstance(section, str):
        return f"<p>{escape(section)}</p>"
    rows = []
    for number, row in enumerate(section.rows):
        tag = "th" if section.header and number == 0 else "td"
        sides = ["left" if column < section.left else "right" for column in range(len(row))]
        cells = [
            f'<{tag} style="text-align: {side}">{escape(text)}</{tag}>' for side, text in zip(sides, row, strict=True)
        ]
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f"<table>{''.join(rows)}</table>" if rows else ""


class Summarised:
    """A result that prints what its command prints. A dataclass that derives from it needs ``repr=False``."""

    def _sections(self) -> list[Section | str]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self._sections())

    def _repr_html_(self) -> str:
        return "\n".join(map(_as_html, self._sections()))
