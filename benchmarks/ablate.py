"""What each part of the learner is worth: python ablate.py [GROUP...]

Each part is taken out of the recipe in turn, on draws of labels that are not the reference draws. A part is worth
keeping if its removal costs 0.3 points on the mean of some group of tasks, or 2 points on some task. PARTS in the
environment names the parts to measure, separated by semicolons.
"""

import os
from dataclasses import fields, replace
from functools import partial
from operator import ne

import numpy as np
import pandas as pd
from measuring import SHARED, run_parts
from sklearn import datasets
from sklearn.metrics import f1_score
from text_tasks import NAMES, RUNTIME, draws, merged, text_task

import tsvm_harness as th
from tsvm_harness.auto.fit import fit_model
from tsvm_harness.auto.pool import Pool
from tsvm_harness.auto.recipe import (
    BAYES,
    CATEGORIES,
    DEFAULT,
    DESCRIBED,
    FROM_HINTS_ALONE,
    MANY_CLASSES,
    MULTI_LABEL,
    NUMBERS,
    SELF_TRAINING,
    TSVM,
    TUNED,
    Recipe,
    usual_recipe,
)
from tsvm_harness.core.labels import Labels
from tsvm_harness.core.schema import Inputs
from tsvm_harness.features.encoders.encoder import named_encoders
from tsvm_harness.labelling.hinting import hints_for

FIRST_SEED = 1000
# A change to one of these needs a new pool.
OF_THE_POOL = [each.name for each in fields(Recipe)][1 : [each.name for each in fields(Recipe)].index("share_penalty")]
# These are for texts and matrices of terms, without hints, tuning or columns of categories.
USUAL = [
    each for each in DEFAULT.candidates if each.method != DESCRIBED and each.view not in (TUNED, CATEGORIES, NUMBERS)
]


def _keeping(is_kept, usual=DEFAULT):
    return {"candidates": tuple(filter(is_kept, usual.candidates))}


def _without(candidates):
    return {f"{each.method} on {each.view}": _keeping(partial(ne, each)) for each in candidates}


def _everywhere(**numbers):
    """With an encoder too, which has its own."""
    return numbers | {"with_encoder": DEFAULT.with_encoder | numbers}


CHANGES = (
    _without(USUAL)
    | {
        "character n-grams": {"gram_words": 0},
        "the words beyond their topics": {"remainder": (0, 0)},
        "the opening tokens": {"opening_tokens_length": 0, "opening_tokens_view": 0},
        "smoothing the topics": {"topic_smoothing": 0},
        "the shares that a ridge model shows": {"share_sharpness": 0},  # which leaves the labelled counts
        "fitted blend weights": _everywhere(blend_prior=1e6),
        "the shares that the scores show": {"has_mixture": False},
        "naive Bayes in the student": {"student_bayes": 0},
        "the choice among students": {"students": DEFAULT.students[:1]},
        "leaning on the shares": _everywhere(leaning_labels=1e6),
    }
)
PARTS = {name: CHANGES[name] for name in os.environ.get("PARTS", ";".join(CHANGES)).split(";")}


def _by_recipe(inputs, encoders, score, parts, usual=DEFAULT):
    """``score(pool, recipe)`` in %, for the whole recipe and without each part. Pools are shared where they can be."""
    pools, found = {}, {}
    for name, change in ({"whole": {}} | parts).items():
        recipe = replace(usual, **change)
        key = tuple(getattr(recipe, each) for each in OF_THE_POOL)
        if key not in pools:
            pools[key] = Pool.of(inputs, seed=0, encoders=named_encoders(encoders), recipe=recipe, runtime=RUNTIME)
        found[name] = 100 * np.mean(score(pools[key], recipe))
    return found


def _accuracies(rows, truth, size, encoders, trials, parts=PARTS, tune_on=None):
    """The first ``size`` rows are the pool, and the rest the test set. ``trials`` are the pool's codes."""
    classes = np.arange(truth.max() + 1)
    inputs = Inputs(rows[:size]) if isinstance(rows, list) else Inputs(numbers=rows[:size])

    def score(pool, recipe):
        fits = (fit_model(pool, Labels.from_codes(classes, own), recipe=recipe, tune_on=tune_on) for own in trials)
        return [fit.model.predict(rows[size:]) == truth[size:] for fit in fits]

    def bears_on_them(change):
        kept = change.get("candidates", ())
        return any(each not in kept and len(classes) in each.classes for each in DEFAULT.candidates)

    found = _by_recipe(inputs, encoders, score, {name: own for name, own in parts.items() if bears_on_them(own)})
    return dict.fromkeys(parts, found["whole"]) | found


def _report(accuracies):
    table = pd.DataFrame(accuracies).T
    costs = table.drop(columns="whole").rsub(table["whole"], axis=0)
    worth = pd.DataFrame({"mean cost": costs.mean(), "greatest": costs.max(), "on": costs.idxmax()})
    print(f"the whole recipe: {table['whole'].mean():.2f} %")
    print(worth.assign(keep=(costs.mean() >= 0.3) | (costs.max() >= 2)).round(2).to_string(), flush=True)


