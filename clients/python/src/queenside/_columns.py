"""From a batch's responses to the columns of `queenside eval`. An empty value is null."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from queenside._boards import Batch, varint
from queenside._errors import Unavailable, error_name
from queenside.v1 import evaluator_pb2 as pb

# A column's name and type, and its value for a board that has a detail.
_Column = tuple[str, pa.DataType, Callable[[pb.BoardDetail], Any]]

_WORDS = pa.list_(pa.string())


def _names(enum: Any, prefix: str) -> dict[int, str]:
    return {number: name.removeprefix(prefix).lower() for name, number in enum.items() if number}


_DRAWS, _ODDITIES = _names(pb.Draw, "DRAW_"), _names(pb.Oddity, "ODDITY_")
_MATE_STATUSES = _names(pb.MateStatus, "MATE_STATUS_")
# Both are indexed by their numbers on the wire.
_VERDICTS = [None, "safe", "check", "checkmate", "stalemate", None]
_SIDES = [None, "white", "black"]


def _uci(moves: Iterable[pb.Move]) -> list[str] | None:
    return [move.uci for move in moves] or None


def _known(numbers: Iterable[int], names: dict[int, str]) -> list[str] | None:
    return [names[number] for number in numbers if number in names] or None


_FINDINGS: list[_Column] = [
    ("draws", _WORDS, lambda d: _known(d.draws, _DRAWS)),
    ("oddities", _WORDS, lambda d: _known(d.oddities, _ODDITIES)),
    ("lone_king", pa.bool_(), lambda d: d.lone_king or None),
]
_FEN: list[_Column] = [("fen", pa.string(), lambda d: d.fen or None)]
_EXPLANATION: list[_Column] = [
    ("checkers", _WORDS, lambda d: list(d.explanation.checkers) or None),
    ("king_escapes", _WORDS, lambda d: list(d.explanation.king_escapes) or None),
    ("pinned", _WORDS, lambda d: list(d.explanation.pinned) or None),
    ("moves", _WORDS, lambda d: _uci(d.explanation.legal_moves)),
    ("moves_san", _WORDS, lambda d: [m.san for m in d.explanation.legal_moves if m.san] or None),
    (
        "attacks",
        pa.map_(pa.string(), _WORDS),
        lambda d: [(piece.square, list(piece.attacks)) for piece in d.explanation.pieces] or None,
    ),
]
_MATE: list[_Column] = [
    ("mate_status", pa.string(), lambda d: _MATE_STATUSES.get(d.mate.status)),
    (
        "mate_in",
        pa.int64(),
        lambda d: d.mate.mate_in if d.mate.status == pb.MATE_STATUS_FOUND else None,
    ),
    ("none_within", pa.int64(), lambda d: d.mate.none_within if d.mate.status else None),
    ("keys", _WORDS, lambda d: _uci(d.mate.keys)),
    ("line", _WORDS, lambda d: _uci(d.mate.line)),
]
_PERFT: list[_Column] = [
    ("perft", pa.uint64(), lambda d: d.perft_nodes if d.HasField("perft_nodes") else None),
]
_ERROR: list[_Column] = [
    ("error", pa.string(), lambda d: d.error.message or None),
    ("error_code", pa.string(), lambda d: error_name(d.error.code) if d.error.code else None),
]


class Layout:
    """The columns that some options ask for."""

    def __init__(self, options: pb.BoardOptions) -> None:
        self._detailed = [
            *_FINDINGS,
            *(_FEN if options.include_fen else []),
            *(_EXPLANATION if options.explain else []),
            *(_MATE if options.HasField("mate") else []),
            *(_PERFT if options.HasField("perft_depth") else []),
            *_ERROR,
        ]
        texts = [(name, pa.string()) for name in ("input", "verdict", "side_to_move")]
        plain = [("row", pa.int64()), *texts, ("legal_moves", pa.int64())]
        self.schema = pa.schema(plain + [(name, kind) for name, kind, _ in self._detailed])

    def fill(
        self, first_row: int, batch: Batch, responses: list[pb.EvaluateResponse]
    ) -> pa.RecordBatch:
        rows, run = len(batch.texts), _joined(responses, len(batch.texts))
        verdicts = pa.array(_VERDICTS).take(_wrap(bytes(run.verdicts), pa.uint8(), rows))
        plain = [
            pc.cumulative_sum(pa.repeat(1, rows), start=first_row - 1),
            batch.inputs(),
            verdicts,
            pa.array(_SIDES).take(_wrap(bytes(run.sides_to_move), pa.uint8(), rows)),
            pc.if_else(verdicts.is_valid(), _move_counts(run), None),
        ]
        details = list(run.details)
        for detail in details:
            if known := batch.errors.get(detail.index):
                detail.error.code = pb.ErrorCode.Value(f"ERROR_CODE_{known.code.upper()}")  # type: ignore[assignment]
                detail.error.message = known.message
        # Few boards have a detail, unless all do. Place 0 stands for none.
        places = array("i", bytes(4 * rows))
        for place, detail in enumerate(details, 1):
            places[detail.index] = place
        indices = _wrap(places, pa.int32(), rows)
        columns = [
            pa.array([None, *map(value, details)], kind) for _, kind, value in self._detailed
        ]
        detailed = [
            pa.nulls(rows, some.type) if some.null_count == len(some) else some.take(indices)
            for some in columns
        ]
        return pa.RecordBatch.from_arrays(plain + detailed, schema=self.schema)


def _joined(responses: list[pb.EvaluateResponse], rows: int) -> pb.BoardResults:
    """All the runs as one, after checking that they answer each board once."""
    whole = pb.BoardResults()
    runs = [run for response in responses for run in response.boards]
    for run in sorted(runs, key=lambda run: run.first_index):
        if run.first_index != len(whole.verdicts):
            raise Unavailable("the worker broke the contract: a board was not answered once")
        whole.MergeFrom(run)
    if {len(whole.verdicts), len(whole.sides_to_move), len(whole.legal_move_counts)} != {rows}:
        raise Unavailable("the worker broke the contract: a board was not answered once")
    return whole


def _move_counts(run: pb.BoardResults) -> pa.Array:
    """On the wire, numbers under 128 are an array of bytes already."""
    alone, rows = pb.BoardResults(), len(run.verdicts)
    alone.CopyFrom(run)
    for name in ("first_index", "verdicts", "sides_to_move", "details"):
        alone.ClearField(name)
    alone.DiscardUnknownFields()
    encoded = alone.SerializeToString()
    if len(encoded) == 1 + len(varint(rows)) + rows:
        return _wrap(encoded[-rows:], pa.uint8(), rows).cast(pa.int64())
    return _wrap(array("q", run.legal_move_counts), pa.int64(), rows)


def _wrap(values: "bytes | array[int]", kind: pa.DataType, rows: int) -> pa.Array:
    return pa.Array.from_buffers(kind, rows, [None, pa.py_buffer(values)])
