"""Rules by name."""

from ..core.checks import one_of
from ..core.errors import InputError
from ..core.notices import option
from . import blend, cross_validation, entropy, entropy_average
from .candidates import Rule, RuleOptions
from .metrics import metric_name

RULES = {
    "entropy": Rule(entropy.choose, limits_objective=True),
    "entropy-average": Rule(entropy_average.choose, limits_objective=True),
    "cv": Rule(cross_validation.choose, "realssl"),
    "loo": Rule(cross_validation.choose, "loo"),
    "blend": Rule(blend.choose, "transductive"),
}


def rule_options(rule: str, fof_max: float | str | None, metric: str = "accuracy") -> RuleOptions:
    """Checks a user's choice of rule and its options."""
    one_of("rule", rule, RULES)
    if fof_max == "auto":
        return RuleOptions("auto", metric_name(metric))
    try:
        limit = None if fof_max is None or fof_max == "none" else float(fof_max)
    except ValueError:
        limit = -1
    if limit is not None and not limit > 0:
        raise InputError(f"{option('fof_max')} takes a number above 0, auto or none, not {fof_max}")
    return RuleOptions(limit, metric_name(metric))
