"""Rows to label by a saved model's doubts, from a stream of any length."""

from typing import Any

import numpy as np
import pandas as pd

from ..auto.choosing import random_places, representatives
from ..core.features import Features
from ..core.matrices import Array
from ..core.notices import notice, option, progress
from ..features.copies import fingerprints
from ..io.answers import Answers
from ..io.blocks import Block, Stream
from ..io.tables.labels import label_positions
from ..model.model import Model, features_for
from ..model.scores import leads, winning_leads
from .applying import verdicts
from .sheets import LONGEST_TEXT, as_sheet
from .workspace import class_position

_LARGEST_POOL = 4000  # the pool is the more doubtful half of the unlabelled rows, up to this
_RANDOM_RESERVE = 1000  # enough, even where some turn out to be copies of labelled rows


def choose_by_model(
    model: Model, stream: Stream, answers: Answers, *, count: int, find: Any, seed: int, quiet: bool
) -> pd.DataFrame:
    """Holds only the most wanted rows so far, and a random few."""
    if not stream.has_labels:
        notice(
            f"{stream.name}: found no label column, so every row counts as unlabelled; name one with {option('label')}"
        )
    wanted = None if find is None else class_position(find, model.classes)
    rows, features = pd.DataFrame(), Features.of(np.zeros((0, model.weights.shape[1])))
    labelled, done, usable = {answer.fingerprint for answer in answers.items}, 0, 0
    with progress("rows", None, quiet=quiet) as advance:
        for block in stream.blocks:
            own, marks = features_for(model, block.inputs), fingerprints(block.inputs)
            # A sparse model does not know the marker of its training file, so there only its classes count.
            known = block.labels != "" if stream.names else label_positions(block.labels, model.classes) >= 0
            labelled.update(marks[known].tolist())
            free = np.flatnonzero(~known & (own.lengths() > 0))
            scores = -winning_leads(model.scores_of(own)) if wanted is None else _lead_of(model, own, wanted)
            new = _described(block, stream, done).assign(fingerprint=marks, worth=scores, lot=_lots(marks, seed))
            features = Features.stacked([features, own[free]]) if done else own[free]
            rows = pd.concat([rows, new.iloc[free]], ignore_index=True)
            fresh = rows[
                ~rows["fingerprint"].duplicated()
                & np.array([mark not in labelled for mark in rows["fingerprint"].tolist()], bool)
            ]
            kept = fresh.nlargest(_LARGEST_POOL, "worth").index.union(fresh.nsmallest(_RANDOM_RESERVE, "lot").index)
            rows, features = rows.loc[kept].reset_index(drop=True), features[kept.to_numpy()]
            done, usable = done + len(own), usable + len(free)
            advance(len(own))
    if len(rows) < count:
        notice(f"{stream.name}: unlabelled rows that hold something the model knows: only {len(rows)}")
    if not done:
        rows = pd.DataFrame(dict.fromkeys(["row", "index", "fingerprint", "worth", "lot"], np.zeros(0, int)))

    at_random = random_places(len(answers.items), min(count, len(rows)))
    picks, others = np.zeros(len(at_random), int), int(np.sum(~at_random))
    picks[at_random] = rows.nsmallest(int(at_random.sum()), "lot").index
    ranked = rows.drop(picks[at_random]).nlargest(max(count, min(usable // 2, _LARGEST_POOL)), "worth").index.to_numpy()
    picks[~at_random] = ranked[_spread_out(features[ranked], others)] if wanted is None else ranked[:others]
    verdict, table = verdicts(model, features[picks]), rows.loc[picks].reset_index(drop=True)
    guesses = pd.DataFrame(
        {
            "predicted": model.classes.take(verdict.winners),
            "score": verdict.scores,
            "probability": verdict.probabilities,
        }
    )
    shown = table.drop(columns=["row", "index", "fingerprint", "worth", "lot"])
    return as_sheet(
        pd.concat([table[["row", "index"]], guesses, shown], axis=1),
        table["fingerprint"].to_numpy(),
        at_random,
        answers.last_round + 1,
    )


def _spread_out(rows: Features, count: int) -> list[int]:
    unit, ones = rows.unit_rows(), np.ones(len(rows), np.float32)
    return representatives(unit.inner_products(unit), count, 0 * ones, ones)


def _lead_of(model: Model, features: Features, wanted: int) -> Array:
    scores = model.scores_of(features)
    lead: Array = (2 * wanted - 1) * scores if scores.ndim == 1 else leads(scores)[wanted]
    return lead


def _lots(marks: Array, seed: int) -> Array:
    """A random number for each row, which its copies share. A fingerprint is one already, and the seed turns it."""
    return marks ^ np.random.default_rng(seed).integers(-(2**63), 2**63)


def _described(block: Block, stream: Stream, done: int) -> pd.DataFrame:
    rows = pd.DataFrame({"row": block.row_numbers, "index": done + np.arange(len(block.labels))})
    if stream.identity and block.cells is not None:
        rows[stream.identity] = block.cells[stream.identity].to_numpy()
    if stream.names:
        rows["text"] = pd.Series([text[:LONGEST_TEXT] for text in block.inputs.texts or [""] * len(rows)], dtype=object)
    return rows
