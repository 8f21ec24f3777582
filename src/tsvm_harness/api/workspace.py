"""A collection with its Pool, to be fitted and asked again as answers come in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..auto import choosing
from ..auto.fitting import select_model
from ..auto.pool import Pool
from ..core.errors import InputError
from ..core.labels import Labels
from ..core.matrices import Array
from ..core.notices import notice, option
from ..features.copies import fingerprints
from ..features.encoders.encoder import EncoderNames, named_encoders
from ..io.answers import Answers
from ..io.tables.labels import label_positions
from ..io.training import Training
from ..model.scores import winning_leads
from ..runtime.executors import Runtime
from ..runtime.threads import one_blas_thread
from ..selection.class_share import Shares, given_shares
from .answering import Answered, with_answers
from .fit_result import FitResult, fit_result
from .history import History
from .sheets import as_sheet

_MOST_ROUNDS_REFITTED = 6


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """``program`` names the engine."""

    program: str
    seed: int = 0
    encoder: EncoderNames = None
    share: Shares = None
    metric: str = "accuracy"


class Workspace:
    """It keeps no answers: each call takes them all. Calls must not overlap."""

    def __init__(self, data: Training, settings: FitSettings, runtime: Runtime) -> None:
        if settings.encoder and data.inputs.texts is None:
            raise InputError(f"{data.name}: {option('encoder')} needs a column of text, and none was taken")
        if not settings.encoder and data.inputs.numbers is None and not runtime.quiet:
            notice(f"a pretrained encoder often gains several points: try {option('encoder', 'minilm')}")
        self.data, self.settings, self.runtime = data, settings, runtime
        self.fingerprints, self.history = fingerprints(data.inputs), History()
        self._pool: Pool | None = None

    def answered(self, answers: Answers) -> Answered:
        return with_answers(self.data, self.fingerprints, answers)

    def pool(self, labels: Labels) -> Pool:
        """Made again only if a row that its sample left out has got a label."""
        if self._pool is None or np.any(self._pool.positions[labels.labelled] < 0):
            self._pool = Pool(
                self.data.inputs,
                keep=labels.labelled,
                seed=self.settings.seed,
                standardise=self.data.schema is not None,
                encoders=named_encoders(self.settings.encoder),
                runtime=self.runtime,
            )
        return self._pool

    def fit(self, answers: Answers, *, quick: bool = False) -> FitResult:
        """``quick`` tries only a few candidates. The estimate joins the history under the last round."""
        answered, settings = self.answered(answers), self.settings
        labels = answered.labels
        if len(labels.classes) < 2:
            held = f"only the class {labels.classes[0]}" if len(labels.classes) else "no label"
            raise InputError(f"{self.data.name} and its answers hold {held}, and a model needs two classes")
        given_shares(settings.share, labels.classes)  # a slip in it should not wait for the encoding
        pool = self.pool(labels)
        selection = select_model(
            pool,
            labels,
            chosen=answered.chosen,
            share=settings.share,
            metric=settings.metric,
            quick=quick,
            runtime=self.runtime,
        )
        self.history.record(answers.last_round, answered, selection, pool)
        origin = {"program": settings.program, "seed": settings.seed, "metric": settings.metric}
        return fit_result(replace(self.data, labels=labels), pool, selection, origin, answered, self.history)

    def recall_rounds(self, answers: Answers) -> None:
        """Fills the history with quick fits of the last few rounds before the present one."""
        self.pool(self.answered(answers).labels)
        runtime, self.runtime = self.runtime, replace(self.runtime, quiet=True)
        try:
            for number in sorted({0, *(answer.round for answer in answers.items)})[-_MOST_ROUNDS_REFITTED - 1 : -1]:
                if number not in self.history and len(self.answered(answers.up_to(number)).labels.classes) > 1:
                    self.fit(answers.up_to(number), quick=True)
        finally:
            self.runtime = runtime

    @one_blas_thread()
    def choose(self, answers: Answers, count: int, *, find: Any = None, passed: Collection[int] = ()) -> pd.DataFrame:
        """The sheet of the next round. ``passed`` holds the fingerprints of further rows not to offer."""
        all_labels = self.answered(answers).labels
        pool, done = self.pool(all_labels), len(answers.items) + len(passed)
        labels, own = pool.distinct_labels(all_labels), self.fingerprints[pool.rows]
        usable = (labels.codes < 0) & ~np.isin(own, list(passed))
        free = np.flatnonzero(usable & (pool.everything.features.lengths() > 0))
        if len(free) < count:
            notice(f"{self.data.name}: different unlabelled rows that are left to offer: only {len(free)}")
        at_random = choosing.random_places(done, min(count, len(free)))
        rows = np.zeros(len(at_random), int)
        rows[at_random] = np.random.default_rng([pool.seed, 7, done]).choice(free, at_random.sum(), replace=False)
        free, wanted = np.setdiff1d(free, rows[at_random]), int(np.sum(~at_random))

        probabilities = (
            choosing.rough_probabilities(pool, labels) if np.all(labels.counts) and len(labels.classes) > 1 else None
        )
        if find is not None:
            rows[~at_random] = choosing.most_like(pool, labels, free, wanted, class_position(find, labels.classes))
        else:
            doubts = probabilities if choosing.covers_enough(labels) else None
            rows[~at_random] = choosing.covering(pool, labels, free, wanted, doubts)
        guesses = _guesses(labels.classes, None if probabilities is None else probabilities[rows], at_random)
        return self.sheet(pool.rows[rows], at_random, answers.last_round + 1, guesses)

    def sheet(self, indices: Array, at_random: Array, round_number: int, guesses: pd.DataFrame) -> pd.DataFrame:
        data, texts = self.data, self.data.inputs.texts
        rows = pd.concat([pd.DataFrame({"row": data.row_numbers[indices], "index": indices}), guesses], axis=1)
        if data.identities is not None:
            rows["path"] = data.identities[indices]
        if data.schema is not None:
            rows["text"] = pd.Series([texts[index] if texts else "" for index in indices.tolist()], dtype=object)
        return as_sheet(rows, self.fingerprints[indices], at_random, round_number)


def class_position(name: Any, classes: Array) -> int:
    (position,) = label_positions([str(name)], classes)
    if position < 0:
        known: Sequence[str] = list(map(str, classes[:20])) or ["none"]
        raise InputError(
            f"{option('find', name)}: no row has that label yet; the classes so far are {', '.join(known)}"
        )
    return int(position)


def _guesses(classes: Array, probabilities: Array | None, hidden: Array) -> pd.DataFrame:
    """A guess beside a random row would sway its label, and so the estimate. ``score`` is the lead in probability."""
    if probabilities is None:
        return pd.DataFrame({"predicted": [None] * len(hidden), "score": np.nan, "probability": np.nan})
    lead, first = np.array([winning_leads(probabilities), probabilities.max(axis=1)], float).round(4)
    predicted = pd.Series(classes.take(probabilities.argmax(axis=1)), dtype=object).where(~hidden, None)
    return pd.DataFrame(
        {
            "predicted": predicted,
            "score": np.where(hidden, np.nan, lead),
            "probability": np.where(hidden, np.nan, first),
        }
    )
