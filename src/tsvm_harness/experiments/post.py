"""The settings and figures of Charles Martin's post. The figures are for real-sim."""

from ..solvers.contract import Grid, powers_of_ten, shares_around

BASELINES = {90: 0.85, 180: 0.875, 361: 0.90, 1446: 0.93, 2892: 0.94}  # hold-out accuracy by l
CEILING = 0.97
TOLERANCE = 0.015  # the post allows a point for the draw, and rounds by up to half a point
FILTER_L, FILTER_LEAVES = 180, 143
FEW_LABELS, MANY_LABELS, SLIGHT_GAIN = 90, 1446, 0.005
ENTROPY_CLASSES = (3, 4)


def authors_grid(share: float) -> Grid:
    """The 1,430 points of the author's script, which reaches further than the grid printed in the post."""
    return {"W": powers_of_ten(-4, 5), "U": powers_of_ten(-5, 5), "R": shares_around(share, 6, 0.01)}
