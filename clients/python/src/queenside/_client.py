"""The client."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from queenside._access import Access, FilePath
from queenside._boards import MOST_GAME_BYTES, Batch, ShortBatch
from queenside._claims import Graded
from queenside._fleet import Fleet
from queenside._layout import Layout, layouts_by
from queenside._local import LocalWorker
from queenside._options import BoardOptions, checked_pieces
from queenside._progress import Meter, Progress
from queenside._queens import Shard, Square, Tally, add_up, ask_by
from queenside._results import answer, answer_short
from queenside._send import Send
from queenside.v1 import evaluator_pb2 as pb

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BATCH_BYTES = 2 << 20
# Room in a request for its options.
_SETTINGS_BYTES = 160


class Client:
    """Talks to workers. It may be shared between threads.

    `servers` is one address or several, as `host:port`, a URL or a gRPC target such as
    `dns:///workers:50051`. With none, the client starts the `queenside` program with `threads`
    threads (default: every core), and stops it on closing. A batch is sent again once its worker
    has said nothing for `silence_timeout` seconds, and is given up after `retry_for` seconds.
    `table_pieces=5` allows that program endgames of five pieces. Any `servers` must allow them.
    """

    def __init__(
        self,
        servers: str | Sequence[str] | None = None,
        *,
        threads: int | None = None,
        table_pieces: int | None = None,
        token_file: FilePath | None = None,
        tls_ca: FilePath | None = None,
        tls_cert: FilePath | None = None,
        tls_key: FilePath | None = None,
        retry_for: float = 15.0,
        silence_timeout: float = 10.0,
    ) -> None:
        addresses = [servers] if isinstance(servers, str) else list(servers or [])
        if servers is not None and not addresses:
            raise ValueError("servers is empty; pass None to start a worker")
        pieces = checked_pieces(table_pieces)
        self._local = None if addresses else LocalWorker(threads, pieces)
        if self._local:
            self._fleet = Fleet([self._local.address], Access(), 0, None)
        else:
            access = Access(token_file, tls_ca, tls_cert, tls_key)
            self._fleet = Fleet(addresses, access, retry_for, silence_timeout)
        if pieces and self._fleet.limit("table_pieces", pieces) < pieces:
            self.close()
            raise ValueError(f"table_pieces={pieces} needs workers with --table-pieces {pieces}")
        self._layout_of = layouts_by(partial(_plan_query, self._fleet))
        self._most_boards = self._fleet.limit("max_batch_tasks", 1 << 20)
        self._most_bytes = self._fleet.limit("max_message_bytes", _BATCH_BYTES) - _SETTINGS_BYTES
        self._most_board_bytes = min(
            self._fleet.limit("max_board_bytes", MOST_GAME_BYTES),
            self._fleet.limit("max_message_bytes", 2 * MOST_GAME_BYTES) - _SETTINGS_BYTES,
        )

    def close(self) -> None:
        """Cancels what is running, and stops a worker that this client started."""
        self._fleet.close()
        if self._local:
            self._local.stop()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def evaluate(
        self,
        boards: Iterable[Any],
        *,
        grade: Iterable[Any] | None = None,
        answer_key: Iterable[Any] | None = None,
        progress: Progress | None = None,
        **options: "Unpack[BoardOptions]",
    ) -> pa.Table:
        """One row for each board, in order, with the columns of `queenside eval`.

        `boards` holds strings or python-chess boards, or is a pandas Series or an Arrow array.
        A bad or missing board is a row with an `error`. `grade` holds a claimed move for each,
        and `answer_key` the right move or line.
        A board may also be a whole game, as PGN text or from python-chess. Its row is about its
        last position, and with `plies` each position has a row. `progress` is called with the
        number of boards that are done, in which a long search counts as a fraction, and maybe on
        another thread.
        """
        graded = Graded(grade, answer_key)
        layout = self._layout_of(options, graded)
        short = (
            None
            if layout.plies
            else ShortBatch.of(boards, min(self._most_bytes, self._most_board_bytes))
        )
        if short and grade is None and progress is None and len(short.texts) <= self._most_boards:
            return pa.Table.from_batches(
                [self._fleet.at_once(partial(answer_short, layout, short))]
            )
        jobs = self._jobs(boards, graded, layout, progress)
        # One batch needs no threads.
        first = list(islice(jobs, 2))
        if len(first) == 1:
            return pa.Table.from_batches([self._fleet.at_once(first[0])], layout.schema)
        return pa.Table.from_batches(self._fleet.in_order(chain(first, jobs)), layout.schema)

    def iter_evaluate(
        self,
        boards: Iterable[Any],
        *,
        grade: Iterable[Any] | None = None,
        answer_key: Iterable[Any] | None = None,
        progress: Progress | None = None,
        **options: "Unpack[BoardOptions]",
    ) -> Iterator[pa.RecordBatch]:
        """Like `evaluate`, but it takes the boards as it goes, and holds only a few batches."""
        graded = Graded(grade, answer_key)
        layout = self._layout_of(options, graded)
        return self._fleet.in_order(self._jobs(boards, graded, layout, progress))

    def _jobs(
        self,
        boards: Iterable[Any],
        graded: Graded,
        layout: Layout,
        progress: Progress | None,
    ) -> Iterator[Callable[[Send], pa.RecordBatch]]:
        rows = min(self._most_boards, layout.batch_boards)
        sizes = self._most_bytes, self._most_board_bytes
        batches = layout.batches(boards, graded, rows, *sizes)
        meter = None if progress is None else Meter(progress)

        def answer_batch(row: int, batch: Batch, send: Send) -> pa.RecordBatch:
            if meter is None:
                return answer(layout, row, batch, send)
            listener = partial(meter.hear, row, len(batch.texts))
            table = answer(layout, row, batch, partial(send, listener=listener))
            meter.finish(row, len(batch.texts))
            return table

        def jobs() -> Iterator[Callable[[Send], pa.RecordBatch]]:
            row = 1
            for batch in batches:
                yield partial(answer_batch, row, batch)
                row += len(batch.texts)

        return jobs()

    def count_queens(
        self,
        n: int,
        *,
        placed: Iterable[Square] = (),
        blocked: Iterable[Square] = (),
        unique: bool = False,
    ) -> int:
        """The number of solutions. A large count is cut into shards, and spread over the workers.

        Squares are `(row, column)`, from 0. With `unique`, solutions that are turns or mirror
        images of each other count once.
        """
        whole = Shard.whole(n, placed, blocked, unique)
        return 0 if self._has_no_solution(whole) else self._tally(whole.parts())[0]

    def list_queens(
        self, n: int, *, placed: Iterable[Square] = (), blocked: Iterable[Square] = ()
    ) -> Iterator[list[int]]:
        """Each solution as the queen's column in each row, in order. They are found as it goes."""
        return Shard.whole(n, placed, blocked, False).solutions(self._ask)

    def find_queens(
        self, n: int, *, placed: Iterable[Square] = (), blocked: Iterable[Square] = ()
    ) -> list[int] | None:
        """Any one solution, also for a very large `n`. `None` is a proof that there is none."""
        return Shard.whole(n, placed, blocked, False).any_solution(self._ask)

    def _ask(self, task: pb.QueensTask) -> pb.QueensResult:
        return self._fleet.at_once(lambda send: ask_by(send, pb.EvaluateRequest(queens=[task])))

    def _has_no_solution(self, whole: Shard) -> bool:
        return whole.may_have_no_solution() and self._fleet.at_once(whole.has_no_solution)

    def _tally(self, shards: Iterable[Shard]) -> Tally:
        return add_up(self._fleet.in_order(shard.tally for shard in shards))


def _plan_query(fleet: Fleet, query: str) -> pb.QueryPlan:
    request = pb.EvaluateRequest(plan_query=query).SerializeToString()
    return fleet.at_once(lambda send: send(request, True))[-1].plan
