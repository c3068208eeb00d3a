"""The client."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from queenside._boards import Batch, batches
from queenside._columns import Layout
from queenside._fleet import Access, FilePath, Fleet, Send
from queenside._local import LocalWorker
from queenside._options import BoardOptions, request_for
from queenside._queens import Shard, Square, Tally, add_up

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BATCH_BYTES = 2 << 20
# Room in a request for its options.
_SETTINGS_BYTES = 64


class Client:
    """Talks to workers. It may be shared between threads.

    `servers` is one address or several, as `host:port` or a URL. With none, the client starts the
    `queenside` on PATH with `threads` threads (default: every core), and stops it on closing.
    It gives up on a batch that has been lost for `retry_for` seconds.
    """

    def __init__(
        self,
        servers: str | Sequence[str] | None = None,
        *,
        threads: int | None = None,
        token_file: FilePath | None = None,
        tls_ca: FilePath | None = None,
        tls_cert: FilePath | None = None,
        tls_key: FilePath | None = None,
        retry_for: float = 15.0,
    ) -> None:
        addresses = [servers] if isinstance(servers, str) else list(servers or [])
        if servers is not None and not addresses:
            raise ValueError("servers is empty; pass None to start a worker")
        self._local = None if addresses else LocalWorker(threads)
        if self._local:
            self._fleet = Fleet([self._local.address], Access(), 0)
        else:
            self._fleet = Fleet(addresses, Access(token_file, tls_ca, tls_cert, tls_key), retry_for)

    def close(self) -> None:
        """Cancels what is running, and stops a worker that this client started."""
        self._fleet.close()
        if self._local:
            self._local.stop()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def evaluate(self, boards: Iterable[Any], **options: "Unpack[BoardOptions]") -> pa.Table:
        """One row for each board, in order, with the columns of `queenside eval`.

        `boards` holds strings or python-chess boards, or is a pandas Series or an Arrow array.
        A bad or missing board is a row with an `error`.
        """
        schema = Layout(request_for(options).board_options).schema
        return pa.Table.from_batches(self.iter_evaluate(boards, **options), schema)

    def iter_evaluate(
        self, boards: Iterable[Any], **options: "Unpack[BoardOptions]"
    ) -> Iterator[pa.RecordBatch]:
        """Like `evaluate`, but it takes the boards as it goes, and holds only a few batches."""
        if isinstance(boards, str | bytes) or hasattr(boards, "columns") or hasattr(boards, "fen"):
            raise TypeError("boards must be a sequence of boards, such as a list or one column")
        request = request_for(options)
        asked, settings = request.board_options, request.SerializeToString()
        layout, fleet = Layout(asked), self._fleet
        # Slow boards travel in small batches, to spread well; so do boards with large answers.
        is_heavy = asked.HasField("mate") or asked.HasField("perft_depth") or asked.explain
        rows = fleet.limit("max_batch_tasks", 256 if is_heavy else 32_768)
        size = fleet.limit("max_message_bytes", _BATCH_BYTES) - _SETTINGS_BYTES

        def answer(first_row: int, batch: Batch, send: Send) -> pa.RecordBatch:
            return layout.fill(first_row, batch, send(settings + batch.encode()))

        def jobs() -> Iterator[Callable[[Send], pa.RecordBatch]]:
            row = 1
            for batch in batches(boards, rows, size, fleet.limit("max_board_bytes", size)):
                yield partial(answer, row, batch)
                row += len(batch.texts)

        return fleet.in_order(jobs())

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
        return self._tally(Shard.whole(n, placed, blocked, unique).parts())[0]

    def _tally(self, shards: Iterable[Shard]) -> Tally:
        return add_up(self._fleet.in_order(shard.tally for shard in shards))
