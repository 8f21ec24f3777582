"""How a result shows itself: as text in a terminal, and as HTML in a notebook."""

from dataclasses import dataclass

from .html import render
from .wording import Rows, aligned, printable


@dataclass(frozen=True)
class Section:
    """A table whose first ``left`` columns hold words. Its first row names the columns if it has a ``header``."""

    rows: Rows
    left: int = 1
    header: bool = True


def as_text(sections: list[Section | str]) -> str:
    parts = [printable(each) if isinstance(each, str) else aligned(each.rows, each.left) for each in sections]
    return "\n\n".join(filter(None, parts))


class Summarised:
    """A result that prints what its command prints. A dataclass that derives from it needs ``repr=False``."""

    def _sections(self) -> list[Section | str]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self._sections())

    def _repr_html_(self) -> str:
        return str(render("result.html", sections=self._sections()))
