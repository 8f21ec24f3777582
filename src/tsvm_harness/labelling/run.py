"""A collection with its Pool, to be fitted and asked again as answers come in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..auto.fit import Fit, fit_model, recipe_for
from ..auto.hints import sources_of
from ..auto.pool import Pool
from ..auto.recipe import QUICK, usual_recipe
from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.notices import notice, option
from ..features.encoders.encoder import EncoderNames, named_encoders
from ..features.encoders.exporting import with_graph
from ..features.encoders.tuning import check_device
from ..io.classes import Classes
from ..io.reading import Reading, Source
from ..io.tables.columns import wanted_names
from ..io.tables.labels import label_positions
from ..io.tables.tags import joined, refuse_reserved
from ..io.training import Training, read_training
from ..model.head import head_for
from ..runtime.executors import Runtime
from ..runtime.threads import one_blas_thread
from ..selection.class_share import Shares, given_shares
from ..selection.tag_figures import least_sure
from .answers import Answers, AnswerSources, as_sources, read_answers
from .choosing import choose_rows
from .columns import with_columns
from .hinting import classes_in, hints_for, refuse_other_labels, with_page_classes
from .history import History
from .joining import Answered, with_answers, with_classes
from .offers import leads_of, offer_of, rough_probabilities
from .ranking import relevance
from .screening import Screening
from .sheets import as_sheet, with_sought
from .standing import renamed

_MOST_ROUNDS_REFITTED = 6


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    seed: int = 0
    encoder: EncoderNames = None
    prompt: str | None = None
    share: Shares = None
    metric: str = "accuracy"
    tune_on: str | None = None  # a device
    classes: Classes = field(default_factory=dict)
    has_open_classes: bool = False  # whether labels may name further ones
    find: Any = None  # the class of a screening
    recall: float | None = None  # its target


@dataclass(frozen=True, eq=False)
class Refit:
    """A fit, with the ``answers`` that it saw and the labels that they gave."""

    answers: Answers
    answered: Answered
    quick: bool
    fit: Fit


class LabellingRun:
    """It keeps no answers: each call takes them all. Calls must not overlap."""

    def __init__(self, data: Training, settings: FitSettings, runtime: Runtime) -> None:
        _check(settings, data)
        if not settings.encoder and data.inputs.texts and data.inputs.numbers is None and not runtime.quiet:
            notice(f"a pretrained encoder often gains several points: try {option('encoder', 'minilm')}")
        self.data, self.settings, self.runtime, self.history = data, settings, runtime, History()
        encoders = named_encoders(settings.encoder, settings.prompt)
        self._pool = Pool.of(
            data.inputs,
            seed=settings.seed,
            standardise=data.schema is not None,
            encoders=list(map(with_graph, encoders)) if settings.tune_on else encoders,
            recipe=usual_recipe(multi=data.labels.multi, is_described=any(settings.classes.values())),
            runtime=runtime,
        )
        self.fingerprints = self._pool.fingerprints
        self.last: Refit | None = None

    def answered(self, answers: Answers) -> Answered:
        """The labels, with all classes that are named, and the hints."""
        data, settings = self.data, self.settings
        classes = with_page_classes(settings.classes, answers)
        answered = with_answers(data, self.fingerprints, answers, classes)
        columns = data.hints | {
            name: [cells.get(mark, "") for mark in self.fingerprints.tolist()] for name, cells in answers.hints.items()
        }
        if settings.classes and not settings.has_open_classes and settings.find is None:
            refuse_other_labels(answered.labels, classes, data.row_numbers.tolist(), data.name)
        lacks_classes = columns and not classes and len(answered.labels.classes) < 2
        labels = with_classes(
            answered.labels, classes_in(columns, data.name, multi=data.labels.multi) if lacks_classes else classes
        )
        hints, notes = hints_for(labels, classes, columns, of_texts=data.inputs.texts is not None)
        return replace(answered, labels=labels, hints=hints, hint_notes=notes)

    def _pool_with(self, labels: Labels) -> Pool:
        self._pool = self._pool.with_labelled(labels)
        return self._pool

    def refit(self, answers: Answers, *, quick: bool = False) -> Refit:
        """``quick`` tries only a few candidates. The last fit serves again, if it had these answers and will do."""
        if self.last and self.last.answers == answers and (quick or not self.last.quick):
            return self.last
        answered = self.answered(answers)
        if not answered.can_teach:
            classes = answered.labels.classes[answered.labels.counts > 0]
            held = f"only the class {classes[0]}" if len(classes) else "no label"
            advice = ", each with labels, hints or a description in words" * bool(
                self.settings.classes or answered.hints.columns
            )
            raise InputError(f"{self.data.name} and its answers hold {held}, and a model needs two classes{advice}")
        given_shares(self.settings.share, answered.labels.classes)  # a slip in it should not wait for the encoding
        self.screening(answers)  # nor should one in the class to find
        self._pool_with(answered.labels)
        if self.last is None and self.settings.find is None:
            self._recall_rounds(answers)
        fit = self._fit(answers.last_round, answered, quick, self.runtime)
        self.last = Refit(answers, answered, quick, fit)
        return self.last

    def _recall_rounds(self, answers: Answers) -> None:
        """Fills the history with quick fits of the last few rounds before the present one."""
        for number in sorted({0, *(answer.round for answer in answers.items)})[-_MOST_ROUNDS_REFITTED - 1 : -1]:
            if (answered := self.answered(answers.up_to(number))).can_teach:
                self._fit(number, answered, True, replace(self.runtime, quiet=True))

    def _fit(self, round_number: int, answered: Answered, quick: bool, runtime: Runtime) -> Fit:
        labels, settings = answered.labels, self.settings
        recipe = QUICK if quick and not labels.multi else self._pool.recipe
        fit = fit_model(
            self._pool,
            labels,
            hints=answered.hints,
            share=settings.share,
            metric=settings.metric,
            tune_on=None if quick else settings.tune_on,
            recipe=recipe,
            runtime=runtime,
        )
        self.history.record(round_number, labels, fit)
        return fit

    def sought(self, answers: Answers) -> str | None:
        """The class of the screening, by its present name."""
        return None if self.settings.find is None else renamed(str(self.settings.find), answers.renames)

    def screening(self, answers: Answers) -> dict[str, Any] | None:
        """Its summary, if a class is sought."""
        if self.settings.recall is None:
            return None
        labels, own = self.answered(answers).labels, self.data.labels.labelled
        sought = class_position(self.sought(answers), labels.classes)
        return Screening.of(labels, sought, self.settings.recall, self.fingerprints, own, answers).summary()

    @one_blas_thread()
    def choose(
        self, answers: Answers, count: int, *, find: Any = None, passed: Collection[int] | None = None
    ) -> pd.DataFrame:
        """The sheet of the next round. The page has ``passed`` further rows, by fingerprint, and takes what is left."""
        answered, is_screening = self.answered(answers), find is None and self.settings.find is not None
        find = self.sought(answers) if is_screening else find
        sought = None if find is None else class_position(find, answered.labels.classes)
        pool = self._whole_pool if is_screening else self._pool_with(answered.labels)
        labels = pool.distinct_labels(answered.labels)
        usable = ~np.isin(self.fingerprints[pool.rows], list(passed or ())) & (pool.everything.features.lengths() > 0)
        if len(free := labels.unlabelled[usable[labels.unlabelled]]) < count and passed is None:
            notice(f"{self.data.name}: different unlabelled rows that are left to offer: only {len(free)}")
        if is_screening and sought is not None:
            scores = relevance(pool, labels, sought, answered.hints)
            picks, probabilities = np.argsort(-scores[free], kind="stable")[:count], None
            at_random = np.zeros(len(picks), bool)
        else:
            recipe = recipe_for(pool, labels, answered.hints, pool.recipe if labels.multi else QUICK)
            sources = sources_of(pool, answered.hints, head_for(labels), recipe) if answered.can_teach else []
            probabilities = rough_probabilities(pool, labels, sources, recipe) if answered.can_teach else None
            offer = offer_of(pool, labels, sources, free, probabilities, sought)
            picks, at_random = choose_rows(offer, count, len(answers.items) + len(passed or ()), pool.seed, pool.recipe)
        guesses = _guesses(labels, None if probabilities is None else probabilities[free[picks]], at_random)
        return with_sought(self._sheet(pool.rows[free[picks]], at_random, answers.last_round + 1, guesses), find)

    @cached_property
    def _whole_pool(self) -> Pool:
        """A screening may pass over no row."""
        return self._pool.whole()

    def _sheet(self, indices: Array, at_random: Array, round_number: int, guesses: pd.DataFrame) -> pd.DataFrame:
        data, texts = self.data, self.data.inputs.texts
        rows = pd.concat([pd.DataFrame({"row": data.row_numbers[indices], "index": indices}), guesses], axis=1)
        if data.identities is not None:
            rows["path"] = data.identities[indices]
        if data.schema is not None:
            rows["text"] = pd.Series([texts[index] if texts else "" for index in indices.tolist()], dtype=object)
        return as_sheet(rows, self.fingerprints[indices], at_random, round_number)


def open_run(
    file: Source,
    reading: Reading,
    answers: AnswerSources,
    settings: FitSettings,
    runtime: Runtime,
    *,
    needs_labels: bool = False,
) -> tuple[LabellingRun, Answers]:
    given = read_answers(answers, wanted_names(reading.hints))
    may_lack_labels = bool(not needs_labels or as_sources(answers) or settings.classes or reading.hints)
    return LabellingRun(read_data(file, reading, given, settings, may_lack_labels), settings, runtime), given


def read_data(
    file: Source, reading: Reading, answers: Answers, settings: FitSettings, may_lack_labels: bool
) -> Training:
    """A column of hints is taken from the sheets of answers if they have it, and otherwise from the file."""
    reading = replace(reading, hints=[name for name in wanted_names(reading.hints) if name not in answers.hints])
    remembered = with_columns(reading, answers.columns)
    try:
        return read_training(file, remembered, partial_labels=may_lack_labels, classes=settings.classes)
    except InputError as error:
        if remembered == reading or "columns match" not in str(error):
            raise
        raise InputError(f"{error} (the answers file remembers that column from the labelling page)") from None


def class_position(name: Any, classes: Array) -> int:
    (position,) = label_positions([str(name)], classes)
    if position < 0:
        known: Sequence[str] = list(map(str, classes[:20])) or ["none"]
        raise InputError(
            f"{option('find', name)}: no row has that label yet, and {option('classes')} does not name it; "
            f"the classes so far are {', '.join(known)}"
        )
    return int(position)


def _guesses(labels: Labels, probabilities: Array | None, hidden: Array) -> pd.DataFrame:
    """A guess beside a random row would sway its label, and so the estimate. ``score`` is the lead in probability."""
    if probabilities is None:
        return pd.DataFrame({"predicted": [None] * len(hidden), "score": np.nan, "probability": np.nan})
    if labels.multi:
        names, sure = joined(labels.classes, probabilities > 1 / 2), least_sure(probabilities > 1 / 2, probabilities)
    else:
        names, sure = labels.classes.take(probabilities.argmax(axis=1)).tolist(), probabilities.max(axis=1)
    lead, first = np.array([leads_of(probabilities, labels), sure], float).round(4)
    predicted = pd.Series(names, dtype=object).where(~hidden, None)
    return pd.DataFrame(
        {
            "predicted": predicted,
            "score": np.where(hidden, np.nan, lead),
            "probability": np.where(hidden, np.nan, first),
        }
    )


def _check(settings: FitSettings, data: Training) -> None:
    if settings.encoder and data.inputs.texts is None:
        raise InputError(f"{data.name}: {option('encoder')} needs a column of text, and none was taken")
    if settings.prompt is not None and not settings.encoder:
        raise InputError(f"{option('prompt')} is for an encoder; name one with {option('encoder')}")
    if any(settings.classes.values()) and data.inputs.texts is None:
        raise InputError(f"{data.name}: descriptions of classes need a column of text, and none was taken")
    if data.labels.multi:
        refuse_reserved(settings.classes)
        if settings.share is not None or settings.metric == "balanced":
            raise InputError(f"{option('share')} and {option('metric', 'balanced')} are for one class a row")
    if settings.tune_on:
        if not settings.encoder:
            raise InputError(f"{option('tune', True)} is for an encoder; name one with {option('encoder')}")
        check_device(settings.tune_on)
