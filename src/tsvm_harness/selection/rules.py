"""Rules by name."""

from ..errors import InputError
from ..support.checks import one_of
from . import entropy
from .candidates import Rule, RuleOptions

RULES = {
    "entropy": Rule(entropy.choose),
}


def rule_options(rule: str, fof_max: float | str | None) -> RuleOptions:
    """Checks a user's choice of rule and its options."""
    one_of("rule", rule, RULES)
    try:
        limit = None if fof_max is None or fof_max == "none" else float(fof_max)
    except ValueError:
        limit = -1
    if limit is not None and not limit > 0:
        raise InputError(f"--fof-max must be a number above 0, or none, not {fof_max}")
    return RuleOptions(limit)
