"""Self-contained pages, in which every value is escaped."""

from typing import Any

import jinja2

from ..support.files import PathLike, write_text


def write_page(path: PathLike, template: str, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tsvm_harness.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(path, environment.get_template(template).render(**values))
