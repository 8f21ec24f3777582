"""What each source of hints says of the rows, in log-odds, as far as the labels that a fit sees bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..core.hints import DESCRIPTIONS, NAMES, Hints
from ..core.imports import slow_import
from ..core.labels import Labels
from ..core.matrices import Array
from ..features.describing import matches
from ..features.neighbours import diffused
from ..model.head import SIGMOID, SOFTMAX, Head
from ..model.scores import tag_evidence
from .mixture import memberships
from .pool import Pool
from .prior import ClassPrior
from .recipe import Recipe
from .views import View

_SLOPES = np.array([0, 0.5, 1, 1.5, 2, 3, 4], np.float32)  # from a description's scores to log-odds
_RATIOS = np.array([1, 2, 5, 15, 50, 300, 3000])  # how much likelier a column's hint is for its own class
_STRENGTHS = np.array([3, 10, 30, 1000])  # in rows a class: how closely its table of errors follows that one ratio
_MOST_JUDGES, _MIXTURE_STEPS = 1000, 10


@dataclass(frozen=True, eq=False)
class Descriptions:
    """``scores`` is classes × rows. ``doubt`` is the chance beforehand that they mean nothing.

    ``by_name`` are the scores of the class names, which take over if the labels speak against given descriptions.
    """

    name: str
    scores: Array
    shares: Array
    doubt: float
    view: View | None  # the fullest, beside the scores; only several labels a row gain from it
    voiced: Array  # whether each class's description matches any row
    by_name: Array | None

    @classmethod
    def of(cls, pool: Pool, hints: Hints, head: Head, recipe: Recipe) -> "Descriptions":
        scores, cosines = _smoothed_matches(pool, hints.descriptions, head, recipe)
        names_differ = any(hints.names) and hints.names != hints.descriptions
        if pool.encoders:
            shares = _shares_by_vectors(scores, cosines)
        else:  # most rows hold no word of any description, so counting matches would only count common words
            shares = SOFTMAX.probabilities(recipe.mixture_sharpness * scores).mean(axis=1)
        return cls(
            DESCRIPTIONS if hints.are_given else NAMES,
            scores,
            shares / shares.sum(),
            recipe.description_doubt[hints.are_given],
            pool.views.beside(recipe.description_length * scores.T / np.sqrt(len(scores))) if head is SIGMOID else None,
            np.asarray(cosines.any(axis=1)),
            _smoothed_matches(pool, hints.names, head, recipe)[0] if names_differ else None,
        )

    def evidence(self, labels: Labels, prior: ClassPrior) -> list[Array]:
        """That of the descriptions, and then any of the names in their place."""
        rows, targets = labels.labelled[:_MOST_JUDGES], labels.targets[:, :_MOST_JUDGES]
        # Among the classes that have labels: the others' rows may have been passed over.
        seen, chances = labels.counts > 0, np.where(_SLOPES > 0, (1 - self.doubt) / (len(_SLOPES) - 1), self.doubt)
        rivals, fits = [self.scores], np.zeros(len(_SLOPES))
        if seen.sum() > 1:
            if self.by_name is not None:  # they get half of the chance that the descriptions mean nothing
                rivals.append(self.by_name)
                chances = np.r_[0, chances[1:], self.doubt / 2 * np.where(_SLOPES > 0, 1 / (len(_SLOPES) - 1), 1)]
            shares = labels.counts[seen] / (labels.known.sum(axis=0)[seen] + labels.multi)
            scaled = [slope * own[:, rows][seen] for own in rivals for slope in _SLOPES]
            losses = [prior.head.losses(each + prior.head.offsets(each, shares), targets[seen]) for each in scaled]
            fits = -np.sum(losses, axis=1).astype(float)
        slopes = _posterior(fits, chances).reshape(len(rivals), -1) @ _SLOPES
        return [np.float32(slope) * own for slope, own in zip(slopes, rivals, strict=True)]

    def guesses(self, prior: ClassPrior) -> Labels:
        if prior.head is SIGMOID:
            least = np.array(list(map(np.quantile, self.scores, 1 - prior.shares)))
            return Labels.from_indicators(np.arange(len(least)), 1.0 * (least < self.scores.T))
        codes = np.where(self.scores.any(axis=0), self.scores.argmax(axis=0), -1)
        return Labels.from_codes(np.arange(len(self.scores)), codes)


@dataclass(frozen=True, eq=False)
class Column:
    """``hints`` are those of the pool's rows."""

    name: str
    hints: Labels

    @classmethod
    def of(cls, name: str, pool: Pool, hints: Labels) -> "Column":
        return cls(name, pool.distinct_labels(hints.without(np.flatnonzero(pool.positions < 0))))

    @property
    def voiced(self) -> Array:
        return np.asarray(self.hints.counts > 0)

    @property
    def shares(self) -> Array:
        """A class that no hint names may be what the blank rows are."""
        counts = self.hints.counts + 1 + (self.hints.counts == 0) * len(self.hints.labelled)
        shares: Array = counts / counts.sum()
        return shares

    def table(self, labels: Labels, prior: ClassPrior) -> Array:
        """Classes × hints, with the blank last: the log of how much likelier that hint is in that class than at all.

        It is Dawid and Skene's (1979), drawn as far as the labelled rows allow towards a simpler table, which has
        only a factor on each class's own hint.
        """
        classes, codes = len(labels.classes), self.hints.codes % (len(labels.classes) + 1)
        usual = (np.bincount(codes, minlength=classes + 1) + 0.01) / (len(codes) + 0.01 * (classes + 1))
        counts, log_gamma = np.zeros((classes, classes + 1)), slow_import("scipy.special").gammaln
        fair = labels.labelled[~labels.chosen]  # others may have been chosen because their hint looked wrong
        np.add.at(counts, (labels.codes[fair], codes[fair]), 1)
        (own, hint), sizes, tables, fits = np.nonzero(counts), counts.sum(axis=1, keepdims=True), [], []
        for ratio in _RATIOS:
            simple = 1 + (ratio - 1.0) * np.eye(classes, classes + 1)
            for _ in range(_MIXTURE_STEPS):
                simple *= usual / (prior.shares @ simple)
                simple /= simple.sum(axis=1, keepdims=True)
            for strength in _STRENGTHS:
                expected = strength * simple[own, hint]
                fits.append(
                    (log_gamma(expected + counts[own, hint]) - log_gamma(expected)).sum()
                    + (log_gamma(strength) - log_gamma(strength + sizes)).sum()
                )
                tables.append(((strength * simple + counts) / (strength + sizes)).astype(np.float32))
        table = np.tensordot(_posterior(np.array(fits), np.ones(len(fits))), tables, 1)
        return np.asarray(np.log(table / (prior.shares @ table)), np.float32)

    def evidence(self, table: Array, *, blanks: bool = True) -> Array:
        """Classes × rows. Among the rows that it is fitted on, a blank can say something too."""
        evidence: Array = table[:, self.hints.codes] * (blanks | (self.hints.codes >= 0))
        return evidence

    def guesses(self, prior: ClassPrior) -> Labels:
        return self.hints


