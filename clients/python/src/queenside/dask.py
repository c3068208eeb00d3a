"""Jobs on Dask, which does the scheduling, the retries and the spilling.

With `servers`, tasks call that fleet. Without, each Dask worker runs a `queenside` of its own, with
as many threads as it has itself, so rows never leave their machine. `access` holds the keywords
`token_file`, `tls_ca`, `tls_cert` and `tls_key` of `Client`; each Dask worker needs the files.
"""

import json
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dask.base import compute
from dask.delayed import delayed
from distributed import get_worker

from queenside._client import Client
from queenside._columns import Layout
from queenside._errors import Unavailable
from queenside._options import BoardOptions, request_for
from queenside._queens import Shard, Square, Tally, add_up

if TYPE_CHECKING:
    from dask.dataframe import DataFrame
    from typing_extensions import Unpack

__all__ = ["count_queens", "evaluate"]

_T = TypeVar("_T")
# The servers, and the keywords for access to them.
_Target = tuple[tuple[str, ...] | None, tuple[tuple[str, Any], ...]]

_BOARD_NAMES = ("fen", "board", "position", "epd")
_PANDAS_TYPES = {
    pa.string(): pd.StringDtype("pyarrow"),
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}

# By process too, since a forked child cannot use its parent's connections.
_clients: dict[tuple[int, _Target], Client] = {}
_clients_lock = threading.Lock()


def evaluate(
    frame: "DataFrame",
    column: str | None = None,
    *,
    servers: str | Sequence[str] | None = None,
    access: Mapping[str, Any] | None = None,
    **options: "Unpack[BoardOptions]",
) -> "DataFrame":
    """The frame with the columns of `queenside eval` added, lazily.

    `column` holds the boards; by default it is the one named fen, board, position or epd. Lists are
    joined with spaces, as in CSV: pandas cannot read its own list columns back from Parquet.
    """
    named = [name for name in frame.columns if str(name).lower() in _BOARD_NAMES]
    column = named[0] if column is None and len(named) == 1 else column
    if column is None or column not in frame.columns:
        raise KeyError(f"column is {column!r}, expected one of {list(frame.columns)}")
    meta = _extended(frame._meta, Layout(request_for(options).board_options).schema.empty_table())
    # The options travel inside the function, so that Dask does not take them for keys.
    judge = partial(_judge, column=column, target=_target(servers, access), options=options)
    judged: DataFrame = frame.map_partitions(judge, meta=meta)
    return judged


def count_queens(
    n: int,
    *,
    placed: Iterable[Square] = (),
    blocked: Iterable[Square] = (),
    unique: bool = False,
    shards: int | None = None,
    servers: str | Sequence[str] | None = None,
    access: Mapping[str, Any] | None = None,
) -> int:
    """The number of solutions, as `Client.count_queens`, with one Dask task for each shard."""
    target, parts = _target(servers, access), Shard.whole(n, placed, blocked, unique).parts(shards)
    tasks = [
        delayed(partial(_tally, part, target), name=f"queens-{os.urandom(8).hex()}")()
        for part in parts
    ]
    return add_up(compute(*tasks))[0]


def _target(servers: str | Sequence[str] | None, access: Mapping[str, Any] | None) -> _Target:
    addresses = (
        None if servers is None else (servers,) if isinstance(servers, str) else tuple(servers)
    )
    return addresses, tuple(sorted((access or {}).items()))


def _with_client(target: _Target, work: Callable[[Client], _T]) -> _T:
    """Tasks share their process's client. One that lost its workers is not used again."""
    key = (os.getpid(), target)
    with _clients_lock:
        if key not in _clients:
            _clients[key] = Client(target[0], threads=_own_threads(), **dict(target[1]))
        client = _clients[key]
    try:
        return work(client)
    except Unavailable:
        with _clients_lock:
            if _clients.get(key) is client:
                del _clients[key]
        raise


def _own_threads() -> int | None:
    try:
        return get_worker().state.nthreads
    except ValueError:
        return None


def _tally(shard: Shard, target: _Target) -> Tally:
    return _with_client(target, lambda client: client._tally([shard]))


def _judge(part: pd.DataFrame, column: str, target: _Target, options: BoardOptions) -> pd.DataFrame:
    return _extended(
        part, _with_client(target, lambda client: client.evaluate(part[column], **options))
    )


def _extended(part: pd.DataFrame, answers: pa.Table) -> pd.DataFrame:
    added = {}
    for name in answers.drop_columns(["row", "input"]).column_names:
        values = _flat(answers[name])
        while name in part.columns:
            name = f"queenside_{name}"
        added[name] = values.to_pandas(types_mapper=_PANDAS_TYPES.get).array
    return part.assign(**added)


def _flat(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_map(values.type):
        maps = [
            pairs and json.dumps(dict(pairs), separators=(",", ":")) for pairs in values.to_pylist()
        ]
        return pa.chunked_array([maps], pa.string())
    return pc.binary_join(values, " ") if pa.types.is_list(values.type) else values
