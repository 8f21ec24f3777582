"""One draw of the blog's experiment at one number of labels."""

from ..io.dataset import Dataset
from ..search.grids import blend_grid
from ..search.search import Search
from ..selection.candidates import OBJECTIVE_LIMIT, PRINTED_OBJECTIVE_LIMIT, RuleOptions
from ..selection.class_share import find_share
from ..solvers.contract import Settings, points_of
from ..solvers.svmlin import MultiSwitch
from .post import authors_grid
from .splits import draw_split
from .trial_jobs import Row
from .truth import Trial

RULES = ("entropy", "entropy-average", "blend")
POINT_COLUMNS = ["W", "U", "R", "objective", "acc_L", "entropy", "margin", "acc_HO", "pos_HO"]


def post_trial(data: Dataset, l: int, seed: int) -> list[Row]:
    """A row for each rule, then one for each point, on the split that ``harness grid`` draws with this seed."""
    trial, solver = Trial.of(draw_split(data, l, seed)), MultiSwitch()
    problem, share = trial.problem, find_share(trial.problem, seed)
    grid = Search(problem, solver, points_of(authors_grid(share.labelled)), Settings(seed), observer=trial.truth)
    # The blend fits its grid again in every fold, so it keeps to its own, far smaller one.
    short = Search(problem, solver, points_of(blend_grid(solver, problem, share)), Settings(seed))
    picks = {rule: (short if rule == "blend" else grid).select(rule, RuleOptions(share=share)) for rule in RULES}

    table = grid.table
    references = {
        "u": len(problem.unlabelled),
        "baseline_HO": trial.evaluate(grid.supervised)["acc_HO"],
        "best_HO": table["acc_HO"].max(),
        "ceiling_HO": trial.ceiling(),
        "true_share_HO": trial.truth.holdout_share,
        "n_points": len(table),
        "passing": int((table["objective"] <= OBJECTIVE_LIMIT).sum()),
        "passing_printed": int((table["objective"] <= PRINTED_OBJECTIVE_LIMIT).sum()),
        "program": str(solver.program()),
    }
    rows = [
        {"rule": rule, "point": choice.point, **references, **trial.evaluate(model)}
        | ({} if choice.point is None else (short if rule == "blend" else grid).points[choice.point])
        for rule, (choice, model) in picks.items()
    ]
    classes = picks["entropy"][0].details["classes"]
    class_of = {point: number for number, members in enumerate(classes, 1) for point in members}
    points = table[POINT_COLUMNS].assign(point=table.index, entropy_class=table.index.map(class_of))
    return [*rows, *points.to_dict("records")]
