"""The responses to one batch as one run of rows, after checking that they keep the contract."""

from array import array
from collections.abc import Callable, Iterable, Sequence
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
    # By column, the lines of each run.
    texts: dict[int, list[str]]
    # The number of rows of each game. `None` without plies.
    lengths: list[int] | None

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


def gather(responses: Sequence[pb.EvaluateResponse], boards: int, plies: bool) -> Results:
    results = Results(pb.BoardResults(), {}, {}, [] if plies else None)
    if results.lengths is None:
        runs = (run for response in responses for run in response.boards)
        for run in sorted(runs, key=lambda run: run.first_index):
            _append(results, run, 0)
        _require(len(results) == boards)
    else:
        parts, start = (part for response in responses for part in response.games), 0
        for part in sorted(parts, key=lambda part: part.index):
            _require(part.index == len(results.lengths))
            _append(results, part.plies, start)
            if part.complete:
                results.lengths.append(len(results) - start)
                start = len(results)
        _require(len(results.lengths) == boards and start == len(results))
    return results


def _append(results: Results, run: pb.BoardResults, start: int) -> None:
    """The run's indexes count from the row `start`."""
    rows = len(run.verdicts)
    _require(start + run.first_index == len(results))
    _require(len(run.sides_to_move) == len(run.legal_move_counts) == rows)
    if not (run.first_index or run.details or run.columns or results.run.verdicts):
        results.run = run
        run.DiscardUnknownFields()
        return
    results.details.update((start + detail.index, detail) for detail in run.details)
    for text in run.columns:
        results.texts.setdefault(text.column, []).append(text.lines)
    plain = pb.BoardResults()
    plain.CopyFrom(run)
    for name in ("first_index", "details", "columns"):
        plain.ClearField(name)
    plain.DiscardUnknownFields()
    results.run.MergeFrom(plain)


def _require(holds: bool) -> None:
    if not holds:
        raise Unavailable("the worker broke the contract: a board was not answered once")


def wrap(values: "bytes | array[int]", kind: pa.DataType) -> pa.Array:
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


@lru_cache(maxsize=256)
def one_number(number: int) -> pa.Array:
    """Making an array costs more than all else about one board."""
    return pa.array([number], pa.int64())


def _words(words: Iterable[str]) -> str:
    return " ".join(words).strip()


# A worker that knows no columns gives these in each board's detail.
IN_DETAILS: dict[int, Callable[[pb.BoardDetail], str]] = {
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


def older_form(request: pb.EvaluateRequest) -> pb.EvaluateRequest | None:
    """The same questions for such a worker, if it can answer them."""
    older = pb.EvaluateRequest()
    older.CopyFrom(request)
    options, columns = older.board_options, set(request.board_options.columns)
    if options.plies or options.perft_divide or not columns <= IN_DETAILS.keys():
        return None
    options.ClearField("columns")
    options.ClearField("no_perft_hash")
    options.include_fen, options.explain = pb.COLUMN_FEN in columns, bool(columns - {pb.COLUMN_FEN})
    return None if older == request else older


def take_from_details(results: Results, columns: Iterable[int]) -> None:
    details = [results.details.get(row, pb.BoardDetail()) for row in range(len(results))]
    for column in columns:
        results.texts[column] = [IN_DETAILS[column](detail) + "\n" for detail in details]
