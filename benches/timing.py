"""Times our code beside a peer's."""

import os
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

ROUNDS = 9
BATCH = 4096
# Some work, and its number of rows.
Job = tuple[Callable[[], object], int]


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def race(label: str, peer: Job, ours: Job, clock: Callable[[], float] = cpu_seconds) -> None:
    """The two take turns, so that a noisy moment hits both."""

    def seconds(job: Job) -> float:
        start = clock()
        job[0]()
        return (clock() - start) / job[1]

    rounds = [(seconds(peer), seconds(ours)) for _ in range(1 + ROUNDS)][1:]
    theirs, own = (1e6 * statistics.median(times) for times in zip(*rounds, strict=True))
    ratios = sorted(peer / ours for peer, ours in rounds)
    print(
        f"{label}: the peer {theirs:.3g} us, ours {own:.3g} us, "
        f"{statistics.median(ratios):.3g} times ({ratios[0]:.3g} to {ratios[-1]:.3g})",
        flush=True,
    )


def each(work: Callable[[Any], object], items: Sequence[Any], rows: int = 0) -> Job:
    """The results are not kept."""

    def job() -> None:
        for item in items:
            work(item)

    return job, rows or len(items)
