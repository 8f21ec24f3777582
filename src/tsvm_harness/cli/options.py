"""Flags that several commands share, and the parsing of their lists."""

from typing import Annotated

from typer import Option

from ..core.errors import InputError
from .output import quieten_dask

Data = Annotated[
    str | None,
    Option(
        "--data",
        metavar="NAME|FILE",
        help="real-sim (the default), synthetic, a labelled table, or an SVMlight-format or SvmLin examples file.",
    ),
]
Labels = Annotated[str | None, Option("--labels", metavar="FILE", help="The labels of a SvmLin examples file.")]
Unlabeled = Annotated[str, Option("--unlabeled", metavar="X|auto|none", help="The label that marks unlabelled rows.")]
Positive = Annotated[str | None, Option("--positive", metavar="CLASS", help="Set this class against all the others.")]
Text = Annotated[list[str] | None, Option("--text", metavar="COL", help="A table's column of text. Repeatable.")]
Label = Annotated[str | None, Option("--label", metavar="COL", help="A table's column of labels.")]
Encoders = Annotated[
    list[str] | None,
    Option(metavar="NAME|DIR", help="A pretrained encoder: minilm, multilingual, a hub name or a folder. Repeatable."),
]
Kernel = Annotated[str, Option("--kernel", metavar="linear|rbf", help="rbf maps the rows first, for any solver.")]
Gamma = Annotated[float | None, Option("--gamma", help="The RBF kernel's gamma.  [default: from the rows' distances]")]
LabelCounts = Annotated[str, Option("--l", metavar="a,b", help="Numbers of labels to keep.")]
Stratify = Annotated[
    bool, Option("--stratify/--no-stratify", help="Draw labels with the data's class share, or at random.")
]
FofMax = Annotated[
    str,
    Option(
        "--fof-max",
        metavar="X|auto|none",
        help="The entropy rules' limit on the final objective. auto is 0.1, or with a kernel the least at U ≥ 1.",
    ),
]
Select = Annotated[str, Option("--select", metavar="RULE", help="entropy, entropy-average, cv, loo or blend.")]
Metric = Annotated[str, Option("--metric", metavar="accuracy|maxf1|auroc", help="What cv and loo maximise.")]
Seed = Annotated[int, Option("--seed", help="One seed gives one result, for any number of jobs.")]
Jobs = Annotated[int | None, Option("--jobs", help="Parallel jobs.  [default: all cores]")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", callback=quieten_dask, help="Run on this Dask cluster.")
]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on stdout.")]

POSTS_LABEL_COUNTS = "90,180,361,1446,2892"


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def whole_numbers(flag: str, text: str) -> list[int]:
    try:
        return [int(word) for word in words(text)]
    except ValueError:
        raise InputError(f"{flag} takes whole numbers separated by commas, not {text!r}") from None


def parameter_values(assignments: list[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--param takes NAME=a,b, not {assignment!r}")
        values.setdefault(name.strip(), []).extend(words(text))
    return values