class TagColumn(Column):
    """Of several labels a row."""

    def table(self, labels: Labels, prior: ClassPrior) -> Array:
        """Classes × 2: the log-odds from a hint that leaves the class out, and from one that names it.

        Each class's rates are drawn towards those of all classes together.
        """
        labels = labels.without(labels.labelled[labels.chosen])
        hints = self.hints[labels.labelled]
        named, present, known = hints.present, labels.present[hints.labelled], labels.known[hints.labelled]
        usual, rates = (self.hints.counts + 0.5) / (len(self.hints.labelled) + 1), []
        for rows, guess in ((present, (1 + usual) / 2), (known & ~present, usual / 2)):
            hits, sizes = (named & rows).sum(axis=0), rows.sum(axis=0)
            ratio = (hits.sum() + 1) / (sizes @ guess + 1)
            rates.append((hits + _STRENGTHS[1] * np.minimum(ratio * guess, 0.95)) / (sizes + _STRENGTHS[1]))
        return np.log([(1 - rates[0]) / (1 - rates[1]), rates[0] / rates[1]]).T.astype(np.float32)

    def evidence(self, table: Array, *, blanks: bool = True) -> Array:
        return tag_evidence(table, self.hints)


Source: TypeAlias = Descriptions | Column


def sources_of(pool: Pool, hints: Hints, head: Head, recipe: Recipe) -> list[Source]:
    sources: list[Source] = [
        (TagColumn if own.multi else Column).of(name, pool, own) for name, own in hints.columns.items()
    ]
    if any(hints.descriptions) and (hints.are_given or recipe.has_graph):
        numbers = recipe.description_sides, recipe.description_topics_part, recipe.description_smoothing
        key = hints.descriptions, hints.names, hints.are_given, numbers, recipe.description_length
        sources.append(pool.memo.get(key, lambda: Descriptions.of(pool, hints, head, recipe)))
    return sources


