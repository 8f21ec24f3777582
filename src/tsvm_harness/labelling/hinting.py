"""A user's classes and columns of hints, brought into line with the labels."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.hints import Hints
from ..core.labels import Labels
from ..core.notices import option
from ..features.describing import name_as_text
from ..io.classes import Classes
from ..io.tables.labels import UNKNOWN, label_key, label_positions, read_labels
from ..io.tables.tags import matched_hints, names_in, tag_texts
from .answers import Answers
from .standing import renamed

_LISTED = 3


def with_page_classes(classes: Classes, answers: Answers) -> Classes:
    """Classes that were merged on the labelling page have all their descriptions, unless it has its own."""
    names, result = dict[str, str](), Classes()
    for old, texts in classes.items():
        name = renamed(old, answers.renames)
        result.setdefault(names.setdefault(label_key(name), name), []).extend(texts)
    for name, description in answers.classes.items():
        texts = result.setdefault(names.setdefault(label_key(name), name), [])
        if description is not None:
            texts[:] = filter(str.strip, description.splitlines())
    return result


def refuse_other_labels(labels: Labels, classes: Classes, row_numbers: Sequence[int], name: str) -> None:
    named = label_positions(classes, labels.classes)
    for position in np.setdiff1d(np.flatnonzero(labels.counts), named).tolist():
        row = row_numbers[labels.labelled[labels.present[:, position].argmax()]]
        raise InputError(
            f"{name}, row {row}: the label {labels.classes.tolist()[position]!r} is not among "
            f"{option('classes')}; add that class there, or correct the label"
        )


def classes_in(columns: Mapping[str, list[str]], name: str, *, multi: bool) -> list[str]:
    """For want of labels and of named classes, every value of the hints is one."""
    cells = [cell for own in columns.values() for cell in own]
    mentions = pd.Series(names_in(cells) if multi else cells, dtype=object)
    try:
        return list(map(str, read_labels(mentions, None, f"{name}, the hints", partial=True)[0].classes))
    except InputError:
        raise InputError(
            f"{name}: the hints have too many different values; name the classes with {option('classes')}"
        ) from None


def hints_for(
    labels: Labels, classes: Classes, columns: Mapping[str, list[str]], *, of_texts: bool
) -> tuple[Hints, list[str]]:
    """Also returns notes on the hints that match no class."""
    given = dict(zip(label_positions(classes, labels.classes).tolist(), classes.values(), strict=True))
    by_name = tuple(
        (text,) if isinstance(name, str) and (text := name_as_text(name)) else ()
        for name in (labels.classes.tolist() if of_texts else ())
    )
    descriptions = tuple(tuple(filter(None, given.get(position) or own)) for position, own in enumerate(by_name))
    matched, notes = {}, []
    for title, cells in columns.items():
        matched[title] = matched_hints(cells, labels.classes, multi=labels.multi)
        names = (
            names_in(tag_texts(pd.Series(cells, dtype=object), title, map(str, labels.classes)))
            if labels.multi
            else cells
        )
        codes = label_positions(names, labels.classes)
        if strays := Counter(label_key(names[row])[:40] for row in np.flatnonzero(codes == UNKNOWN).tolist()):
            listing = ", ".join(f"{text!r} ({count:,})" for text, count in strays.most_common(_LISTED))
            notes.append(f"Hints in {title} that match no class count as blank: {strays.total():,}, such as {listing}.")
    return Hints(descriptions, bool(classes) and any(descriptions), matched, by_name), notes
