"""Adds up the progress of the batches of one call."""

import threading
from collections.abc import Callable

from queenside.v1 import evaluator_pb2 as pb

# Is told how many boards are done. One whose search is under way counts as a fraction.
Progress = Callable[[float], object]


class Meter:
    """Its total never falls, though a batch is sent again."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._lock = progress, threading.Lock()
        self._finished = 0
        # By the first row of a batch that is under way.
        self._running: dict[int, float] = {}

    def hear(self, row: int, boards: int, message: bytes) -> None:
        response = pb.EvaluateResponse.FromString(message)
        with self._lock:
            if (done := boards * response.progress.fraction) > self._running.get(row, 0):
                self._running[row] = done
                self._report()

    def finish(self, row: int, boards: int) -> None:
        with self._lock:
            self._running.pop(row, None)
            self._finished += boards
            self._report()

    def _report(self) -> None:
        self._progress(self._finished + sum(self._running.values()))
