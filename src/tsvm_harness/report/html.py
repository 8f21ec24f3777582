"""Self-contained pages, in which every value is escaped."""

from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from ..core.files import PathLike, write_text


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("tsvm_harness.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # folding constants takes longer than the one rendering that it would shorten
    )


def render(template: str, **values: Any) -> Markup:
    return Markup(_templates().get_template(template).render(**values))


def write_page(path: PathLike, template: str, **values: Any) -> None:
    write_text(path, render(template, **values))
