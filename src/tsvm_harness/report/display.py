"""The parts of a result's display, for the reports."""

from ..core.display import Section, Summarised, as_text

__all__ = ["Section", "Summarised", "as_text"]
