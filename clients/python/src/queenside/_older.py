"""Columns from released workers, which give them as text, or only in each board's details."""

from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc

from queenside._results import Results
from queenside.v1 import evaluator_pb2 as pb


def older_forms(request: pb.EvaluateRequest, grades: bool) -> list[pb.EvaluateRequest]:
    """The same questions in the words of ever older workers."""
    as_text = pb.EvaluateRequest()
    as_text.CopyFrom(request)
    as_text.board_options.typed_columns = as_text.board_options.annotations = False
    forms = [as_text] if request.board_options.typed_columns else []
    oldest = None if grades else _without_columns(as_text)
    return forms if oldest is None else [*forms, oldest]


def blank_as_null(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.not_equal(texts, ""), texts, None)


def from_lines(kind: pa.DataType, text: str) -> pa.Array:
    lines = blank_as_null(pc.split_pattern(pa.array([text], pa.string()), "\n").values[:-1])
    if pa.types.is_map(kind):
        return _attacks(lines)
    return (pc.split_pattern(lines, " ") if pa.types.is_list(kind) else lines).cast(kind)


def _attacks(lines: pa.Array) -> pa.Array:
    pieces = pc.split_pattern(pc.utf8_rtrim(lines, ";"), ";")
    halves = pc.split_pattern(pieces.values, ":")
    targets = pc.split_pattern(blank_as_null(pc.list_element(halves, 1)), " ")
    # A piece that attacks nothing has an empty list, and a row with an error no map.
    targets = pa.ListArray.from_arrays(targets.offsets, targets.values)
    offsets = pc.if_else(
        pa.concat_arrays([lines.is_valid(), pa.array([True])]), pieces.offsets, None
    )
    return pa.MapArray.from_arrays(offsets, pc.list_element(halves, 0), targets)


def _words(words: Iterable[str]) -> str:
    return " ".join(words).strip()


# A worker that knows no columns gives these in each board's detail.
_IN_DETAILS: dict[int, Callable[[pb.BoardDetail], str]] = {
    pb.COLUMN_FEN: lambda d: d.fen,
    pb.COLUMN_MOVES: lambda d: _words(move.uci for move in d.explanation.legal_moves),
    pb.COLUMN_MOVES_SAN: lambda d: _words(move.san for move in d.explanation.legal_moves),
    pb.COLUMN_CHECKERS: lambda d: _words(d.explanation.checkers),
    pb.COLUMN_PINNED: lambda d: _words(d.explanation.pinned),
    pb.COLUMN_KING_ESCAPES: lambda d: _words(d.explanation.king_escapes),
    pb.COLUMN_ATTACKS: lambda d: "".join(
        f"{piece.square}:{_words(piece.attacks)};" for piece in d.explanation.pieces
    ),
}


def _without_columns(request: pb.EvaluateRequest) -> pb.EvaluateRequest | None:
    """The same questions for such a worker, if it can answer them."""
    older = pb.EvaluateRequest()
    older.CopyFrom(request)
    options, columns = older.board_options, set(request.board_options.columns)
    if options.plies or options.perft_divide or not columns <= _IN_DETAILS.keys():
        return None
    options.ClearField("columns")
    options.ClearField("no_perft_hash")
    options.include_fen, options.explain = pb.COLUMN_FEN in columns, bool(columns - {pb.COLUMN_FEN})
    return None if older == request else older


def take_from_details(results: Results, columns: Iterable[int]) -> None:
    details = [results.details.get(row, pb.BoardDetail()) for row in range(len(results))]
    for column in columns:
        results.texts[column] = [_IN_DETAILS[column](detail) + "\n" for detail in details]
