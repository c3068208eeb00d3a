"""Tables and N-Queens answers from a worker inside this process."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from queenside import _native
from queenside._boards import FEW, Batch
from queenside._claims import Graded
from queenside._codes import error_number
from queenside._layout import Layout, layouts_by
from queenside._options import BoardOptions, checked_pieces, positive
from queenside._progress import Progress
from queenside._queens import Ask, Shard, Square
from queenside.v1 import evaluator_pb2 as pb

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BATCH_BOARDS = 16_384
_BATCH_BYTES = 2 << 20
# The rows of a game are far larger than its text.
_PLIES_BYTES = 256 << 10
_MOST_THREADS = 4096

layout_of = layouts_by(lambda query: pb.QueryPlan.FromString(_native.plan_query(query)))


def evaluate(
    boards: Iterable[Any],
    *,
    grade: Iterable[Any] | None = None,
    answer_key: Iterable[Any] | None = None,
    progress: Progress | None = None,
    threads: int | None = None,
    table_pieces: int | None = None,
    **options: "Unpack[BoardOptions]",
) -> pa.Table:
    """One row for each board, in order, with the columns of `queenside eval`.

    `boards` holds strings, positions, python-chess boards or whole games, or is a column of Arrow,
    Polars or pandas. A bad or missing board is a row with an `error`. `grade` holds a claimed move
    for each, and `answer_key` the right move or line. `progress` is called with the number of
    boards that are done. `threads` defaults to every core. `table_pieces=5` allows endgame tables
    of five pieces.
    """
    graded = Graded(grade, answer_key)
    layout, worker = layout_of(options, graded), _worker(os.getpid(), threads, table_pieces)
    is_plain = not (layout.plies or layout.selects or options.get("extract"))
    is_plain = is_plain and answer_key is None
    if progress is None and is_plain and _are_few(boards, grade):
        few = worker.answer_few(_request(layout), boards, grade)  # type: ignore[arg-type]
        if few is not None:
            layout.report(few[1])
            return pa.Table.from_batches(few[:1])
    with closing(_tables(boards, graded, layout, worker, progress)) as tables:
        return pa.Table.from_batches(tables, layout.schema)


def iter_evaluate(
    boards: Iterable[Any],
    *,
    grade: Iterable[Any] | None = None,
    answer_key: Iterable[Any] | None = None,
    progress: Progress | None = None,
    threads: int | None = None,
    table_pieces: int | None = None,
    **options: "Unpack[BoardOptions]",
) -> Iterator[pa.RecordBatch]:
    """Like `evaluate`, but it takes the boards as it goes, and holds only a few batches."""
    graded = Graded(grade, answer_key)
    layout, worker = layout_of(options, graded), _worker(os.getpid(), threads, table_pieces)
    return _tables(boards, graded, layout, worker, progress)


def count_queens(
    n: int,
    *,
    placed: Iterable[Square] = (),
    blocked: Iterable[Square] = (),
    unique: bool = False,
    threads: int | None = None,
) -> int:
    """The number of solutions of N-Queens. Squares are `(row, column)`, from 0.

    With `unique`, solutions that are turns or mirror images of each other count once.
    """
    return Shard.whole(n, placed, blocked, unique).whole_count(_ask(threads))


def list_queens(
    n: int, *, placed: Iterable[Square] = (), blocked: Iterable[Square] = ()
) -> Iterator[list[int]]:
    """Each solution as the queen's column in each row, in order. They are found as it goes."""
    return Shard.whole(n, placed, blocked, False).solutions(_ask(None))


def find_queens(
    n: int, *, placed: Iterable[Square] = (), blocked: Iterable[Square] = ()
) -> list[int] | None:
    """Any one solution, also for a very large `n`. `None` is a proof that there is none."""
    return Shard.whole(n, placed, blocked, False).any_solution(_ask(None))


@lru_cache(maxsize=4)
def _worker(_process: int, threads: int | None, table_pieces: int | None) -> _native.Worker:
    """A child of `fork` has none of its parent's threads, so each process has its own workers."""
    threads = None if threads is None else positive("threads", threads, _MOST_THREADS)
    return _native.Worker(threads, checked_pieces(table_pieces))


@lru_cache(maxsize=64)
def _request(layout: Layout) -> _native.Request:
    return _native.Request(layout.query, layout.schema)


def _ask(threads: int | None) -> Ask:
    def ask(task: pb.QueensTask) -> pb.QueensResult:
        worker = _worker(os.getpid(), threads, None)
        return pb.QueensResult.FromString(worker.answer_queens(task.SerializeToString()))

    return ask


def _are_few(boards: Any, claims: Any) -> bool:
    if type(boards) not in (list, tuple) or not 0 < len(boards) <= FEW:
        return False
    return claims is None or (type(claims) in (list, tuple) and len(claims) == len(boards))


def _tables(
    boards: Any, graded: Graded, layout: Layout, worker: _native.Worker, progress: Progress | None
) -> Generator[pa.RecordBatch, None, None]:
    rows = min(layout.batch_boards, _BATCH_BOARDS)
    size = _PLIES_BYTES if layout.plies else _BATCH_BYTES
    batches = layout.batches(boards, graded, rows, size, worker.max_board_bytes)
    return _answer(batches, layout, worker, progress)


def _answer(
    batches: Iterator[Batch], layout: Layout, worker: _native.Worker, progress: Progress | None
) -> Generator[pa.RecordBatch, None, None]:
    call, most_open = worker.open(_request(layout)), 2 + worker.threads
    window: deque[Batch] = deque()
    sent, done, reported = 0, 0, 0.0
    try:
        while True:
            for batch in islice(batches, most_open - len(window)):
                errors = {at: (error_number(e.code), e.message) for at, e in batch.errors.items()}
                call.submit(sent + 1, batch.texts, batch.graded, errors)
                window.append(batch)
                sent += len(batch.texts)
            if not window:
                return
            answer = call.take()
            done += len(window[0].texts) if answer else 0
            if progress is not None and (so_far := done + call.progress()) > reported:
                progress(reported := so_far)
            if answer:
                table, unseen = answer
                layout.report(unseen)
                window.popleft()
                yield table
    finally:
        # This cancels its work now. A traceback would keep it for as long as a notebook lives.
        del call
