"""Jobs on Dask, which does the scheduling, the retries and the spilling.

With `servers`, tasks call that fleet. Without, each Dask worker runs a `queenside` of its own, with
as many threads as it has itself, so rows never leave their machine. `access` holds the keywords
`token_file`, `tls_ca`, `tls_cert` and `tls_key` of `Client`; each Dask worker needs the files.
"""

import atexit
import json
import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dask.base import compute
from dask.dataframe import from_map
from dask.delayed import delayed
from distributed import get_worker

from queenside._claims import Graded
from queenside._client import Client
from queenside._errors import Unavailable
from queenside._options import BoardOptions
from queenside._queens import Shard, Square, Tally, add_up

if TYPE_CHECKING:
    from dask.dataframe import DataFrame
    from typing_extensions import Unpack

    from queenside._file_scans import FileScans
    from queenside._scan import Paths

__all__ = ["count_queens", "evaluate", "scan"]

_T = TypeVar("_T")
# The servers, and the keywords of their client.
_Target = tuple[tuple[str, ...] | None, tuple[tuple[str, Any], ...]]

_BOARD_NAMES = ("fen", "board", "position", "epd")
_GAME_NAMES = ("pgn", "movetext", "moves")
# Holds the moves to grade, where they are no column of the frame.
_CLAIMS, _KEYS = "_queenside_claims", "_queenside_keys"
_PANDAS_TYPES = {
    pa.float64(): pd.Float64Dtype(),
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
    grade: Any = None,
    answer_key: Any = None,
    servers: str | Sequence[str] | None = None,
    access: Mapping[str, Any] | None = None,
    table_pieces: int | None = None,
    **options: "Unpack[BoardOptions]",
) -> "DataFrame":
    """The frame with the columns of `queenside eval` added, lazily.

    `column` holds the boards; by default it is the one named fen, board, position or epd, or with
    `plies` pgn, movetext or moves. `grade` and `answer_key` are columns of moves, or their names.
    `columns` may name the frame's own too. With `plies`, each position repeats its game's index and
    other columns. Lists are joined with spaces, as in CSV: pandas cannot read its own list columns
    back from Parquet.
    """
    usual = _GAME_NAMES if options.get("plies") else ()
    for names in (usual, _BOARD_NAMES):
        named = [name for name in frame.columns if str(name).lower() in names]
        column = named[0] if column is None and len(named) == 1 else column
    if grade is not None and not isinstance(grade, str):
        frame, grade = frame.assign(**{_CLAIMS: grade}), _CLAIMS
    if answer_key is not None and not isinstance(answer_key, str):
        frame, answer_key = frame.assign(**{_KEYS: answer_key}), _KEYS
    given = {"column": column, "grade": grade or column, "answer_key": answer_key or column}
    for option, name in given.items():
        if name is None or name not in frame.columns:
            raise KeyError(f"{option} is {name!r}, expected one of {list(frame.columns)}")
    job = _Job(column, Graded(grade, answer_key), list(frame.columns), options)
    target = _target(servers, {**(access or {}), "table_pieces": table_pieces})
    meta = job.extend(frame._meta, job.schema(target).empty_table())
    # The job travels inside the function, so that Dask does not take its parts for keys.
    judged: DataFrame = frame.map_partitions(partial(job.judge, target), meta=meta)
    return judged


def scan(paths: "Paths", **options: Any) -> "DataFrame":
    """The rows of `queenside.scan` as a lazy frame, with a partition for each file.

    It needs the whole package, and the same paths, on each Dask worker. Every partition has the
    columns of all the files, and its `row` counts from 1. Lists are joined with spaces.
    """
    # Only the whole package has this module.
    from queenside._file_scans import FileScans

    if options.get("limit") is not None:
        raise TypeError("'limit' is not an option of a lazy scan; call head on its frame")
    scans, files = FileScans.of(paths, options)
    meta = _as_frame(scans.schema.empty_table())
    # A file may change, so no two scans share their tasks.
    read = partial(_scan_file, scans, os.urandom(8))
    frame: DataFrame = from_map(read, files, meta=meta, label="queenside-scan")
    return frame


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
    target, whole = _target(servers, access), Shard.whole(n, placed, blocked, unique)
    parts = whole.parts(shards)
    if whole.may_have_no_solution():
        proof = partial(_with_client, target, lambda client: client._has_no_solution(whole))
        if delayed(proof, name=f"queens-{os.urandom(8).hex()}")().compute():
            return 0
    tasks = [
        delayed(partial(_tally, part, target), name=f"queens-{os.urandom(8).hex()}")()
        for part in parts
    ]
    return add_up(compute(*tasks))[0]


