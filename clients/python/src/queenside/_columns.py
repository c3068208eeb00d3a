"""The columns of `queenside eval`, each built from a batch's results. An empty value is null."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from queenside._boards import FEW, Batch
from queenside._codes import error_name
from queenside._errors import Unavailable
from queenside._results import Results, one_number, wrap
from queenside._typed import from_buffers
from queenside.v1 import evaluator_pb2 as pb

_WORDS = pa.list_(pa.string())
_ATTACKS = pa.map_(pa.string(), _WORDS)
# Both are indexed by their numbers on the wire.
_VERDICTS = (None, "safe", "check", "checkmate", "stalemate", None)
_SIDES = (None, "white", "black")


@dataclass
class Rows:
    """A batch with its results. `first` is the number of its first board."""

    first: int
    batch: Batch
    results: Results
    count: int

    @cached_property
    def boards(self) -> pa.Array:
        """For each row, the index of its board. It is needed only with plies or conditions."""
        if (lengths := self.results.lengths) is None:
            return pa.array(self.results.indexes, pa.int64())
        starts = pc.cumulative_sum(pa.array([0, *lengths], pa.int32()))
        return pc.list_parent_indices(pa.ListArray.from_arrays(starts, pa.nulls(self.count)))

    @property
    def is_one_for_each(self) -> bool:
        return self.results.lengths is None and self.results.indexes is None

    def board_of(self, row: int) -> int:
        return row if self.is_one_for_each else int(self.boards[row].as_py())

    def plies(self) -> Iterable[int]:
        lengths, indexes = self.results.lengths or [], self.results.indexes
        return chain.from_iterable(map(range, lengths)) if indexes is None else indexes

    @cached_property
    def detail_places(self) -> pa.Array:
        """For each row, the place of its detail from 1, or else 0."""
        places = array("i", bytes(4 * self.count))
        for place, row in enumerate(self.results.details, 1):
            places[row] = place
        return wrap(places, pa.int32())

    def where_answered(self, values: pa.Array) -> pa.Array:
        verdicts = bytes(self.results.run.verdicts)
        if pb.VERDICT_ERROR not in verdicts:
            return values
        return pc.if_else(pc.not_equal(wrap(verdicts, pa.uint8()), pb.VERDICT_ERROR), values, None)


@dataclass(frozen=True)
class Column:
    kind: pa.DataType
    build: Callable[[Rows], pa.Array]
    # The option that brings it, or that it cannot do without.
    needs: str = ""
    # What the worker is asked for.
    wire: int | None = None
    # It comes only by name, and leaves that name to a column of the input.
    is_extra: bool = False


def _row(rows: Rows) -> pa.Array:
    if not rows.is_one_for_each:
        return pc.add(rows.boards, rows.first)
    if rows.count == 1:
        return one_number(rows.first)
    if rows.count <= FEW:
        return wrap(array("q", range(rows.first, rows.first + rows.count)), pa.int64())
    return pc.cumulative_sum(pa.repeat(1, rows.count), start=rows.first - 1)


def _input(rows: Rows) -> pa.Array:
    inputs = rows.batch.inputs()
    return inputs if rows.is_one_for_each else inputs.take(rows.boards)


def _ply(rows: Rows) -> pa.Array:
    return rows.where_answered(wrap(array("q", rows.plies()), pa.int64()))


@lru_cache(maxsize=256)
def _spelled(numbers: bytes, names: tuple[str | None, ...]) -> pa.Array:
    return pa.array([names[number] for number in numbers], pa.string())


def _named(field: str, names: tuple[str | None, ...]) -> Column:
    def build(rows: Rows) -> pa.Array:
        numbers = bytes(getattr(rows.results.run, field))
        if len(numbers) <= FEW:
            return _spelled(numbers, names)
        return pa.array(names, pa.string()).take(wrap(numbers, pa.uint8()))

    return Column(pa.string(), build)


def _detail(kind: pa.DataType, value: Callable[[pb.BoardDetail], Any], needs: str = "") -> Column:
    one_null = pa.nulls(1, kind)

    def build(rows: Rows) -> pa.Array:
        details = rows.results.details
        values = [value(detail) for detail in details.values()] if details else []
        if values.count(None) == len(values):
            return one_null if rows.count == 1 else pa.nulls(rows.count, kind)
        return pa.array([None, *values], kind).take(rows.detail_places)

    return Column(kind, build, needs)


def _flags(field: str, enum: Any, prefix: str) -> Column:
    names = {number: name.removeprefix(prefix).lower() for name, number in enum.items() if number}
    return _detail(_WORDS, lambda d: [names[n] for n in getattr(d, field) if n in names] or None)


def _computed(name: str, kind: pa.DataType, needs: str) -> tuple[str, Column]:
    """A column that the worker fills."""
    wire = pb.Column.Value(f"COLUMN_{name.upper()}")

    def build(rows: Rows) -> pa.Array:
        if not rows.count:
            return pa.array([], kind)
        values = from_buffers(kind, rows.results.typed.get(wire, []))
        if len(values) != rows.count:
            raise Unavailable("the worker broke the contract: a column is missing")
        return values

    return name, Column(kind, build, needs, wire)


def _annotated(kind: pa.DataType, value: Callable[[pb.Annotation], Any]) -> Column:
    return _detail(kind, lambda detail: value(detail.annotation), "plies")


def _clock_seconds(annotation: pb.Annotation) -> float | None:
    return annotation.clock_seconds if annotation.HasField("clock_seconds") else None


def _uci(moves: Iterable[pb.Move]) -> list[str] | None:
    return [move.uci for move in moves] or None


def _san(moves: Iterable[pb.Move]) -> list[str] | None:
    return [move.san for move in moves] or None


def _mate_status(detail: pb.BoardDetail) -> str | None:
    return (None, "found", "none", "unknown", "proven")[detail.mate.status]


def _mate_in(detail: pb.BoardDetail) -> int | None:
    is_known = detail.mate.status == pb.MATE_STATUS_FOUND or detail.mate.mate_in > 0
    return detail.mate.mate_in if is_known else None


def _mate_within(detail: pb.BoardDetail) -> int | None:
    return detail.mate.mate_within if detail.mate.HasField("mate_within") else None


def _perft(detail: pb.BoardDetail) -> int | None:
    return detail.perft_nodes if detail.HasField("perft_nodes") else None


def _divide(detail: pb.BoardDetail) -> list[str] | None:
    return [f"{part.move.uci}:{part.nodes}" for part in detail.divide] or None


def _error_code(detail: pb.BoardDetail) -> str | None:
    return error_name(detail.error.code) if detail.error.code else None


COLUMNS: dict[str, Column] = dict(
    [
        ("row", Column(pa.int64(), _row)),
        ("input", Column(pa.string(), _input)),
        ("verdict", _named("verdicts", _VERDICTS)),
        ("side_to_move", _named("sides_to_move", _SIDES)),
        ("legal_moves", Column(pa.int64(), lambda r: r.where_answered(r.results.move_counts()))),
        ("draws", _flags("draws", pb.Draw, "DRAW_")),
        ("oddities", _flags("oddities", pb.Oddity, "ODDITY_")),
        ("lone_king", _detail(pa.bool_(), lambda d: d.lone_king or None)),
        _computed("fen", pa.string(), "fen"),
        _computed("epd", pa.string(), "its name"),
        *(_computed(name, _WORDS, "explain") for name in ("checkers", "king_escapes", "pinned")),
        *(_computed(name, _WORDS, "explain") for name in ("moves", "moves_san")),
        _computed("move_ids", pa.list_(pa.uint16()), "its name"),
        _computed("attacks", _ATTACKS, "explain"),
        ("mate_status", _detail(pa.string(), _mate_status, "mate")),
        ("mate_in", _detail(pa.int64(), _mate_in, "mate")),
        ("mate_within", _detail(pa.int64(), _mate_within, "any_mate")),
        (
            "none_within",
            _detail(pa.int64(), lambda d: d.mate.none_within if d.mate.status else None, "mate"),
        ),
        ("keys", _detail(_WORDS, lambda d: _uci(d.mate.keys), "mate")),
        ("line", _detail(_WORDS, lambda d: _uci(d.mate.line), "mate")),
        ("solution", _detail(pa.string(), lambda d: d.mate.solution or None, "mate, by name")),
        ("ply", Column(pa.int64(), _ply, "plies")),
        _computed("played_status", pa.string(), "grade"),
        *(_computed(name, pa.string(), "plies or grade") for name in ("played", "played_san")),
        _computed("played_verdict", pa.string(), "plies or grade"),
        _computed("played_mate_in", pa.int64(), "mate, and plies or grade"),
        ("comment", _annotated(pa.string(), lambda a: a.comment or None)),
        ("clock", _annotated(pa.float64(), _clock_seconds)),
        ("eval", _annotated(pa.string(), lambda a: a.eval or None)),
        ("perft", _detail(pa.uint64(), _perft, "perft")),
        ("divide", _detail(_WORDS, _divide, "divide")),
        ("error", _detail(pa.string(), lambda d: d.error.message or None)),
        ("error_code", _detail(pa.string(), _error_code)),
    ]
)
_EXTRA = [
    _computed("material", pa.string(), ""),
    _computed("piece_count", pa.int64(), ""),
    _computed("zobrist", pa.uint64(), ""),
    _computed("plies_played", pa.int64(), ""),
    _computed("mate_patterns", _WORDS, "mate, if asked"),
    _computed("played_fault", pa.string(), "grade"),
    _computed("played_fen", pa.string(), "plies or grade"),
    _computed("false_marks", pa.int64(), ""),
    _computed("duals", _WORDS, "mate"),
    _computed("first_dual", pa.int64(), "mate"),
    _computed("can_mate", pa.string(), ""),
    _computed("white_helpmate", _WORDS, ""),
    _computed("black_helpmate", _WORDS, ""),
    _computed("result_agrees", pa.bool_(), ""),
    ("keys_san", _detail(_WORDS, lambda d: _san(d.mate.keys), "mate")),
    ("line_san", _detail(_WORDS, lambda d: _san(d.mate.line), "mate")),
]
COLUMNS |= {name: replace(column, is_extra=True) for name, column in _EXTRA}
