"""The columns that some options ask for, and the request that answers them."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import pyarrow as pa

from queenside._boards import Batch, Reading, ShortBatch, in_batches
from queenside._codes import error_number
from queenside._columns import COLUMNS, Rows
from queenside._games import Detail
from queenside._options import BoardOptions, request_for
from queenside._results import Results, gather
from queenside._send import Send
from queenside.v1 import evaluator_pb2 as pb

_ANNOTATIONS = {"comment", "clock", "eval"}
_ERRORS = {"error", "error_code"}
_OF_PLIES = (
    *("row", "ply", "fen", "played", "played_san"),
    *("verdict", "side_to_move", "legal_moves", "draws"),
)
_HELPMATES = {"can_mate", "white_helpmate", "black_helpmate", "result_agrees"}
_LISTS = {pb.COLUMN_MOVES, pb.COLUMN_MOVES_SAN, pb.COLUMN_MOVE_IDS, pb.COLUMN_ATTACKS}
# The answers to this many boards are sure to fit the one response of a unary call.
_UNARY_BOARDS = 64
# A response this short holds no detail.
_PLAIN_VERDICT_BYTES = 14
# These need every move that led to a board.
_OF_GAMES = {"plies_played", "false_marks", "result_agrees"}


class Layout:
    def __init__(self, options: BoardOptions, grades: bool) -> None:
        request = request_for(options)
        asked, names = request.board_options, _names(options, grades)
        self._columns = [COLUMNS[name] for name in names]
        self.schema = _schema(names)

        self._input_places = [place for place, name in enumerate(names) if name == "input"]
        self._verdicts: dict[bytes, list[pa.Array]] = {}

        # What is not named is not computed.
        tested = _names_in(asked.conditions)
        filters = ["mate"] if tested & {"mate", "unique_key", "unique_line", "missed_mate"} else []
        used = [*names, *(name for name in COLUMNS if name in tested)]
        needs = " ".join([*filters, *(COLUMNS[name].needs for name in used)])
        if "mate" not in needs:
            asked.ClearField("mate")
        elif "solution" in used and asked.HasField("mate"):
            asked.mate.solution = True
        asked.perft_divide = "divide" in needs and asked.HasField("perft_depth")
        if "perft" not in needs and not asked.perft_divide:
            asked.ClearField("perft_depth")
            asked.ClearField("no_perft_hash")
        self._wire = [column.wire for column in self._columns if column.wire]
        asked.columns.extend(self._wire)  # type: ignore[arg-type]
        asked.typed_columns = bool(self._wire)
        asked.annotations = asked.plies and not _ANNOTATIONS.isdisjoint(used)
        self.selects = bool(asked.conditions) or asked.first_match
        self._tested, extract = tested, options.get("extract") or False
        if extract and not grades:
            raise ValueError("extract needs grade")
        detail = Detail.MOVES if asked.plies or _OF_GAMES.intersection(used) else Detail.POSITION
        self._reading = Reading(
            Detail.COMMENTS if asked.annotations else detail, asked.plies, extract
        )
        self.settings, self.plies = request.SerializeToString(), asked.plies
        is_slow = asked.HasField("mate") or asked.HasField("perft_depth") or asked.plies
        is_slow |= not _HELPMATES.isdisjoint(used)
        self._may_be_unary = not is_slow and not asked.HasField("size")
        self.batch_boards = _batch_boards(asked, is_slow)

    @staticmethod
    def of(options: BoardOptions, grades: bool) -> "Layout":
        items = options.items()
        return _remembered(
            tuple((n, tuple(v) if isinstance(v, list) else v) for n, v in items), grades
        )

    def batches(self, boards: Any, claims: Any, rows: int, *sizes: int) -> Iterator[Batch]:
        """`sizes` are the most bytes of a batch and of a board."""
        return in_batches(boards, claims, self._reading, rows, *sizes)

    def report(self, unseen: Sequence[tuple[int, str]]) -> None:
        """Warns of errors that have no row or no column, unless a condition names them."""
        if unseen and _ERRORS.isdisjoint(self._tested):
            count, (row, message) = len(unseen), min(unseen)
            errors = "1 error" if count == 1 else f"{count} errors"
            warnings.warn(f"{errors} left out, the first in row {row}: {message}", stacklevel=4)

    def answer(self, first_row: int, batch: Batch, send: Send) -> pa.RecordBatch:
        boards = len(batch.texts)
        is_unary = self._may_be_unary and boards <= _UNARY_BOARDS
        place = pb.EvaluateRequest(rows_before=first_row - 1 if self.selects else 0)
        request = self.settings + place.SerializeToString() + batch.encode()
        results = gather(send(request, is_unary), boards, self.plies, self.selects)
        return self._rows(first_row, batch, results)

    def _rows(self, first_row: int, batch: Batch, results: Results) -> pa.RecordBatch:
        starts, row = [], 0
        for length in results.lengths or [] if batch.errors else []:
            starts.append(row)
            row += length
        for index, known in batch.errors.items():
            error = results.details[starts[index] if self.plies else results.row_of(index)].error
            error.code = error_number(known.code)  # type: ignore[assignment]
            error.message = known.message
        rows = Rows(first_row, batch, results, len(results))
        table = pa.RecordBatch.from_arrays(
            [column.build(rows) for column in self._columns], schema=self.schema
        )
        errors = {row: own for row, own in results.details.items() if own.error.code}
        shows_errors = not _ERRORS.isdisjoint(self.schema.names)
        unseen = [row for row, own in errors.items() if own.unmatched or not shows_errors]
        self.report([(first_row + rows.board_of(row), errors[row].error.message) for row in unseen])
        unmatched = {row for row in unseen if errors[row].unmatched}
        if not unmatched:
            return table
        return table.filter(pa.array([row not in unmatched for row in range(len(table))]))

    def answer_short(self, batch: ShortBatch, send: Send) -> pa.RecordBatch:
        """One plain verdict is one of a few hundred answers, so its columns are built only once."""
        if not self._may_be_unary or self._wire or self.selects or len(batch.texts) > 1:
            return self.answer(1, batch, send)
        responses = send(self.settings + batch.encode(), True)
        key = responses[-1].SerializeToString()
        if (known := self._verdicts.get(key)) is None:
            table = self.answer(1, batch, lambda *_, **__: responses)
            if len(responses) == 1 and len(key) <= _PLAIN_VERDICT_BYTES:
                self._verdicts[key] = table.columns
            return table
        columns = known.copy()
        for place in self._input_places:
            columns[place] = batch.texts
        return pa.RecordBatch.from_arrays(columns, schema=self.schema)


def _schema(names: Sequence[str]) -> pa.Schema:
    """With one null, pandas rounds a 64-bit column to floats, unless its notes give a dtype."""
    exact = [
        {"name": name, "field_name": name, "pandas_type": "uint64", "numpy_type": "UInt64"}
        | {"metadata": None}
        for name in names
        if COLUMNS[name].kind == pa.uint64()
    ]
    notes = {"index_columns": [], "column_indexes": [], "columns": exact}
    fields = [(name, COLUMNS[name].kind) for name in names]
    return pa.schema(fields, {"pandas": json.dumps(notes)} if exact else None)


def _names_in(conditions: Iterable[str]) -> set[str]:
    """Each word that is not in a text. The worker parses them, and says what is wrong."""
    return {word.lower() for text in conditions for word in re.findall(r"'[^']*'|(\w+)", text)}


def _batch_boards(asked: pb.BoardOptions, is_slow: bool) -> int:
    """Slow boards travel in small batches, to spread well; so do boards with large answers."""
    has_lists = bool(_LISTS.intersection(asked.columns))
    has_more = asked.HasField("perft_depth") or asked.plies or has_lists
    if asked.mate.solution:
        return 4
    if 0 < asked.mate.max_moves <= 2 and not has_more:
        return 4096
    if is_slow or asked.HasField("size"):
        return 256
    return 4096 if has_lists else 32_768


@lru_cache(maxsize=64)
def _remembered(options: Any, grades: bool) -> Layout:
    return Layout(BoardOptions(**dict(options)), grades)  # type: ignore[typeddict-item]


def _names(options: BoardOptions, grades: bool) -> list[str]:
    plies, mate = bool(options.get("plies")), options.get("mate") is not None
    if plies and grades:
        raise ValueError("plies and grade do not go together")
    is_given = {
        "": True,
        "its name": False,
        "fen": bool(options.get("fen")),
        "explain": bool(options.get("explain")),
        "mate": mate,
        "any_mate": bool(options.get("any_mate")),
        "mate, by name": False,
        "mate, if asked": True,
        "perft": options.get("perft") is not None,
        "divide": bool(options.get("divide")),
        "plies": plies,
        "grade": grades,
        "plies or grade": plies or grades,
        "mate, and plies or grade": mate and (plies or grades),
    }
    named = options.get("columns")
    if named is None:
        usual = [name for name, c in COLUMNS.items() if is_given[c.needs] and not c.is_extra]
        flags = ("explain", "mate", "any_mate", "perft", "divide")
        flagged = [name for name in usual if COLUMNS[name].needs in flags]
        return [*_OF_PLIES, *flagged, "error", "error_code"] if plies else usual
    if isinstance(named, str) or not named or len(set(named)) < len(named):
        raise ValueError(f"columns is {named!r}, expected a list of different names")
    for name in named:
        if name not in COLUMNS:
            nearest = get_close_matches(str(name), COLUMNS, n=1, cutoff=0)[0]
            raise ValueError(f"{name!r} is no column; the nearest is {nearest!r}")
        needs = COLUMNS[name].needs
        needs = {"any_mate": "mate", "mate, by name": "mate", "divide": "perft"}.get(needs, needs)
        if not is_given[needs] and needs not in ("its name", "fen", "explain"):
            raise ValueError(f"the column {name} needs {needs}")
    return list(named)
