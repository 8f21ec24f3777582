"""The learner: its steps in order, and what they make."""

from dataclasses import dataclass, field, replace

from ..core.checks import one_of
from ..core.errors import InputError
from ..core.features import Features
from ..core.files import harness_version
from ..core.hints import NO_HINTS, Hints
from ..core.labels import Labels
from ..core.matrices import Array
from ..model.head import head_for
from ..model.model import Model
from ..runtime.engine import engine_name
from ..runtime.executors import Runtime
from ..runtime.threads import one_blas_thread
from ..selection.class_share import ClassShare, Shares, given_shares
from ..selection.figures import Figures, Rate
from . import statements
from .blend import Teacher, blend
from .calibrate import METRICS, Calibrator
from .compare import Comparison, compare
from .distil import Linear, distil_all
from .estimate import Estimate, estimate
from .folds import CrossValidation
from .hint_figures import UNTESTED_PART, SourceFigures, source_figures, tested_part
from .hints import sources_of
from .likeness import without_strangers
from .packing import calibrated_model, plain_model, with_familiarity, with_hint_tables
from .pool import MOST_SAMPLED, Pool
from .prior import ClassPrior
from .pseudo_labels import rows_to_tune_on, with_pseudo_labels
from .recipe import ENGINE, FROM_HINTS_ALONE, TUNED, WITHOUT_GRAPH, Recipe
from .search import search
from .shares import of_distinct_rows, reported_shares
from .start import silent_classes, starting_points

MAX_WEIGHTS = 2**28


@dataclass(frozen=True, eq=False)
class Fit:
    """A model with all that we can say of it. Without folds there is no estimate, and there are no shares.

    ``pool`` holds the rows that it learnt from, ``features`` are theirs in the model, and ``places`` in the input.
    ``shares`` are the classes' among the unlabelled rows. ``notes`` are limits of this fit, each worth a warning.
    """

    model: Model
    features: Features
    pool: Pool
    places: Array
    supervised: bool
    statement: str
    program: str
    notes: list[str]
    hints: list[SourceFigures]
    estimate: Estimate | None = None
    shares: list[ClassShare] = field(default_factory=list)

    @property
    def figures(self) -> Figures | None:
        return self.estimate.figures if self.estimate else None

    @property
    def accuracy(self) -> Rate | None:
        """Of several labels a row, the micro F1."""
        if self.figures is None:
            return None
        return self.figures.f1_rates[0] if self.figures.f1_rates else self.figures.accuracy

    @property
    def baseline_accuracy(self) -> Rate | None:
        return self.estimate.baseline_accuracy if self.estimate else None


