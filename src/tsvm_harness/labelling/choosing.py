"""Which rows to label next."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..auto.recipe import Recipe
from ..core.features import Features
from ..core.labels import Labels
from ..core.matrices import Array
from ..features.copies import lots

ONE_IN = 5  # rows is drawn at random, so that the accuracy can be estimated
MOST_COMPARED = 5000  # rows, whose cosines take 100 MB


@dataclass(frozen=True, eq=False)
class Offer:
    """The rows that may be chosen, at unit length, with their ``fingerprints``, and the ``labelled`` rows beside them.

    Where it is known, each row has the ``lead`` of its likeliest class, its ``relevance`` to a class that is sought,
    and its number of ``terms``, if terms are all that a model will have.
    """

    rows: Features
    fingerprints: Array
    labelled: Features
    lead: Array | None = None
    relevance: Array | None = None
    terms: Array | None = None
    disputed: Array | None = None  # whether its hint disagrees with the model


def disputed(given: Array, hints: Sequence[Labels]) -> Array:
    """Whether any of a row's hints disagrees with the classes that it is ``given``, rows × classes."""
    against = np.zeros(len(given), bool)
    for each in hints:
        against[each.labelled] |= ((each.present != given[each.labelled]) & each.known).any(axis=1)
    return against


def random_places(done: int, count: int) -> Array:
    """Which of the next ``count`` rows are drawn at random, after ``done`` earlier ones: the third of every five."""
    places: Array = (done + np.arange(count)) % ONE_IN == ONE_IN // 2
    return places


def choose_rows(offer: Offer, count: int, done: int, seed: int, recipe: Recipe) -> tuple[Array, Array]:
    """Positions in the offer, and which of them were drawn at random. Half of the others are disputed, if any are."""
    at_random = random_places(done, min(count, len(offer.rows)))
    shuffled = np.argsort(lots(offer.fingerprints, seed, done))
    picks, (drawn, free) = np.zeros(len(at_random), int), np.split(shuffled, [at_random.sum()])
    picks[at_random], wanted = drawn, len(picks) - len(drawn)
    if offer.relevance is None:
        own = free[:0] if offer.disputed is None else free[offer.disputed[free]][:MOST_COMPARED]
        first = _covering(offer, own, (wanted + 1) // 2, recipe) if len(own) else own
        rest = _covering(offer, free[~np.isin(free, first)][:MOST_COMPARED], wanted - len(first), recipe)
        picks[~at_random] = np.concatenate([first, rest])
    else:
        picks[~at_random] = free[np.argsort(-offer.relevance[free], kind="stable")[:wanted]]
    return picks, at_random


def _covering(offer: Offer, free: Array, count: int, recipe: Recipe) -> Array:
    """The rows that best stand for those with no labelled row near, and for doubtful ones above all."""
    own, nearest = offer.rows[free], np.zeros(len(free), np.float32)
    for first in range(0, len(offer.labelled), MOST_COMPARED):
        nearest = np.maximum(nearest, offer.labelled[first : first + MOST_COMPARED].inner_products(own).max(axis=0))
    needs = np.ones(len(free), np.float32) if offer.lead is None else _ranks(-offer.lead[free])
    if offer.terms is None:  # with vectors, a sure row's label tells little of its doubtful neighbours
        needs, worth = needs**recipe.doubt_power, needs ** (recipe.doubt_power / 2)
    else:  # among terms, the central and the doubtful rows tend to be short ones, whose labels teach few words
        worth = _ranks(offer.terms[free]) ** recipe.length_power
    return free[representatives(own.inner_products(own) * worth[:, np.newaxis], count, nearest, needs)]


def _ranks(values: Array) -> Array:
    """Up to 1 for the greatest. Equal values share theirs."""
    return (np.searchsorted(np.sort(values), values, side="right") / len(values)).astype(np.float32)


def representatives(cosines: Array, count: int, nearest: Array, needs: Array) -> list[int]:
    """Greedily, the rows that bring all others closest to a chosen one: facility location. Near copies add little.

    ``nearest`` is how close each row is to one already, and ``needs`` how much it counts. A row's gain only ever
    falls, so it is worked out again only when it is the best on record (Minoux 1978).
    """

    def entry(row: int) -> tuple[float, int]:
        return -float(np.maximum(cosines[row] - nearest, 0) @ needs), row

    record, chosen = sorted(map(entry, range(len(cosines)))), list[int]()
    while record and len(chosen) < count:
        fresh = entry(heapq.heappop(record)[1])
        if record and record[0] < fresh:
            heapq.heappush(record, fresh)
        else:
            chosen.append(fresh[1])
            nearest = np.maximum(nearest, cosines[fresh[1]])
    return chosen
