"""What a worker has made of some options: the table's schema, and the request that fills it."""

import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa

from queenside._boards import Batch, Reading, in_batches
from queenside._claims import Extract, Graded
from queenside._errors import QueryError, TaskError
from queenside._games import Detail
from queenside._options import BoardOptions, as_json
from queenside._typed import TYPES
from queenside.v1 import evaluator_pb2 as pb

# A batch costs Python more than it costs Rust, so ours are this many times as large.
_BATCH_FACTOR = 4


class Layout:
    def __init__(self, query: str, plan: pb.QueryPlan, extract: Extract) -> None:
        asked = plan.request.board_options
        self.query, self.plan, self.schema = query, plan, _schema(plan.columns)
        self.plies, self.selects = asked.plies, bool(asked.conditions) or asked.first_match
        self.batch_boards = _BATCH_FACTOR * plan.boards_per_batch
        detail = Detail.MOVES if plan.needs_history else Detail.POSITION
        self._reading = Reading(
            Detail.COMMENTS if plan.needs_comments else detail, self.plies, extract
        )

    def batches(self, boards: Any, graded: Graded, rows: int, *sizes: int) -> Iterator[Batch]:
        """`sizes` are the most bytes of a batch and of a board."""
        return in_batches(boards, graded, self._reading, rows, *sizes)

    def report(self, unseen: Sequence[tuple[int, str]]) -> None:
        """Warns of errors that have no row or no column, unless a condition names them."""
        if unseen and not self.plan.tests_errors:
            count, (row, message) = len(unseen), min(unseen)
            errors = "1 error" if count == 1 else f"{count} errors"
            warnings.warn(f"{errors} left out, the first in row {row}: {message}", stacklevel=4)


def layouts_by(
    plan_query: Callable[[str], pb.QueryPlan],
) -> Callable[[BoardOptions, Graded], Layout]:
    """A function from options, and what is graded, to their layout. It asks only once."""

    @lru_cache(maxsize=64)
    def remembered(items: Any, given: tuple[bool, bool]) -> Layout:
        options: Any = dict(items)
        query = as_json(options, given)
        try:
            return Layout(query, plan_query(query), options.get("extract") or False)
        except TaskError as error:
            raise QueryError(error.code, error.message) from None

    def layout_of(options: BoardOptions, graded: Graded) -> Layout:
        items = ((name, tuple(v) if isinstance(v, list) else v) for name, v in options.items())
        return remembered(tuple(items), graded.given())

    return layout_of


def _schema(columns: Sequence[pb.ColumnInfo]) -> pa.Schema:
    """With one null, pandas rounds a 64-bit column to floats, unless its notes give a dtype."""
    exact = [
        {"name": column.name, "field_name": column.name, "metadata": None}
        | {"pandas_type": "uint64", "numpy_type": "UInt64"}
        for column in columns
        if column.type == "uint64"
    ]
    notes = {"index_columns": [], "column_indexes": [], "columns": exact}
    fields = [(column.name, TYPES[column.type]) for column in columns]
    return pa.schema(fields, {"pandas": json.dumps(notes)} if exact else None)
