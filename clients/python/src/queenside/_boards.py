"""From whatever holds the boards to batches in their wire form, a whole array at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from queenside._errors import TaskError

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
# The tag of `EvaluateRequest.boards`.
_BOARDS_TAG = b"\x12"
_MOST_FRAMING_BYTES = 6


@dataclass(frozen=True)
class Batch:
    """Some boards, and by their index the errors that are known before they are sent."""

    texts: pa.LargeBinaryArray
    errors: dict[int, TaskError]

    def encode(self) -> bytes:
        """The boards as fields of a request. One with a known error travels as empty text."""
        texts = self.texts
        if self.errors:
            sendable = pa.array([index not in self.errors for index in range(len(texts))])
            texts = pc.if_else(sendable, texts, _binary(b""))
        lengths = pc.binary_length(texts).dictionary_encode()
        framings = [_BOARDS_TAG + varint(length) for length in lengths.dictionary.to_pylist()]
        framed = pa.array(framings, pa.large_binary()).take(lengths.indices)
        fields = pc.binary_join_element_wise(framed, texts, _binary(b""))
        return bytes(fields.buffers()[2][: pc.sum(pc.binary_length(fields)).as_py()])

    def inputs(self) -> pa.Array:
        try:
            return self.texts.cast(pa.string())
        except pa.ArrowInvalid:
            texts = self.texts.to_pylist()
            return pa.array([text and text.decode(errors="replace") for text in texts], pa.string())

    def slice(self, start: int, stop: int) -> "Batch":
        errors = {at - start: error for at, error in self.errors.items() if start <= at < stop}
        return Batch(self.texts[start:stop], errors)


def batches(boards: Iterable[Any], rows: int, size: int, board_size: int) -> Iterator[Batch]:
    """At most `rows` boards in `size` bytes each. A board over `board_size` is an error."""
    for batch in _cut(boards, rows):
        lengths = pc.binary_length(batch.texts)
        for index in pc.indices_nonzero(pc.is_null(lengths)).to_pylist():
            batch.errors.setdefault(index, TaskError("malformed", "the row has no board"))
        for index in pc.indices_nonzero(pc.greater(lengths, board_size)).to_pylist():
            message = f"the board has {lengths[index]} bytes, over the limit of {board_size}"
            batch.errors[index] = TaskError("over_limit", message)
        yield from _halve_to_fit(batch, size)


def _halve_to_fit(batch: Batch, size: int) -> Iterator[Batch]:
    rows, text_bytes = len(batch.texts), pc.sum(pc.binary_length(batch.texts)).as_py() or 0
    if rows == 1 or text_bytes + _MOST_FRAMING_BYTES * rows <= size:
        yield batch
    else:
        yield from _halve_to_fit(batch.slice(0, rows // 2), size)
        yield from _halve_to_fit(batch.slice(rows // 2, rows), size)


def _cut(boards: Any, rows: int) -> Iterator[Batch]:
    if hasattr(boards, "dtype") and boards.dtype != object and hasattr(boards, "iloc"):
        boards = pa.array(boards)
    if isinstance(boards, pa.Array | pa.ChunkedArray):
        for start in range(0, len(boards), rows):
            part = boards[start : start + rows]
            part = part.combine_chunks() if isinstance(part, pa.ChunkedArray) else part
            is_text = part.type in _TEXT_TYPES
            yield Batch(part.cast(pa.large_binary()), {}) if is_text else _read(part.to_pylist())
    else:
        items = iter(boards)
        while some := list(islice(items, rows)):
            yield _read(some)


def _read(items: list[Any]) -> Batch:
    try:
        return Batch(pa.array(items, pa.large_binary(), from_pandas=True), {})
    except (pa.ArrowException, UnicodeError):
        texts = [_text_of(item) for item in items]
        errors = {index: text for index, text in enumerate(texts) if isinstance(text, TaskError)}
        usable = [None if isinstance(text, TaskError) else text for text in texts]
        return Batch(pa.array(usable, pa.large_binary()), errors)


def _text_of(item: Any) -> bytes | TaskError | None:
    if item is None or isinstance(item, bytes):
        return item
    if isinstance(item, str):
        return item.encode(errors="surrogatepass")
    if not hasattr(item, "move_stack"):
        return TaskError("malformed", f"the row holds a {type(item).__name__}, not a board")
    if item.uci_variant != "chess":
        return TaskError("unsupported", f"the variant {item.uci_variant} is not standard chess")
    # Eight reversible plies are the fewest that can repeat a position three times.
    plies = min(len(item.move_stack), item.halfmove_clock)
    start = item if plies < 8 else item.copy(stack=plies).root()
    moves = [] if plies < 8 else ["moves", *(move.uci() for move in item.move_stack[-plies:])]
    return " ".join([start.shredder_fen() if item.chess960 else start.fen(), *moves]).encode()


def _binary(value: bytes) -> pa.Scalar:
    return pa.scalar(value, pa.large_binary())


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