def _texts(tasks, encoders, count=None, flipped=0, usual_draws=4, **options):
    def codes(task, seed):
        rng, own = np.random.default_rng(seed), task.labels(kept := task.draw(seed, count)).codes.copy()
        wrong = rng.choice(kept, flipped, replace=False)
        own[wrong] = (own[wrong] + rng.integers(1, len(task.classes), flipped)) % len(task.classes)
        return own

    trials = {task: [codes(task, FIRST_SEED + seed) for seed in draws(usual_draws)] for task in tasks}
    _report(
        {
            task.name: _accuracies(task.texts, task.truth, task.size, encoders, own, **options)
            for task, own in trials.items()
        }
    )


def words(_):
    _texts(map(text_task, NAMES), [])


def minilm(_):
    _texts(map(text_task, NAMES), ["minilm"])


def skewed(_):
    """Class sizes fall as 1/rank."""
    tasks = map(text_task, ["ag-news", "newsgroups", "sst2", "stackoverflow"])
    _texts(
        [each.thinned(1 / (1 + np.random.default_rng(FIRST_SEED).permutation(len(each.classes)))) for each in tasks], []
    )


def many(_):
    """With minilm, on banking77 and three merged tasks of 33 to 40 classes.

    The mixture is put back in, not taken out, so a positive cost says that it does harm.
    """
    fewer = range(2, MANY_CLASSES.start)
    parts = {
        "the TSVMs beside logistic regression": {
            "candidates": tuple(
                replace(each, classes=fewer) if each.method == TSVM else each for each in DEFAULT.candidates
            )
        },
        "leaving out the mixture": _everywhere(clustered_classes=DEFAULT.clustered_classes),
        "less weight on the topics": {"topics_length_for_many": DEFAULT.topics_length[1]},
    }
    mixes = "stackoverflow trec ag-news sms sst2 reviews", "newsgroups german-news ag-news", "newsgroups stackoverflow"
    _texts(
        [text_task("banking77"), *(merged(*each.split(), rows_a_class=90) for each in mixes)], ["minilm"], parts=parts
    )


def faint(_):
    """Two classes thinned to 68 against 32, on which words show little."""
    _texts([text_task(name).at_shares([68, 32]) for name in ("reviews", "sst2")], [], usual_draws=8)


def noisy(_):
    """1,000 labels, of which 300 are wrong."""
    _texts(map(text_task, ["ag-news", "sst2", "trec"]), ["minilm"], 1000, 300, usual_draws=3)


def tuned(_):
    """A tuned fit takes minutes, so this group has one draw, and only the part that comes with tuning."""
    parts = _without(each for each in DEFAULT.candidates if (each.method, each.view) == (BAYES, TUNED))
    tasks = map(text_task, ["german-news", "sms", "sst2", "trec"])
    _texts(tasks, ["minilm"], usual_draws=1, parts=parts, tune_on="cpu")


def _with_descriptions(encoders, parts, usual_draws=0):
    """Without draws there is no label."""

    def accuracies(task):
        trials, classes = [task.draw(FIRST_SEED + seed) for seed in draws(usual_draws)], task.descriptions()

        def score(pool, recipe):
            fits = (task.fit(pool, kept, classes, recipe=recipe) for kept in (trials if usual_draws else [[]]))
            return [task.accuracy(fit.model) for fit in fits]

        usual = usual_recipe(multi=False, is_described=True)
        return _by_recipe(Inputs(task.texts[: task.size]), encoders, score, parts, usual)

    _report({task.name: accuracies(task) for task in map(text_task, NAMES)})


def described(_):
    """Descriptions and no label: without an encoder, and then with minilm."""
    self_training = {
        "smoothing the descriptions' scores": {"description_smoothing": 0},
        "smoothing the self-training": {"hint_smoothing": 0},
        "the descriptions in each round": {"hint_mix": 0},
    }
    of_words = {
        "matching through the topics": {"description_topics_part": 0},
        "naive Bayes after self-training": {"candidates": FROM_HINTS_ALONE},
    }
    of_words = {name: {"from_words_alone": DEFAULT.from_words_alone | own} for name, own in of_words.items()}
    _with_descriptions([], self_training | of_words)
    _with_descriptions(["minilm"], self_training | {"matching words and an inner layer": {"description_sides": 0}})


def hinted(_):
    """Descriptions beside the usual labels: without an encoder, and then with minilm."""
    parts = {
        "the descriptions as a candidate": _keeping(lambda each: each.method != DESCRIBED),
        "the descriptions in the guesses": {"description_part": 0},
    }
    for encoders in ([], ["minilm"]):
        _with_descriptions(encoders, parts, usual_draws=4)


