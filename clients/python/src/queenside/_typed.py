"""A worker's typed columns, wrapped as Arrow arrays without parsing."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from queenside._errors import Unavailable

_WORDS = pa.list_(pa.string())
# By their names in `ColumnInfo`.
TYPES = {
    "string": pa.string(),
    "int64": pa.int64(),
    "uint64": pa.uint64(),
    "double": pa.float64(),
    "bool8": pa.bool_(),
    "list<string>": _WORDS,
    "list<uint16>": pa.list_(pa.uint16()),
    "list<double>": pa.list_(pa.float64()),
    "map<string, list<string>>": pa.map_(pa.string(), _WORDS),
}


def from_buffers(kind: pa.DataType, runs: Sequence[tuple[int, Sequence[bytes]]]) -> pa.Array:
    """Each run is its number of rows, and the buffers of its `TypedColumn`, if it has any."""
    if not any(contents for _, contents in runs):
        return pa.nulls(sum(rows for rows, _ in runs), kind)
    arrays = []
    try:
        for rows, contents in runs:
            if not contents:
                arrays.append(pa.nulls(rows, kind))
                continue
            buffers = map(pa.py_buffer, contents)
            arrays.append(_layer(kind, buffers, next(buffers), rows))
            # Arrow trusts offsets, and these came over the network.
            arrays[-1].validate(full=True)
    except (ValueError, StopIteration) as error:
        raise Unavailable(f"the worker broke the contract: a faulty column: {error}") from error
    return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays)


def _layer(
    kind: pa.DataType,
    buffers: Iterator[pa.Buffer],
    validity: pa.Buffer | None = None,
    rows: int | None = None,
) -> pa.Array:
    """An inner layer has no nulls, and as many values as its buffer holds."""
    if pa.types.is_boolean(kind):
        return _layer(pa.uint8(), buffers, validity, rows).cast(kind)
    own = next(buffers)
    if pa.types.is_primitive(kind):
        length = own.size // (kind.bit_width // 8)
        return pa.Array.from_buffers(kind, length if rows is None else rows, [validity, own])
    length = max(own.size // 4 - 1, 0) if rows is None else rows
    if pa.types.is_string(kind):
        return pa.Array.from_buffers(kind, length, [validity, own, next(buffers)])
    if pa.types.is_map(kind):
        fields = [kind.key_field, kind.item_field]
        items = pa.StructArray.from_arrays([_layer(f.type, buffers) for f in fields], fields=fields)
    else:
        items = _layer(kind.value_type, buffers)
    if pa.types.is_floating(items.type):
        # The wire has NaN for a time that is missing.
        items = pc.if_else(pc.is_nan(items), None, items)
    return pa.Array.from_buffers(kind, length, [validity, own], children=[items])
