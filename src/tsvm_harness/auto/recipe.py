"""Every tuned number of the learner, and its candidates. ``benchmarks/ablate.py`` measures what each part is worth."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..core.labels import MAX_CLASSES
from ..features.encoders.tuning import TuningSettings

PLAIN, SMOOTHED, OPENINGS = "all features", "smoothed features", "the openings"  # the views
MAIN_TOPICS, CATEGORIES, INNER, TUNED = "main topics", "categories", "an inner layer", "the tuned layers"
TSVM, ENGINE, LOGISTIC, BAYES = "TSVM", "the engine's TSVMs", "logistic regression", "naive Bayes"  # the methods
FULLEST, NUMBERS = "the fullest view", "smoothed numbers"
DESCRIBED, SELF_TRAINING = "descriptions", "self-training from hints"

_TUNING = TuningSettings(
    frozen=0.5, steps=15, rate=1e-3, tokens_a_text=64, tokens_a_step=3000, rows_a_step=130, fold_part=0.6
)
# An encoder's guesses are surer than those of words, and a few labels often understate its signal.
_WITH_ENCODER = {
    "score_spread": 3.4,
    "blend_prior": 1.5,
    "background": 0.13,
    "clustered_classes": 30,
    "sharpening": 1.4,
    "leaning_labels": 50,
    "description_sides": 0.5,
    "description_smoothing": 0.35,
}
MANY_CLASSES = range(31, MAX_CLASSES + 1)
_TSVM_CLASSES = range(2, 51)  # with more, least squares confuses them


@dataclass(frozen=True)
class Candidate:
    """A method on a view, for some numbers of classes. ``weight`` is its prior weight in the blend.

    Naive Bayes goes on from the candidate before it on the same view, if there is one.
    """

    method: str
    view: str
    weight: float
    classes: range = range(1, MAX_CLASSES + 1)


FROM_HINTS_ALONE = (Candidate(SELF_TRAINING, PLAIN, 1),)
_FROM_WORDS_ALONE = {"candidates": (*FROM_HINTS_ALONE, Candidate(BAYES, PLAIN, 1)), "description_topics_part": 0.7}


@dataclass(frozen=True)
class Student:
    """``cost`` is the C of its logistic regression. Of a labelled row's target, the part ``trust`` is its label."""

    cost: float
    trust: float


