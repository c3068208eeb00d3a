"""A column of Arrow as NumPy arrays that have one type in every batch."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Our whole numbers and flags that every position with a move has, so that they need no NaN.
_NEVER_EMPTY = re.compile(
    "(queenside_)?(row|ply|legal_moves|piece_count|zobrist|plies_played|false_marks|played_en_passant)"
)
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# How PGN and tables say that there is no value, in lower case.
_MISSING = pa.array(["", "?", "-", "nan", "na", "n/a", "null"])
# A float has every whole number below this one.
_EXACT = 2.0**53


def converter(name: str, first_values: list[pa.Array]) -> Callable[[pa.Array], NDArray[Any]]:
    """Numbers become floats, with NaN for a missing one. Other values become Python objects.

    A column of text counts as numbers if its first values do.
    """
    if _NEVER_EMPTY.fullmatch(name) or any(
        pa.types.is_temporal(part.type) for part in first_values
    ):
        return _as_it_is
    if not _are_numbers(first_values):
        return _objects
    has_warned = False

    def floats(values: pa.Array) -> NDArray[Any]:
        nonlocal has_warned
        numbers, misfits = _floats(values)
        if len(misfits) and not has_warned:
            has_warned = True
            warnings.warn(
                f"the column {name} starts with numbers, so {misfits[0].as_py()!r} and any other "
                "value that a float cannot hold is NaN",
                stacklevel=1,
            )
        return numbers

    return floats


def _are_numbers(parts: list[pa.Array]) -> bool:
    if not parts:
        return False
    kind = _plain(parts[0]).type
    is_text = kind == pa.string() and any(part.null_count < len(part) for part in parts)
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    may_be = is_text or any(test(kind) for test in tests)
    return may_be and not any(len(_floats(part)[1]) for part in parts)


def _floats(values: pa.Array) -> tuple[NDArray[np.float64], pa.Array]:
    """The numbers, and the values that they lose."""
    values = present = _plain(values)
    if values.type == pa.string():
        texts = pc.utf8_trim_whitespace(values)
        present = pc.if_else(pc.is_in(pc.utf8_lower(texts), _MISSING), None, texts)
        values = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None)
    numbers = np.array(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    if pa.types.is_floating(values.type):
        return numbers, values[:0]
    numbers[np.abs(numbers) >= _EXACT] = np.nan
    return numbers, present.filter(np.isnan(numbers)).drop_null()


def _plain(values: pa.Array) -> pa.Array:
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    return values.cast(pa.string()) if "string" in str(values.type).partition("<")[0] else values


def _as_it_is(values: pa.Array) -> NDArray[Any]:
    return np.asarray(values.to_numpy(zero_copy_only=False))


def _objects(values: pa.Array) -> NDArray[np.object_]:
    return np.fromiter(values.to_pylist(), object, len(values))
