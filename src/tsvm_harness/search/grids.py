"""Where a grid's values of R go."""

import numpy as np

from ..core.problem import Problem
from ..selection.class_share import ClassShare
from ..solvers.contract import Grid, Solver

_STEPS = np.arange(-1.5, 2.1, 0.5)  # the values of R, in standard deviations from the centre
_LEAST_DEVIATION = 0.01  # the step of R in the post's grid
_LOWEST_SHARE, _HIGHEST_SHARE = 0.03, 0.97  # keep R clear of 0 and 1, which no solver takes


def with_shares(grid: Grid, shares: list[float]) -> Grid:
    return grid | {"R": shares} if "R" in grid else grid


def blend_grid(solver: Solver, problem: Problem, share: ClassShare) -> Grid:
    """R spans the sampling error of L's share; or, where U's share differs, that of the estimate."""
    centre, deviation = share.value, max(share.deviation, _LEAST_DEVIATION)
    if not share.differs:
        centre = share.labelled
        deviation = np.sqrt(centre * (1 - centre) / len(problem.labelled))
    shares = np.clip(centre + _STEPS * deviation, min(_LOWEST_SHARE, centre), max(_HIGHEST_SHARE, centre))
    return with_shares(solver.short_grid(centre), list(dict.fromkeys(float(f"{value:.4g}") for value in shares)))