def categories(_):
    """With minilm, and a generated column that has three values for each class and is random in a fifth of the rows."""

    def accuracies(task):
        rng, rows = np.random.default_rng(FIRST_SEED), len(task.truth)
        codes = np.where(rng.random(rows) < 0.2, rng.integers(len(task.classes), size=rows), task.truth)
        inputs = Inputs(task.texts, categories=[(str(each),) for each in 3 * codes + rng.integers(3, size=rows)])
        training, test = (inputs[part] for part in np.split(np.arange(rows), [task.size]))

        def score(pool, recipe):
            models = (task.fit(pool, task.draw(FIRST_SEED + seed), recipe=recipe).model for seed in draws(4))
            return [model.predict(test) == task.classes[task.truth[task.size :]] for model in models]

        parts = {"the view of categories": _keeping(lambda each: each.view != CATEGORIES)}
        return _by_recipe(training, ["minilm"], score, parts)

    _report({name: accuracies(text_task(name)) for name in ("ag-news", "sst2", "stackoverflow", "trec")})


def _micro_f1(path, parts, labelled, *, has_hints=False):
    """Generated hints name three quarters of a row's classes, and about as many wrong ones as they miss."""
    table = pd.read_csv(path, keep_default_na=False)
    tagged = table["label"].str.get_dummies(";").drop(columns="none", errors="ignore")
    texts, size, classes = table["text"].tolist(), len(table) * 3 // 4, tagged.columns.to_numpy(object)
    truth, test = np.split(tagged.to_numpy(), [size])
    named = np.random.default_rng(0).random(truth.shape) < np.where(truth, 0.75, 0.25 * truth.mean())
    columns = {"hint": [";".join(classes[own]) or "none" for own in named]} if has_hints else {}

    def of_draw(pool, recipe, seed):
        kept = np.random.default_rng(FIRST_SEED + seed).permutation(size) < labelled
        labels = Labels.from_indicators(classes, np.where(kept[:, np.newaxis], truth, np.nan))
        model = fit_model(pool, labels, hints=hints_for(labels, {}, columns, of_texts=True)[0], recipe=recipe).model
        return f1_score(test, model.predict(texts[size:]), average="micro")

    def score(pool, recipe):
        return [of_draw(pool, recipe, seed) for seed in draws(6)]

    return _by_recipe(Inputs(texts[:size]), ["minilm"], score, parts, MULTI_LABEL)


def tags(_):
    """Several labels a row, with minilm: 100 labelled rows, and then 20 beside hints. The figures are of micro F1."""
    paths = sorted(SHARED.glob("data/tags/*.csv"))
    parts = {
        "the class names as a candidate": _keeping(lambda each: each.method != DESCRIBED, MULTI_LABEL),
        "the class names as features": {"description_length": 0},
        "the class names in the guesses": {"description_part": 0},
        "the shares that the scores show": {"has_mixture": False},
        "less trust in rare classes": {"tag_labels": 1e-9},
        "character n-grams": {"grams_beside_encoder": False},
    }
    _report({path.stem: _micro_f1(path, parts, 100) for path in paths})
    parts = {"self-training from hints": _keeping(lambda each: each.method != SELF_TRAINING, MULTI_LABEL)}
    _report({path.stem: _micro_f1(path, parts, 20, has_hints=True) for path in paths})


def _matrix(X, codes, count, usual_draws, **options):
    """Half of the rows are the pool. Two of each class are labelled, and others at random, up to about ``count``."""
    order, size = np.random.default_rng(FIRST_SEED).permutation(len(codes)), len(codes) // 2
    truth, trials = codes[order], []
    for rng in (np.random.default_rng(FIRST_SEED + seed) for seed in draws(usual_draws)):
        two = [rng.permutation(np.flatnonzero(truth[:size] == code))[:2] for code in np.unique(codes)]
        kept = np.isin(np.arange(size), np.concatenate([*two, rng.choice(size, count - 2 * len(two), replace=False)]))
        trials.append(np.where(kept, truth[:size], -1))
    return _accuracies(X[order], truth, size, [], trials, **options)


def suite(_):
    """The twelve two-class matrices, with 20 labels."""
    sets = map(th.load_data, sorted(SHARED.glob("data/suite/*")))
    _report({data.name: _matrix(data.X, data.codes, 20, usual_draws=6) for data in sets})


def tables(_):
    """Tables of numbers with five labels a class: three that come with scikit-learn, and a generated narrow one."""
    sets = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in ("digits", "iris", "wine")}
    sets["generated"] = datasets.make_blobs(3000, n_features=6, centers=20, cluster_std=3, random_state=FIRST_SEED)
    parts = _without(each for each in DEFAULT.candidates if each.view == NUMBERS)
    _report({name: _matrix(X, y, 5 * len(set(y)), usual_draws=20, parts=parts) for name, (X, y) in sets.items()})


if __name__ == "__main__":
    run_parts(words, minilm, skewed, many, faint, noisy, tuned, described, hinted, categories, tags, suite, tables)