@one_blas_thread()
def fit_model(
    pool: Pool,
    all_labels: Labels,
    *,
    hints: Hints = NO_HINTS,
    share: Shares = None,
    metric: str = "accuracy",
    tune_on: str | None = None,
    recipe: Recipe | None = None,
    runtime: Runtime | None = None,
) -> Fit:
    """The best model that we can make of a pool. ``all_labels`` and ``hints`` are those of all rows of its input.

    ``tune_on`` names a device on which the encoders are also tuned.
    """
    given, metric = given_shares(share, all_labels.classes), one_of("metric", metric, METRICS)
    pool, runtime = without_strangers(pool.with_labelled(all_labels), all_labels), runtime or pool.runtime
    labels = pool.distinct_labels(all_labels)
    _refuse_too_many_weights(pool, labels)
    recipe = recipe_for(pool, labels, hints, recipe or pool.recipe)
    sources = sources_of(pool, hints, head_for(labels), recipe)
    validation = CrossValidation.of(pool.blocks[0], labels, hints.can_teach)

    # Each of these steps is taken once with all labels, and once for each fold.
    shares = None if given is None else of_distinct_rows(given, pool, all_labels)
    visible, priors = starting_points(pool, validation, sources, shares, recipe, runtime)
    pools = [pool] * len(priors)
    candidates = search(pools, sources, visible, priors, recipe, runtime)
    teachers = blend(candidates, validation, recipe)
    students = distil_all(pools, validation, teachers, priors, recipe, runtime)
    if tune_on and validation.folds:
        guessed = with_pseudo_labels(candidates, validation, recipe)
        tuned = pool.tuned(rows_to_tune_on(labels, recipe), guessed, recipe.tuning, tune_on)
        candidates |= search(tuned, sources, visible, priors, recipe.on_view(TUNED), runtime)
        students += distil_all(tuned, validation, blend(candidates, validation, recipe), priors, recipe, runtime)

    fit = Fit(
        plain_model(students[0][0], pool, all_labels),
        pool.everything.features,
        pool,
        pool.places(all_labels, labels),
        supervised=not len(labels.unlabelled),
        statement=statements.of_student(teachers[0], validation, pool),
        program=_program(runtime, teachers[0]),
        notes=statements.limits(pool, validation, metric, bool(tune_on), hints.can_teach)
        + statements.of_classes(labels, silent_classes(labels, sources)),
        hints=[source_figures(each, labels, priors[0]) for each in sources],
    )
    if not validation.folds:
        return _with_untested_probabilities(fit, students[0][0], priors[0]) if hints.can_teach else fit

    calibrator = Calibrator(validation, priors[0], metric, recipe)
    comparison = compare(students, pool, calibrator)
    model, familiarity = with_familiarity(calibrated_model(comparison.best, pool, all_labels), comparison.best.linear)
    part, with_hints = tested_part(sources, priors, comparison.best, calibrator)
    found = estimate(comparison, calibrator, familiarity, with_hints)
    return replace(
        _as_compared(fit, comparison, runtime),
        model=with_hint_tables(model, priors[0], part),
        estimate=found,
        shares=reported_shares(given, found.shares, comparison.best.probabilities, pool, all_labels),
    )


def recipe_for(pool: Pool, labels: Labels, hints: Hints, usual: Recipe) -> Recipe:
    if not len(labels.labelled):
        recipe = replace(usual, candidates=FROM_HINTS_ALONE)
        return recipe if pool.encoders or hints.columns else replace(recipe, **usual.from_words_alone)
    if len(labels.labelled) > MOST_SAMPLED and not labels.multi:
        return WITHOUT_GRAPH
    return replace(usual, **usual.with_encoder) if pool.encoders else usual


def _refuse_too_many_weights(pool: Pool, labels: Labels) -> None:
    if (classes := len(labels.classes)) * (width := pool.everything.features.shape[1]) > MAX_WEIGHTS:
        raise InputError(f"{classes:,} classes × {width:,} features is above the limit of {MAX_WEIGHTS:,} weights")


def _with_untested_probabilities(fit: Fit, student: Linear, prior: ClassPrior) -> Fit:
    model = with_familiarity(replace(fit.model, calibration=1.0), student)[0]
    return replace(fit, model=with_hint_tables(model, prior, UNTESTED_PART))


def _as_compared(fit: Fit, comparison: Comparison, runtime: Runtime) -> Fit:
    """With the features of the model that won, and the words that say so."""
    best, pick = comparison.best.linear, comparison.picks[0]
    if comparison.best is comparison.models[-1]:
        statement = statements.of_baseline(comparison.finds_no_gap, fit.pool)
        fit = replace(fit, supervised=True, statement=statement, program=_program(runtime))
    if comparison.is_tuned.any():
        fit = replace(fit, statement=f"{fit.statement} {statements.of_tuning(comparison.is_tuned[pick])}")
    notes = fit.notes + statements.of_predictions(head_for(comparison.labels).decisions(best.scores()))
    return replace(fit, features=best.block.features, notes=notes)


def _program(runtime: Runtime, teacher: Teacher | None = None) -> str:
    in_engine = teacher and any(each.method == ENGINE for each in teacher.parts)
    return runtime.executor.ask(engine_name) if in_engine else f"tsvm-harness {harness_version()}"
