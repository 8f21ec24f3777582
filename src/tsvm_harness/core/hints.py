"""What speaks for a class and may be wrong: descriptions of the classes, and columns of labels that nobody checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .labels import Labels

DESCRIPTIONS, NAMES = "the descriptions", "the class names"


@dataclass(frozen=True, eq=False)
class Hints:
    """``descriptions`` has texts for each class, or nothing. Unless some ``are_given``, they are its name alone.

    ``names`` are what ``descriptions`` would be, were none given.
    """

    descriptions: tuple[tuple[str, ...], ...] = ()
    are_given: bool = False
    columns: Mapping[str, Labels] = field(default_factory=dict)
    names: tuple[tuple[str, ...], ...] = ()

    @property
    def can_teach(self) -> bool:
        """Whether they are meant to make a model without labels."""
        return self.are_given or any(len(column.labelled) for column in self.columns.values())


NO_HINTS = Hints()