@dataclass(frozen=True, kw_only=True)
class Recipe:
    candidates: tuple[Candidate, ...] = (
        Candidate(TSVM, PLAIN, 5, _TSVM_CLASSES),
        Candidate(BAYES, PLAIN, 2),
        Candidate(LOGISTIC, SMOOTHED, 4, MANY_CLASSES),
        Candidate(LOGISTIC, NUMBERS, 4, range(3, MANY_CLASSES.start)),  # in a few columns, least squares masks classes
        Candidate(ENGINE, MAIN_TOPICS, 12, range(2, 3)),
        Candidate(TSVM, OPENINGS, 3, _TSVM_CLASSES),
        Candidate(TSVM, CATEGORIES, 3, _TSVM_CLASSES),
        Candidate(LOGISTIC, CATEGORIES, 3, MANY_CLASSES),
        Candidate(TSVM, INNER, 9, _TSVM_CLASSES),
        Candidate(DESCRIBED, PLAIN, 3),
        Candidate(TSVM, TUNED, 20, _TSVM_CLASSES),
        Candidate(BAYES, TUNED, 3, _TSVM_CLASSES),  # or the tuned layers would crowd the rare words out
        Candidate(LOGISTIC, TUNED, 2, MANY_CLASSES),
    )

    has_graph: bool = True

    # Features and views. A length is a part of a row's own.
    gram_words: int = 60  # a text's first words, which also give their character n-grams unless there is an encoder
    short_text: float = 200  # in characters. Where most texts are longer, n-grams double the work for little
    grams_beside_encoder: bool = False
    openings_length: float = 0.3  # beside the words, in the model
    openings_view: tuple[float, float] = (0.6, 0.3)  # their length in their view, without vectors and with them
    categories_length: float = 0.5  # beside the words, in the model and in their view
    inner_length: float = 0.6  # beside the last layer, in the model
    inner_view: float = 0.72  # its length in its view
    opening_tokens_length: float = 0.5  # likewise
    opening_tokens_view: float = 0.6
    opening_components: int = 100
    tuned_length: float = 0.75
    tuned_view: float = 0.5
    layer_components: int = 200  # of an inner layer and of the tuned ones, in their views
    topics: int = 150  # LSA components
    topics_length: tuple[float, float] = (0.75, 0.6)  # likewise
    remainder: tuple[float, float] = (0.6, 0.3)  # likewise, the weight of what the topics leave out of the words
    topics_length_for_many: float = 0.4  # with many classes and an encoder, in the smoothed view
    smoothed_topics: int = 60
    topics_a_class: int = 3  # at the least, where they are smoothed
    main_topics: int = 15
    main_topics_length: float = 1.2
    description_topics: int = 30
    narrow_table: int = 100  # the most columns for the view of numbers; more are likely an encoder's vectors
    neighbours: int = 10
    topic_smoothing: float = 0.85  # the part of a row's topics that comes from its neighbours
    smoothing: float = 0.7  # the same for all features
    smoothing_steps: int = 8

    # Tuning an encoder
    tuning: TuningSettings = _TUNING
    tuning_rows: tuple[int, int] = (600, 2000)  # the least, made up with unlabelled rows, and the most
    surest: float = 0.7  # the part of a class's guesses among those that serve as labels
    tuning_lead: float = -2  # that a tuned student needs, in summed log loss: a few labels cannot show a small gain

    # The class prior
    share_penalty: float = 0.5  # of the ridge model whose scores show the shares
    share_sharpness: float = 1.5
    confusion_shrinkage: float = 5  # in labels a class
    concentrations: tuple[float, float] = (0.5, 100)  # the least and the greatest, in labels a class
    not_random: tuple[float, float] = (0.02, 0.5)  # the chance of that, for unequal counts and for equal ones
    least_alike: float = 0.35  # the part of the unlabelled rows that has to resemble the labelled ones

    # The shares that the blend's scores show
    has_mixture: bool = True
    mixture_sharpness: float = 2
    clustered_classes: int = MAX_CLASSES  # the most; the shares of more come from their probabilities
    background: float = 0.2  # the part of the rows that belongs to no cluster at first
    sharpening: float = 1  # a factor on the scores, as they are balanced to these shares
    tag_mixture_steps: int = 3
    tag_mixture_labels: float = 100  # with so many rows of a class, their count weighs as much as the mixture

    # Candidates
    score_spread: float = 2  # in log-odds, for scores that have no scale of their own
    tsvm_penalty: float = 0.12
    tsvm_weights: tuple[float, ...] = (0.3, 1.5, 4)  # of all rows together, against the labelled ones
    tsvm_rounds: int = 2  # at each weight
    engine_penalty: float = 0.3  # W times the number of labels
    engine_weight: float = 3  # U
    engine_shares: float = 1.75  # how far R reaches to either side, in standard errors of the labelled share
    logistic_cost: float = 100
    logistic_steps: int = 25
    bayes_smoothing: float = 0.5
    bayes_own_pull: float = 1.3
    bayes_spread: float = 4
    bayes_steps: int = 3

    # Hints
    description_sides: float = 0.3  # the weight of the words and of an inner layer, beside the last layer
    description_doubt: tuple[float, float] = (0.5, 0.1)  # the chance that they mean nothing: names, and given ones
    description_topics_part: float = 0  # of a match; through the topics, it reaches rows that lack its words
    description_smoothing: float = 0.7
    description_length: float = 0.6  # of their scores, in the fullest view
    description_part: float = 0.6  # of their log-odds, that is added to a candidate's guesses at first
    description_labels: float = 20  # a class; with so many, that part is halved
    seeds: int = 3  # rows that stand in for the labels of a class that has only hints
    hint_penalty: float = 10  # this and the rest are of the self-training
    hint_rounds: int = 4
    hint_sharpness: float = 1.5
    hint_smoothing: float = 0.4
    hint_mix: float = 0.25

    # Several labels a row
    tag_smoothing: float = 0.7  # in rows of a class: how far its share is drawn towards the mean of all
    tag_labels: float = 1  # with so many rows of a class, its scores count half

    # The blend and its students
    blend_prior: float = 3  # the hold of the prior weights, in log loss summed over the labelled rows
    students: tuple[Student, ...] = (Student(10, 1), Student(1, 0), Student(0.15, 0.5))
    labelled_for_choice: float = 0.1  # the part of the rows; with fewer labels, only the first student is taught
    student_steps: int = 12
    student_bayes: float = 1.5  # the size of naive Bayes in a student, over its part of the blend

    # Calibrating and comparing
    tempering: float = 0.75
    leaning_labels: float = 25  # with so many, probabilities are moved half of the way to the class shares
    leaning_power: float = 3  # of the part of the log loss that the scores leave: the weight of the labelled counts
    all_labels_gain: float = 1.04  # the model of all labels is right more often than a fold's, at the same scores
    clear_lead: float = 2  # in log loss summed over the labelled rows: odds of about 7 to 1
    shallow_valley: float = 0.6  # the density at the boundary, over that within a class, from which there is no gap
    overdispersion: float = 1.6  # folds share their training labels, so their errors are not independent

    # Choosing rows to label
    covering_labels: tuple[int, int] = (20, 2)  # in all and a class, before a model's doubts are worth following
    doubt_power: float = 4  # of a row's rank by doubt
    length_power: float = 0.3  # of its rank by its number of terms
    screening_cost: float = 1  # the C of the logistic regression that ranks rows for screening
    screening_negatives: int = 100  # unread rows that it takes for negatives

    # In place of the numbers so named, where there are labels and an encoder
    with_encoder: Mapping[str, Any] = field(default_factory=_WITH_ENCODER.copy)
    # Likewise, where the words of descriptions are all there is to go by. Few rows hold them
    from_words_alone: Mapping[str, Any] = field(default_factory=_FROM_WORDS_ALONE.copy)

    def on_view(self, view: str) -> "Recipe":
        return replace(self, candidates=tuple(each for each in self.candidates if each.view == view))


