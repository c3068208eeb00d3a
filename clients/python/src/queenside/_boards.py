"""From whatever holds the boards to batches in their wire form, a whole array at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from queenside._claims import Extract, Graded, claim_of, line_of, sendable
from queenside._errors import TaskError
from queenside._games import Detail, as_game
from queenside._sequences import as_sequence, pieces
from queenside._texts import text_of

# The longest game, with its comments, for a worker of our own. A record of a file may be as long.
MOST_GAME_BYTES = 4 << 20

_STRING = pa.string()
_TEXT_TYPES = (_STRING, pa.large_string(), pa.binary(), pa.large_binary())
# The tags of `boards`, and of `played` and `answer_keys`, in an `EvaluateRequest`.
_BOARDS_TAG, _GRADED_TAGS = b"\x12", (b"\x42", b"\x5a")
_MOST_FRAMING_BYTES = 18
# Up to this many boards, Python is quicker than the fixed cost of Arrow's functions.
FEW = 64
# What Arrow turns into texts as it is. It would also take any other object's buffer for one.
_PLAIN_TYPES = {str, bytes, type(None)}

_ToText = Callable[[Any], bytes | TaskError | None]


@dataclass
class Batch:
    """Some boards, and by their index the errors that are known before they are sent."""

    texts: pa.LargeBinaryArray
    errors: dict[int, TaskError]
    # Any moves to grade, and then any answer keys, with one for each board.
    graded: tuple[pa.LargeBinaryArray, ...] = ()

    def encode(self) -> bytes:
        """The boards as fields of a request. One with a known error travels as empty text."""
        texts = self.texts
        if self.errors:
            sendable = pa.array([index not in self.errors for index in range(len(texts))])
            texts = pc.if_else(sendable, texts, _binary(b""))
        return _fields(_BOARDS_TAG, texts) + b"".join(map(_fields, _GRADED_TAGS, self.graded))

    def inputs(self) -> pa.Array:
        with suppress(pa.ArrowInvalid):
            return self.texts.cast(_STRING)
        texts = self.texts.to_pylist()
        return pa.array([text and text.decode(errors="replace") for text in texts], pa.string())

    def size(self) -> int:
        """At least the length of the encoding."""
        graded = sum(moves.nbytes for moves in self.graded)
        return int(self.texts.nbytes + graded + _MOST_FRAMING_BYTES * len(self.texts))

    def slice(self, start: int, stop: int) -> "Batch":
        errors = {at - start: error for at, error in self.errors.items() if start <= at < stop}
        graded = tuple(moves[start:stop] for moves in self.graded)
        return Batch(self.texts[start:stop], errors, graded)


class ShortBatch(Batch):
    """A few plain strings. A caller of these waits mostly for Arrow, so they visit it only once."""

    _encoded: bytes

    @staticmethod
    def of(boards: Any, size: int) -> "ShortBatch | None":
        if type(boards) not in (list, tuple) or not 0 < len(boards) <= FEW:
            return None
        fields = []
        for board in boards:
            if type(board) is not str or not board.isascii():
                return None
            fields += [_BOARDS_TAG, varint(len(board)), board.encode()]
        if len(encoded := b"".join(fields)) > size:
            return None
        batch = ShortBatch(pa.array(boards, _STRING), {})
        batch._encoded = encoded
        return batch

    def encode(self) -> bytes:
        return self._encoded

    def inputs(self) -> pa.Array:
        return self.texts


def _fields(tag: bytes, texts: pa.LargeBinaryArray) -> bytes:
    if len(texts) <= FEW:
        return b"".join(tag + varint(len(text)) + text for text in texts.to_pylist())
    lengths = pc.binary_length(texts).dictionary_encode()
    framings = [tag + varint(length) for length in lengths.dictionary.to_pylist()]
    framed = pa.array(framings, pa.large_binary()).take(lengths.indices)
    fields = pc.binary_join_element_wise(framed, texts, _binary(b""))
    return bytes(fields.buffers()[2][: pc.sum(pc.binary_length(fields)).as_py()])


@dataclass(frozen=True)
class Reading:
    """How boards and claims become texts."""

    detail: Detail = Detail.POSITION
    plies: bool = False
    extract: Extract = False


def in_batches(
    boards: Any, graded: Graded, reading: Reading, rows: int, size: int, board_size: int
) -> Iterator[Batch]:
    """Each has at most `rows` boards and `size` bytes. It reads the boards only as it goes."""
    boards = as_sequence(boards, "boards")
    if reading.plies:
        boards = (as_game(own.as_py() if isinstance(own, pa.Scalar) else own) for own in boards)
    whole = cut(boards, rows, size, partial(text_of, detail=reading.detail))
    if graded.claims is not None:
        to_text = claim_of if graded.keys is None else line_of
        claims = cut(as_sequence(graded.claims, "grade"), rows, size, to_text)
        whole = _beside(whole, (sendable(part.texts, reading.extract) for part in claims), "grade")
    if graded.keys is not None:
        keys = cut(as_sequence(graded.keys, "answer_key"), rows, size, line_of)
        whole = _beside(whole, (part.texts.fill_null(_binary(b"")) for part in keys), "answer_key")
    return (part for batch in whole for part in _within_limits(batch, size, board_size))


def _beside(batches: Iterator[Batch], moves: Iterator[pa.Array], name: str) -> Iterator[Batch]:
    """The two are cut by their own lengths, so a batch ends wherever either does."""
    unused = pa.array([], pa.large_binary())
    for batch in batches:
        while rows := len(batch.texts):
            unused = unused if len(unused) else next(moves, unused)
            if not (shared := min(rows, len(unused))):
                raise ValueError(f"{name} needs one move for each board")
            part = batch.slice(0, shared)
            yield replace(part, graded=(*part.graded, unused[:shared]))
            batch, unused = batch.slice(shared, rows), unused[shared:]
    if len(unused) or next(moves, None) is not None:
        raise ValueError(f"{name} needs one move for each board")


def _within_limits(batch: Batch, size: int, board_size: int) -> Iterator[Batch]:
    """Parts of at most `size` bytes. A missing board, or one over `board_size`, is an error."""
    if batch.texts.null_count or _has_longer(batch.texts, board_size):
        lengths = pc.binary_length(batch.texts)
        for index in pc.indices_nonzero(pc.is_null(lengths)).to_pylist():
            batch.errors.setdefault(index, TaskError("malformed", "the row has no board"))
        for index in pc.indices_nonzero(pc.greater(lengths, board_size)).to_pylist():
            message = f"the board has {lengths[index]} bytes, over the limit of {board_size}"
            batch.errors[index] = TaskError("over_limit", message)
    room = size // 2 // max(len(batch.graded), 1)
    batch.graded = tuple(_without_long(moves, room, batch.errors) for moves in batch.graded)
    return _halve_to_fit(batch, size)


def _without_long(moves: pa.Array, room: int, errors: dict[int, TaskError]) -> pa.Array:
    if not _has_longer(moves, room):
        return moves
    is_long = pc.greater(pc.binary_length(moves), room)
    for index in pc.indices_nonzero(is_long).to_pylist():
        message = f"the answer is over the limit of {room} bytes"
        errors.setdefault(index, TaskError("over_limit", message))
    return pc.if_else(is_long, _binary(b""), moves)


def _has_longer(texts: pa.LargeBinaryArray, size: int) -> bool:
    return bool(texts.nbytes > size and pc.max(pc.binary_length(texts)).as_py() > size)


def _halve_to_fit(batch: Batch, size: int) -> Iterator[Batch]:
    rows = len(batch.texts)
    if rows == 1 or batch.size() <= size:
        yield batch
    else:
        yield from _halve_to_fit(batch.slice(0, rows // 2), size)
        yield from _halve_to_fit(batch.slice(rows // 2, rows), size)


def cut(items: Iterable[Any], rows: int, size: int, to_text: _ToText = text_of) -> Iterator[Batch]:
    """Each has at most `rows` items, and not many times `size` bytes."""
    for piece in pieces(items, rows, size, to_text):
        yield _read(piece, to_text) if isinstance(piece, list) else _of_arrow(piece, to_text)


def _of_arrow(part: pa.Array, to_text: _ToText) -> Batch:
    if part.type in _TEXT_TYPES or str(part.type) in ("string_view", "binary_view"):
        # An older pyarrow cannot cast views.
        with suppress(pa.ArrowNotImplementedError):
            return Batch(part.cast(pa.large_binary()), {})
    return _read(part.to_pylist(), to_text)


def _read(items: list[Any], to_text: _ToText) -> Batch:
    if _PLAIN_TYPES.issuperset(map(type, items)):
        with suppress(pa.ArrowException, UnicodeError):
            return Batch(pa.array(items, pa.large_binary()), {})
    texts = [to_text(item) for item in items]
    errors = {index: text for index, text in enumerate(texts) if isinstance(text, TaskError)}
    usable = [None if isinstance(text, TaskError) else text for text in texts]
    return Batch(pa.array(usable, pa.large_binary()), errors)


def _binary(value: bytes) -> pa.Scalar:
    return pa.scalar(value, pa.large_binary())


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
