"""Streams of blocks of rows, cut and shuffled. A block has one array for each of its keys."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from queenside._errors import InputError

Block = dict[str, NDArray[Any]]

# At its end, a shuffle empties its buffer in blocks of about this size.
_LEAVING_ROWS = 1 << 14


def in_sizes(blocks: Iterator[Block], size: int) -> Iterator[Block]:
    """Each but the last has `size` rows, in new arrays. An error comes after the good rows."""
    parts: list[Block] = []
    room = size
    try:
        for block in blocks:
            start, rows = 0, _rows(block)
            while start < rows:
                stop = min(rows, start + room)
                parts.append(_slice(block, slice(start, stop)))
                start, room = stop, room - (stop - start)
                if not room:
                    whole, parts, room = _join(parts), [], size
                    yield whole
    except InputError:
        yield from [_join(parts)] if parts else []
        raise
    yield from [_join(parts)] if parts else []


def first_rows(blocks: Iterator[Block], limit: int) -> Iterator[Block]:
    for block in blocks:
        yield _slice(block, slice(limit))
        if (limit := limit - _rows(block)) <= 0:
            return


def shuffled(
    blocks: Iterator[Block], capacity: int, random: np.random.Generator
) -> Iterator[Block]:
    """The first blocks fill a buffer. Each later one replaces random rows, which then leave.

    No block may be larger than the first. The order depends on the sizes of the blocks.
    """
    waiting: list[Block] = []
    buffer: Block = {}
    held, damage = 0, None
    try:
        for block in blocks:
            if held < capacity:
                waiting.append(block)
                held += _rows(block)
                continue
            buffer, waiting = buffer or _join(waiting), []
            places = random.choice(held, _rows(block), replace=False)
            yield _take(buffer, places)
            for key, values in block.items():
                _whole_rows(buffer[key])[places] = _whole_rows(values)
    except InputError as error:
        damage = error
    buffer, waiting = buffer or _join(waiting), []
    for places in np.array_split(random.permutation(held), 1 + held // _LEAVING_ROWS):
        yield _take(buffer, places)
    if damage:
        raise damage


def _rows(block: Block) -> int:
    return len(next(iter(block.values()), ()))


def _slice(block: Block, rows: slice) -> Block:
    return {key: values[rows] for key, values in block.items()}


def _take(block: Block, places: NDArray[np.int64]) -> Block:
    return {key: values.take(places, axis=0) for key, values in block.items()}


def _join(parts: list[Block]) -> Block:
    return {key: np.concatenate([part[key] for part in parts]) for key in next(iter(parts), ())}


def _whole_rows(values: NDArray[Any]) -> NDArray[Any]:
    """A view with one item for each row, which NumPy copies several times as fast."""
    return values.view(f"V{values.strides[0]}")[:, 0] if values.ndim == 2 else values
