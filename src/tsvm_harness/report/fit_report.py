"""What ``harness fit`` found, alike for the terminal and for HTML."""

from typing import Any

from ..core.display import Section
from ..core.files import PathLike
from .html import write_page
from .wording import Rows, percent


def fit_facts(summary: dict[str, Any]) -> Rows:
    sizes = f"{summary['rows']:,} rows, {summary['labelled']:,} labelled, {summary['unlabelled']:,} unlabelled"
    shares = [(f"Share of {name}", share["statement"]) for name, share in summary["shares"].items()]
    return [
        ("Data", f"{summary['data']}: {sizes}"),
        *summary["columns"].items(),
        *([("Encoders", ", ".join(summary["encoders"]))] if summary["encoders"] else []),
        *shares[:12],
        ("Chosen", summary["statement"]),
    ]


def fit_accuracies(summary: dict[str, Any]) -> Rows:
    """Empty where there is no estimate."""
    estimates = {"this model": summary["accuracy"], "supervised baseline": summary["baseline_accuracy"]}
    return [
        (name, percent(each["value"]), f"{percent(each['low'])} to {percent(each['high'])}")
        for name, each in estimates.items()
        if each
    ]


def class_rows(summary: dict[str, Any]) -> Rows:
    header = ("Class", "Labelled", "Strongest " + ("words" if "Text" in summary["columns"] else "features"))
    return [
        header,
        *((name, f"{count:,}", ", ".join(summary["strongest"][name])) for name, count in summary["classes"].items()),
    ]


def fit_sections(summary: dict[str, Any]) -> list[Section | str]:
    accuracies = fit_accuracies(summary)
    return [
        Section(fit_facts(summary), left=2, header=False),
        Section([("Estimated accuracy", "", "90 % interval"), *accuracies] if accuracies else []),
        Section(class_rows(summary), left=3),
        Section([(name.title(), summary[name]) for name in ("model", "report") if summary[name]], left=2, header=False),
    ]


def write_fit_report(path: PathLike, summary: dict[str, Any]) -> None:
    write_page(
        path,
        "fit.html",
        title=f"A model of {summary['data']}",
        facts=fit_facts(summary),
        accuracies=[(f"{name}; 90 % interval {interval}", value) for name, value, interval in fit_accuracies(summary)],
        notes=summary["notes"],
        tables={"Classes": class_rows(summary)},
    )
