"""Whatever holds many boards or moves, in pieces of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import length_hint
from typing import Any

import pyarrow as pa

# What a data frame, one board, one game and one chat message have.
_NO_SEQUENCE = ("columns", "fen", "mainline", "items")
# The most items that are taken before their size is looked at.
_STEP = 256
# A piece of an Arrow column usually shares its memory, so it may be this many times larger.
_SLACK = 8


def as_sequence(items: Any, what: str) -> Iterable[Any]:
    """An Arrow array, a series of Polars, or anything else to iterate over."""
    is_series = hasattr(items, "dtype") and (hasattr(items, "iloc") or hasattr(items, "to_arrow"))
    if is_series and hasattr(items, "iloc"):
        items = items if items.dtype == object else pa.array(items)
    elif is_series:
        # Polars gives Arrow only the addresses of objects.
        items = items.to_list() if str(items.dtype) == "Object" else items
    elif isinstance(items, str | bytes) or any(hasattr(items, name) for name in _NO_SEQUENCE):
        items = None
    elif not isinstance(items, pa.Array | pa.ChunkedArray):
        if hasattr(items, "__arrow_c_stream__"):
            items = pa.chunked_array(items)
        elif hasattr(items, "__arrow_c_array__"):
            items = pa.array(items)
    # A table comes through Arrow's interface as one column of structs.
    is_table = what != "grade" and pa.types.is_struct(getattr(items, "type", pa.null()))
    if is_table or not (isinstance(items, Iterable) or hasattr(items, "__getitem__")):
        raise TypeError(f"{what} must be a sequence, such as a list or one column")
    return items  # type: ignore[no-any-return]


def pieces(
    items: Any, rows: int, size: int, to_text: Callable[[Any], Any]
) -> Iterator[list[Any] | pa.Array]:
    """Each has at most `rows` items, and ends at about `size` bytes."""
    is_polars = hasattr(items, "to_arrow") and hasattr(items, "dtype")
    if is_polars or isinstance(items, pa.Array | pa.ChunkedArray):
        return _slices(items, rows, _SLACK * size)
    return _lists(iter(items), rows, size, to_text)


def _slices(column: Any, rows: int, size: int) -> Iterator[pa.Array]:
    start = 0
    while start < len(column):
        part = column[start : start + rows]
        while len(part) > 1 and _bytes_of(part) > size:
            part = part[: len(part) // 2]
        start += len(part)
        part = part.to_arrow() if hasattr(part, "to_arrow") else part
        if isinstance(part, pa.ChunkedArray):
            part = part.chunk(0) if part.num_chunks == 1 else part.combine_chunks()
        yield part


def _bytes_of(part: Any) -> int:
    """A slice of views or of a dictionary reports its whole array's buffers, so it counts as 0."""
    if hasattr(part, "to_arrow"):
        return int(part.str.len_bytes().cast(int).sum()) if str(part.dtype) == "String" else 0
    is_shared = pa.types.is_dictionary(part.type) or str(part.type).endswith("_view")
    return 0 if is_shared else int(part.nbytes)


def _lists(
    items: Iterator[Any], rows: int, size: int, to_text: Callable[[Any], Any]
) -> Iterator[list[Any]]:
    piece: list[Any] = []
    taken, step = 0, 16
    while some := list(islice(items, min(step, rows - len(piece)))):
        if set(map(type, some)) == {str}:
            length = sum(map(len, some))
        else:
            some = [to_text(item) for item in some]
            length = sum(map(length_hint, some))
        piece += some
        taken, step = taken + length, max(1, min(_STEP, 2 * step, len(some) * size // (length + 1)))
        if taken >= size or len(piece) == rows:
            yield piece
            piece, taken = [], 0
    if piece:
        yield piece
