"""The responses to one batch as a table. Every column but `input` comes as buffers to wrap."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from queenside._boards import FEW, Batch, ShortBatch
from queenside._errors import Unavailable
from queenside._layout import Layout
from queenside._send import Send
from queenside._typed import from_buffers
from queenside.v1 import evaluator_pb2 as pb

# The answer to one ordinary board is one of a few hundred, so its arrays are made only once.
_MOST_REMEMBERED = 1024
_SHORT_RESPONSE_BYTES = 256
# What is kept for each layout and short response.
_remembered: dict[tuple[str, bytes], list[pa.Array]] = {}


class _Run(NamedTuple):
    results: pb.BoardResults
    rows: int
    # With plies, the game's place in its batch.
    game: int | None


class _Error(NamedTuple):
    row: int
    board: int
    detail: pb.BoardDetail


def answer(layout: Layout, first_row: int, batch: Batch, send: Send) -> pa.RecordBatch:
    boards = len(batch.texts)
    request = _settings(layout) + pb.EvaluateRequest(rows_before=first_row - 1).SerializeToString()
    responses = send(request + batch.encode(), layout.plan.is_quick and boards <= FEW)
    runs = _in_order(responses, boards, layout)
    errors, arrays = list(_errors(runs)), _arrays(runs, layout)
    if pb.COLUMN_UNSPECIFIED in arrays:
        inputs, rows = batch.inputs(), arrays.get(pb.COLUMN_ROW)
        is_row_for_row = not (layout.plies or layout.selects)
        taken = inputs if is_row_for_row else inputs.take(pc.subtract(rows, first_row))
        arrays[pb.COLUMN_UNSPECIFIED] = taken
    # A board with a known error was sent as an empty text, for which the worker has another error.
    known = {row: batch.errors[board] for row, board, _ in errors if board in batch.errors}
    for column, field in ((pb.COLUMN_ERROR, "message"), (pb.COLUMN_ERROR_CODE, "code")):
        if known and column in arrays:
            values = arrays[column].to_pylist()
            for row, error in known.items():
                values[row] = getattr(error, field)
            arrays[column] = pa.array(values, pa.string())
    columns = [arrays[column.column] for column in layout.plan.columns]
    table = pa.RecordBatch.from_arrays(columns, schema=layout.schema)

    shows_errors = pb.COLUMN_ERROR in arrays or pb.COLUMN_ERROR_CODE in arrays
    unseen = [error for error in errors if error.detail.unmatched or not shows_errors]
    layout.report([(first_row + e.board, known.get(e.row, e.detail.error).message) for e in unseen])
    if unmatched := {error.row for error in errors if error.detail.unmatched}:
        return table.filter(pa.array([row not in unmatched for row in range(len(table))]))
    return table


def answer_short(layout: Layout, batch: ShortBatch, send: Send) -> pa.RecordBatch:
    """The same for a few boards. For one, making the arrays would take longer than the call."""
    if not layout.plan.is_quick or layout.selects or len(batch.texts) > 1:
        return answer(layout, 1, batch, send)
    responses = send(_settings(layout) + batch.encode(), True)
    key = (layout.query, responses[-1].SerializeToString())
    if (known := _remembered.get(key)) is None:
        table = answer(layout, 1, batch, lambda *_, **__: responses)
        is_short = len(responses) == 1 and len(key[1]) <= _SHORT_RESPONSE_BYTES
        if is_short and not responses[0].boards[0].details and len(_remembered) < _MOST_REMEMBERED:
            _remembered[key] = table.columns
        return table
    columns = known.copy()
    if (place := layout.schema.get_field_index("input")) >= 0:
        columns[place] = batch.texts
    return pa.RecordBatch.from_arrays(columns, schema=layout.schema)


@lru_cache(maxsize=64)
def _settings(layout: Layout) -> bytes:
    """The request without its boards. Where rows are not boards, `row` finds their inputs."""
    request = pb.EvaluateRequest()
    request.CopyFrom(layout.plan.request)
    if layout.plies or layout.selects:
        request.board_options.columns.append(pb.COLUMN_ROW)
    return request.SerializeToString()


def _in_order(responses: Sequence[pb.EvaluateResponse], boards: int, layout: Layout) -> list[_Run]:
    """It checks that each board, and each ply, is answered once."""
    parts: list[tuple[int | None, pb.BoardResults, bool]]
    if layout.plies:
        games = (part for response in responses for part in response.games)
        parts = [(g.index, g.plies, g.complete) for g in sorted(games, key=lambda g: g.index)]
    else:
        found = (run for response in responses for run in response.boards)
        parts = [(None, run, False) for run in sorted(found, key=lambda run: run.first_index)]
    runs, games_done, end = [], 0, 0
    for game, results, is_last in parts:
        rows = len(results.verdicts)
        _require(results.first_index == end and game in (None, games_done))
        _require(not results.left_out or (layout.selects and len(results.indexes) == rows))
        runs += [_Run(results, rows, game)] if rows else []
        games_done, end = games_done + is_last, 0 if is_last else end + rows + results.left_out
    _require((games_done, end) == ((boards, 0) if layout.plies else (0, boards)))
    return runs


def _errors(runs: Sequence[_Run]) -> Iterator[_Error]:
    start = 0
    for results, rows, game in runs:
        for detail in results.details:
            if detail.error.code:
                row = detail.index - results.first_index
                row = bisect_left(results.indexes, detail.index) if results.left_out else row
                _require(0 <= row < rows)
                yield _Error(start + row, detail.index if game is None else game, detail)
        start += rows


def _arrays(runs: Sequence[_Run], layout: Layout) -> dict[int, pa.Array]:
    """By each column's number. That of `input` is unspecified, and has no array yet."""
    kinds = {pb.COLUMN_ROW: pa.int64()} if layout.plies or layout.selects else {}
    numbers = (column.column for column in layout.plan.columns)
    kinds |= dict(zip(numbers, layout.schema.types, strict=True))
    parts: dict[int, list[tuple[int, Sequence[bytes]]]] = {number: [] for number in kinds}
    for run in runs:
        for typed in run.results.typed_columns:
            parts.get(typed.column, []).append((run.rows, typed.buffers))
    _require(all(len(parts[number]) == len(runs) for number in kinds if number))
    return {number: from_buffers(kind, parts[number]) for number, kind in kinds.items()}


def _require(holds: bool) -> None:
    if not holds:
        raise Unavailable("the worker broke the contract: a board was not answered once")