def with_hints(
    prior: ClassPrior, sources: Sequence[Source], labels: Labels, held_out: Array, recipe: Recipe
) -> ClassPrior:
    """The prior of a fit that sees these labels. Its ``held_out`` rows stand for new ones, and lose their hints."""
    if not sources:
        return prior
    columns = [each for each in sources if isinstance(each, Column)]
    for each in sources:
        if isinstance(each, Descriptions):
            # For want of labels, a column can still show that descriptions mean nothing.
            judges = labels if len(labels.labelled) or not columns else columns[0].hints
            own, *by_name = each.evidence(judges, prior)
            described = sum(by_name, own)
            counts = labels.counts[:, np.newaxis] if labels.multi else labels.counts.mean()
            part = np.asarray(1 / (1 + counts / recipe.description_labels), np.float32)
            prior = replace(
                prior,
                described=part * described if labels.multi else described,
                without_names=part * own if labels.multi else own,
                hinted=recipe.description_part * part * described,
            )
    if not columns:
        return prior
    tables = {each.name: each.table(labels, prior) for each in columns}
    hinted = np.sum([each.evidence(tables[each.name]) for each in columns], axis=0)
    hinted[:, held_out] = 0
    return replace(prior, hinted=hinted if prior.hinted is None else hinted + prior.hinted, tables=tables)


def _smoothed_matches(pool: Pool, texts: Sequence[Sequence[str]], head: Head, recipe: Recipe) -> tuple[Array, Array]:
    own, cosines = matches(pool.blocks, texts, recipe.description_sides, pool.runtime)
    if recipe.description_topics_part:
        own = own + recipe.description_topics_part * (pool.views.by_topics(own) - own)
    scores = head.centred(diffused(own.T, pool.views.walk, recipe.description_smoothing, recipe.smoothing_steps).T)
    return np.ascontiguousarray(scores / head.spread(scores)), cosines


def _posterior(log_likelihoods: Array, chances: Array) -> Array:
    weights: Array = chances * np.exp(log_likelihoods - log_likelihoods.max())
    return weights / float(weights.sum())


def _shares_by_vectors(scores: Array, cosines: Array) -> Array:
    """Up to a factor: between those of a mixture of round Gaussians, one a class, and those of the nearest description.

    Centred scores hide a class's size unless it stands apart, and plain cosines favour general descriptions.
    """
    nearest = SOFTMAX.decisions(cosines[:, cosines.any(axis=0)]).sum(axis=1) + len(scores.T) / len(scores) / 10
    members = SOFTMAX.probabilities(4 * scores)
    for _ in range(_MIXTURE_STEPS):
        members = memberships(scores, members, len(scores))
    shares: Array = np.sqrt((members.mean(axis=1) + 1e-4) * nearest)
    return shares
