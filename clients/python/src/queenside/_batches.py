"""Batches of arrays for a training loop, from files of games."""

import operator
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from queenside import _native
from queenside._blocks import Block, first_rows, in_sizes, shuffled
from queenside._encodings import Encoding, EncodingName
from queenside._errors import InputError
from queenside._numbers import converter
from queenside._options import positive
from queenside._recycling import Recycler
from queenside._scan import Paths, as_texts, find_files, read

_ARRAYS = ("planes", "masks", "actions", "results")
# The key of the packed positions in a block. No column has an empty name.
_SAMPLES = ""
# The type of each column is chosen from this many positions.
_TYPED_POSITIONS = 1 << 16


def batches(
    paths: Paths,
    *,
    size: int = 4096,
    encoding: EncodingName = "simple",
    arrays: Iterable[str] = _ARRAYS,
    columns: Iterable[str] = (),
    shuffle: int | None = None,
    seed: int | Sequence[int] | None = None,
    shard: tuple[int, int] | None = None,
    limit: int | None = None,
    **options: Any,
) -> Iterator[dict[str, NDArray[Any]]]:
    """Dicts of NumPy arrays, with a row for each position that has a played move.

    `paths` and the other options, such as `where`, are those of `scan`. Every batch but the last
    has `size` rows. `arrays` picks among `planes`, `masks`, `actions` and `results`, and `columns`
    adds any of ours or the input's. `shuffle` is the number of positions in a buffer that mixes
    them by `seed`. With `shard=(i, n)`, it reads every n-th game from game i, counted from 0.
    `limit` is the most positions to read.
    """
    chosen, size = Encoding.named(encoding), positive("size", size)
    wanted, names = _names(arrays), _names(columns or ())
    if unknown := [name for name in wanted if name not in _ARRAYS]:
        raise ValueError(f"arrays names {unknown[0]!r}, expected some of {', '.join(_ARRAYS)}")
    if taken := [name for name in names if name in _ARRAYS]:
        raise ValueError(f"{taken[0]!r} is an array; for the column, write input_{taken[0]}")
    buffer = max(size, positive("shuffle", shuffle)) if shuffle else 0
    limit = None if limit is None else positive("limit", limit, 2**63)
    random = np.random.default_rng(seed)

    # A scan needs one column at least.
    given = as_texts({**options, "plies": True, "columns": names or ["row"]}, batches)
    rows = read(
        _native.Scan(find_files(paths), given, encoding, None if shard is None else _shard(shard))
    )
    next(rows)
    blocks = _blocks(rows, names, chosen)
    blocks = in_sizes(blocks if limit is None else first_rows(blocks, limit), size)
    if buffer:
        blocks = in_sizes(shuffled(blocks, buffer, random), size)
    return _unpacked(blocks, chosen, wanted + names)


def _shard(shard: Any) -> tuple[int, int]:
    with suppress(TypeError, ValueError):
        index, count = map(operator.index, shard)
        if 0 <= index < count:
            return index, count
    raise ValueError(f"shard is {shard!r}, expected (i, n) with i from 0 to n - 1")


def _names(given: Iterable[str]) -> list[str]:
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else list(given)


def _blocks(
    rows: Iterator[pa.RecordBatch], names: list[str], encoding: Encoding
) -> Iterator[Block]:
    """A row of the scan is a game or a ply. Its last three columns are lists for its positions."""
    rows, typed = _look_ahead(rows) if names else (rows, [])
    converters = [converter(name, [part[at] for part in typed]) for at, name in enumerate(names)]
    for batch in rows:
        samples, actions, results = (column.values.to_numpy() for column in batch.columns[-3:])
        block = {
            _SAMPLES: samples.reshape(-1, encoding.sample_words),
            "actions": actions,
            "results": results,
        }
        if names:
            columns, counts = _with_positions(batch)
            for name, convert, column in zip(names, converters, columns, strict=True):
                block[name] = np.repeat(convert(column), counts)
        yield block


def _with_positions(batch: pa.RecordBatch) -> tuple[list[pa.Array], NDArray[np.int64]]:
    """The named columns of the rows that have a position, and the number that each row has."""
    counts = np.diff(batch.columns[-1].offsets.to_numpy())
    has_any = pa.array(counts > 0)
    return [column.filter(has_any) for column in batch.columns[:-3]], counts[counts > 0]


def _look_ahead(
    rows: Iterator[pa.RecordBatch],
) -> tuple[Iterator[pa.RecordBatch], list[list[pa.Array]]]:
    """All the rows again, and the columns of the first positions, wherever the scan cuts those."""
    first, typed, room = [], [], _TYPED_POSITIONS
    try:
        for batch in rows:
            columns, counts = _with_positions(batch)
            fitting = int(np.searchsorted(np.cumsum(counts), room)) + 1
            if len(counts):
                first.append(batch)
                typed.append([column[:fitting] for column in columns])
            if (room := room - int(counts.sum())) <= 0:
                break
    except InputError as damage:
        rows = _raising(damage)
    return chain(first, rows), typed


def _raising(error: InputError) -> Iterator[pa.RecordBatch]:
    yield from ()
    raise error


def _unpacked(blocks: Iterator[Block], encoding: Encoding, keys: list[str]) -> Iterator[Block]:
    planes = Recycler(encoding.plane_shape, encoding.plane_type)
    masks = Recycler((encoding.actions,), np.bool_)
    samples = None
    for block in blocks:
        samples = block[_SAMPLES]
        if "planes" in keys:
            block["planes"] = encoding.write_planes(samples, planes.array(len(samples)))
        if "masks" in keys:
            block["masks"] = encoding.write_masks(samples, masks.array(len(samples)))
        yield {key: block[key] for key in keys}
    if samples is None:
        warnings.warn(
            "no position that was kept has a played move, so there is no batch", stacklevel=2
        )
