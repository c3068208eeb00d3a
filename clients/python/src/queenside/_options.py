"""The options of `queenside eval`, as keywords."""

import json
import operator
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal, TypedDict


class BoardOptions(TypedDict, total=False):
    """Each means what the flag of `queenside eval` with that name does."""

    side: Literal["white", "black"] | None
    chess960: bool
    strict: bool
    literal_colors: bool
    size: str | tuple[int, int] | None
    fen: bool
    explain: bool
    mate: int | None
    keys: Literal["shortest", "all", "one"] | None
    defending: bool
    any_mate: bool
    perft: int | None
    divide: bool
    no_perft_hash: bool
    task_timeout: float | timedelta | None
    columns: Sequence[str] | None
    plies: bool
    where: str | Sequence[str] | None
    first_match: bool
    extract: bool | str | re.Pattern[str] | None


def as_json(options: BoardOptions, graded: tuple[bool, bool]) -> str:
    """The query that a worker resolves. The worker says what is wrong with it."""
    if unknown := sorted(options.keys() - BoardOptions.__optional_keys__):
        raise TypeError(f"{unknown[0]!r} is not an option of evaluate")
    query = {**options, "extract": bool(options.get("extract"))}
    query["grade"], query["answer_key"] = graded
    return json.dumps(query, default=_plain)


def positive(name: str, value: int, most: int = 2**32 - 1) -> int:
    """A keyword's value, which must be a whole number from 1."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} is {value!r}, expected an integer")
    if isinstance(value, bool) or not 1 <= operator.index(value) <= most:
        raise ValueError(f"{name} is {value}, expected 1 to {most}")
    return operator.index(value)


def _plain(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    # The numbers and arrays of NumPy have `tolist`.
    return value.tolist() if hasattr(value, "tolist") else list(value)


def checked_pieces(table_pieces: int | None) -> int | None:
    """The most pieces in an endgame table, or None for the worker's default."""
    if table_pieces is not None and not 2 <= positive("table_pieces", table_pieces) <= 5:
        raise ValueError(f"table_pieces is {table_pieces}, expected 2 to 5")
    return table_pieces
