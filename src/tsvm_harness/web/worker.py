"""The one thread that uses the Workspace: it chooses rows ahead, refits, and makes the exports."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..api.fit_result import FitResult
from ..api.workspace import Workspace
from ..core.cancellation import stop_signal
from ..core.errors import HarnessError
from ..core.notices import notice
from ..io.answers import Answers, fingerprint_of, row_id
from ..io.tables.labels import label_key
from .desk import Desk
from .exports import Exports

# Rows that wait long were chosen without the newest answers, so the queue is short.
_BATCH, _REFILL_BELOW = 10, 6
_MOST_TO_REVIEW = 10


class Worker:
    """Hold ``desk.changed`` around ``request`` and ``view``."""

    def __init__(self, desk: Desk, workspace: Workspace, exports: Exports) -> None:
        self._desk, self._workspace, self._exports = desk, workspace, exports
        self._thread, self._stop = threading.Thread(target=self._run, daemon=True), threading.Event()
        self._chosen_at = self._fitted_at = -1  # revisions of the desk
        self._summary: dict[str, Any] | None = None
        self._fitted = Answers()
        self._thorough: tuple[Answers, FitResult] | None = None
        self._recalled = False
        self._wanted: list[str] = []
        self._doing: str | None = None
        self._errors: dict[str, str] = {}
        self._saved: dict[str, Any] | None = None
        self.predictions: bytes | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._desk.wake()
        self._thread.join(5)

    def request(self, export: str) -> None:
        if export not in self._wanted:
            self._errors.pop(export, None)
            self._wanted.append(export)
            self._desk.wake()

    def _next_task(self) -> tuple[str, Callable[[Answers], None]] | None:
        desk = self._desk
        if len(desk.queue) < _REFILL_BELOW and self._chosen_at != desk.revision:
            self._chosen_at = desk.revision
            return "choose", partial(self._choose, min(_BATCH, len(desk.free())), desk.passed())
        if self._wanted:
            return self._wanted[0], self._save if self._wanted[0] == "model" else self._predict
        if self._fitted_at != desk.revision:
            self._fitted_at = desk.revision
            return "refit", self._refit
        return None

    def _run(self) -> None:
        stop_signal.set(self._stop)
        changed = self._desk.changed
        while True:
            with changed:
                while not self._stop.is_set() and (task := self._next_task()) is None:
                    changed.wait()
                if self._stop.is_set() or task is None:
                    return
                (name, work), answers, failure = task, self._desk.answers(), None
                self._doing = name
            try:
                work(answers)
            except Exception as error:  # labelling goes on, and the page says what failed
                failure = str(error) if isinstance(error, HarnessError | OSError) else repr(error)
            with changed:
                if failure and failure not in self._errors.values() and not self._stop.is_set():
                    notice(failure)
                self._errors.pop(name, None)
                self._errors |= {name: failure} if failure else {}
                self._doing, self._wanted = None, [each for each in self._wanted if each != name]
                self._desk.offer([])
            self._workspace.runtime = replace(self._workspace.runtime, quiet=True)  # only the first wait is long

    def _choose(self, count: int, passed: set[str], answers: Answers) -> None:
        if count:
            rows = self._workspace.choose(answers, count, passed=[fingerprint_of(row, "") for row in passed])
            with self._desk.changed:
                self._desk.offer(zip(rows["row_id"], rows["picked"], strict=True))

    def _refit(self, answers: Answers) -> None:
        if len(self._workspace.answered(answers).labels.classes) < 2:
            self._summary = None
        elif self._summary is None or answers != self._fitted:
            self._fit(answers, quick=True)

    def _fit(self, answers: Answers, *, quick: bool) -> FitResult:
        if not self._recalled:
            self._recalled = True
            self._workspace.recall_rounds(answers)
        result = self._workspace.fit(answers, quick=quick)
        self._summary, self._fitted = result.summary, answers
        return result

    def _thorough_fit(self, answers: Answers) -> FitResult:
        """Kept, so that the predictions are those of the saved model."""
        if self._thorough is None or self._thorough[0] != answers:
            self._thorough = answers, self._fit(answers, quick=False)
        return self._thorough[1]

    def _save(self, answers: Answers) -> None:
        result = self._thorough_fit(answers)
        self._saved = {"path": str(self._exports.save(result.model)), "labels": result.summary["labelled"]}

    def _predict(self, answers: Answers) -> None:
        self.predictions = None
        self.predictions = self._exports.predictions(self._thorough_fit(answers).model, answers)

    def view(self) -> dict[str, Any]:
        return {
            "doing": self._doing,
            "wanted": self._wanted,
            "errors": self._errors,
            "saved": self._saved,
            "fit": (summary := self._summary) and self._figures(summary),
        }

    def _figures(self, summary: dict[str, Any]) -> dict[str, Any]:
        doubtful = []
        for each in summary["doubtful"]:
            row = row_id(self._workspace.fingerprints[each["index"]])
            stands = label_key(self._desk.label_of(row) or "") == label_key(str(each["label"]))
            if stands and not self._desk.is_reviewed(row):
                doubtful.append({"id": row} | {name: str(each[name]) for name in ("text", "label", "predicted")})
        recalls = [[label_key(name), figures["recall"]] for name, figures in summary["per_class"].items()]
        shown = {name: summary[name] for name in ("accuracy", "history", "plateau", "basis")}
        return shown | {"recalls": recalls, "doubtful": doubtful[:_MOST_TO_REVIEW]}
