"""The responses to one batch as one run of rows, after checking that they keep the contract."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa

from queenside._boards import varint
from queenside._errors import Unavailable
from queenside.v1 import evaluator_pb2 as pb


@dataclass
class Results:
    """A row for each board, or with plies for each position."""

    run: pb.BoardResults
    # By its row.
    details: dict[int, pb.BoardDetail]
    # By column, each run's number of rows and its buffers.
    typed: dict[int, list[tuple[int, Sequence[bytes]]]]
    # The number of rows of each game. `None` without plies.
    lengths: list[int] | None
    # Where there are conditions, the index of each row's board, or with plies each row's ply.
    indexes: list[int] | None = None

    def row_of(self, index: int) -> int:
        """Of a board that has one, without plies."""
        return index if self.indexes is None else bisect_left(self.indexes, index)

    def __len__(self) -> int:
        return len(self.run.verdicts)

    def move_counts(self) -> pa.Array:
        """On the wire, numbers under 128 are an array of bytes already."""
        rows = len(self)
        if rows == 1:
            return one_number(self.run.legal_move_counts[0])
        if rows > 256:
            alone = pb.BoardResults()
            alone.CopyFrom(self.run)
            alone.ClearField("verdicts")
            alone.ClearField("sides_to_move")
            encoded = alone.SerializeToString()
            if len(encoded) == 1 + len(varint(rows)) + rows:
                return wrap(encoded[-rows:], pa.uint8()).cast(pa.int64())
        return wrap(array("q", self.run.legal_move_counts), pa.int64())


def gather(
    responses: Sequence[pb.EvaluateResponse], boards: int, plies: bool, selects: bool
) -> Results:
    results = Results(pb.BoardResults(), {}, {}, [] if plies else None, [] if selects else None)
    end = 0
    if results.lengths is None:
        runs = (run for response in responses for run in response.boards)
        for run in sorted(runs, key=lambda run: run.first_index):
            end = _append(results, run, end)
        _require(end == boards)
    else:
        parts, start = (part for response in responses for part in response.games), 0
        for part in sorted(parts, key=lambda part: part.index):
            _require(part.index == len(results.lengths))
            end = _append(results, part.plies, end)
            if part.complete:
                results.lengths.append(len(results) - start)
                start, end = len(results), 0
        _require(len(results.lengths) == boards and end == 0)
    return results


def _append(results: Results, run: pb.BoardResults, index: int) -> int:
    """The run must start at this index of a board or a ply. It returns the index after it."""
    rows = len(run.verdicts)
    _require(run.first_index == index)
    _require(len(run.sides_to_move) == len(run.legal_move_counts) == rows)
    indexes = list(run.indexes) if run.left_out else range(index, index + rows)
    _require(len(indexes) == rows and (results.indexes is not None or not run.left_out))
    if results.indexes is not None:
        results.indexes += indexes
    if rows:
        _append_rows(results, run, indexes)
    return index + rows + run.left_out


def _append_rows(results: Results, run: pb.BoardResults, indexes: Sequence[int]) -> None:
    rows, start = len(indexes), len(results)
    has_more = run.details or run.columns or run.typed_columns or run.left_out
    if not (run.first_index or has_more or results.run.verdicts):
        results.run = run
        run.DiscardUnknownFields()
        return
    results.details.update((start + bisect_left(indexes, own.index), own) for own in run.details)
    for typed in run.typed_columns:
        results.typed.setdefault(typed.column, []).append((rows, list(typed.buffers)))
    rest = pb.BoardResults()
    rest.CopyFrom(run)
    for name in ("first_index", "details", "columns", "typed_columns", "left_out", "indexes"):
        rest.ClearField(name)
    rest.DiscardUnknownFields()
    results.run.MergeFrom(rest)


def _require(holds: bool) -> None:
    if not holds:
        raise Unavailable("the worker broke the contract: a board was not answered once")


def wrap(values: "bytes | array[int]", kind: pa.DataType) -> pa.Array:
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


@lru_cache(maxsize=256)
def one_number(number: int) -> pa.Array:
    """Making an array costs more than all else about one board."""
    return pa.array([number], pa.int64())
