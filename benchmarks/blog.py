"""The blog's rule on the author's grid: python blog.py"""

from measuring import SHARED, run_parts, verdict

import tsvm_harness as th
from tsvm_harness.experiments import post


def objective_filter(_):
    """rcv1-ccat with 180 labels, at the default seed."""
    split = th.make_split(SHARED / "data/rcv1-ccat.svm.xz", l=post.FILTER_L)
    grid = post.authors_grid((split.data.signs[split.labelled] > 0).mean())
    summary = th.grid_search("svmlin", split=split, param=grid, quiet=True).summary
    for pick in summary["limits"]:
        print(f"limit {pick['fof_max']}: {pick['passing']} of {summary['n_points']} pass; {100 * pick['acc_HO']:.1f} %")
    print(f"baseline {100 * summary['baseline_HO']:.1f} %, best point {100 * summary['best_HO']:.1f} %")
    verdict("points left, off the post's 143 by", abs(summary["limits"][0]["passing"] - post.FILTER_LEAVES), at_most=0)
    verdict(
        "gain over the baseline, points", 100 * (summary["selected"]["acc_HO"] - summary["baseline_HO"]), at_least=2
    )


if __name__ == "__main__":
    run_parts(objective_filter)