def _target(servers: str | Sequence[str] | None, access: Mapping[str, Any] | None) -> _Target:
    addresses = (
        None if servers is None else (servers,) if isinstance(servers, str) else tuple(servers)
    )
    return addresses, tuple(sorted(item for item in (access or {}).items() if item[1] is not None))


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


@atexit.register
def _close_clients() -> None:
    for (process, _), client in list(_clients.items()):
        if process == os.getpid():
            client.close()


def _own_threads() -> int | None:
    try:
        return get_worker().state.nthreads
    except ValueError:
        return None


def _tally(shard: Shard, target: _Target) -> Tally:
    return _with_client(target, lambda client: client._tally([shard]))


@dataclass(frozen=True)
class _Job:
    column: Any
    # The names of those columns.
    graded: Graded
    own_columns: list[Any]
    options: BoardOptions

    def kept(self) -> list[Any]:
        """The frame's columns that the result has. A game's text is not repeated for each ply."""
        dropped = [_CLAIMS, _KEYS, *([self.column] if self.options.get("plies") else [])]
        return [name for name in self.own_columns if name not in dropped]

    def our_name(self, name: str) -> str:
        while name in self.kept():
            name = f"queenside_{name}"
        return name

    def asked(self) -> BoardOptions:
        if (named := self.options.get("columns")) is None:
            return self.options
        asked = [re.sub("^(queenside_)+", "", name) for name in named if name not in self.kept()]
        return {**self.options, "columns": ["row", *asked]}

    def schema(self, target: _Target) -> pa.Schema:
        """Without the extension only a worker knows it, which this process may not reach."""
        options, graded = self.asked(), self.graded
        if find_spec("queenside._native"):
            from queenside._in_process import layout_of

            return layout_of(options, graded).schema
        ask = partial(
            _with_client, target, lambda client: client._layout_of(options, graded).schema
        )
        return delayed(ask, name=f"schema-{os.urandom(8).hex()}")().compute()

    def judge(self, target: _Target, part: pd.DataFrame) -> pd.DataFrame:
        grade, key = (None if name is None else part[name] for name in self.graded)
        boards, options = part[self.column], self.asked()
        answers = _with_client(
            target, lambda c: c.evaluate(boards, grade=grade, answer_key=key, **options)
        )
        return self.extend(part, answers)

    def extend(self, part: pd.DataFrame, answers: pa.Table) -> pd.DataFrame:
        part = part[self.kept()]
        if self.options.get("plies") or self.options.get("where"):
            part = part.iloc[answers["row"].to_numpy() - 1]
        named = self.options.get("columns")
        added = {
            self.our_name(name): _flat(answers[name])
            .to_pandas(types_mapper=_PANDAS_TYPES.get)
            .array
            for name in answers.column_names
            if name != "row" and (name != "input" or named)
        }
        extended = part.assign(**added)
        return extended if named is None else extended[list(named)]


def _scan_file(scans: "FileScans", _token: bytes, file: str) -> pd.DataFrame:
    return _as_frame(scans.table(file))


def _as_frame(table: pa.Table) -> pd.DataFrame:
    """Each type can hold a missing value, so that every partition has the same types."""
    flat = pa.table([_flat(values) for values in table.columns], table.column_names)
    return flat.to_pandas(types_mapper=lambda kind: _PANDAS_TYPES.get(kind) or pd.ArrowDtype(kind))


def _flat(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_map(values.type):
        maps = [
            None if pairs is None else json.dumps(dict(pairs), separators=(",", ":"), default=str)
            for pairs in values.to_pylist()
        ]
        return pa.chunked_array([maps], pa.string())
    if pa.types.is_list(values.type) and not pa.types.is_nested(values.type.value_type):
        texts = values.cast(pa.list_(pa.string()))
        return pa.chunked_array([_joined(chunk) for chunk in texts.chunks], pa.string())
    return values


def _joined(lists: pa.ListArray) -> pa.Array:
    """A missing item, such as a move with no clock, is written as `?`, as in CSV."""
    items = pa.ListArray.from_arrays(lists.offsets, lists.values.fill_null("?"))
    return pc.if_else(lists.is_valid(), pc.binary_join(items, " "), None)