DEFAULT = Recipe()
QUICK = replace(
    DEFAULT,
    candidates=tuple(
        each for each in DEFAULT.candidates if each.method not in (BAYES, ENGINE) and each.view != OPENINGS
    ),
    students=DEFAULT.students[:1],
    student_steps=8,
)
# For so many labels that the search for neighbours would take too long.
WITHOUT_GRAPH = replace(
    DEFAULT, has_graph=False, candidates=(Candidate(LOGISTIC, PLAIN, 1), Candidate(BAYES, PLAIN, 1))
)
MULTI_LABEL = replace(
    DEFAULT,
    candidates=(
        Candidate(TSVM, FULLEST, 5),
        Candidate(DESCRIBED, PLAIN, 3),
        Candidate(SELF_TRAINING, PLAIN, 2),
        Candidate(TSVM, CATEGORIES, 3),
        Candidate(TSVM, TUNED, 3),
    ),
    inner_length=0.75,
    inner_view=0.6,
    with_encoder={},
    from_words_alone={},
    description_labels=3,
    description_smoothing=0.2,
    grams_beside_encoder=True,
    overdispersion=2.4,  # which of the rare classes have a label moves the estimate and the model apart
)


def usual_recipe(*, multi: bool, is_described: bool = False) -> Recipe:
    """A description has few words, and n-grams let it match their other forms, in texts of any length."""
    recipe = MULTI_LABEL if multi else DEFAULT
    return replace(recipe, short_text=math.inf) if is_described else recipe
