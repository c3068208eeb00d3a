"""From whatever holds the boards to batches in their wire form, a whole array at a time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from queenside._claims import Extract, sendable
from queenside._errors import TaskError
from queenside._games import Game, as_game, read_game
from queenside._texts import text_of

_STRING = pa.string()
_TEXT_TYPES = (_STRING, pa.large_string(), pa.binary(), pa.large_binary())
# The tags of `EvaluateRequest.boards` and `EvaluateRequest.played`.
_BOARDS_TAG, _PLAYED_TAG = b"\x12", b"\x42"
_MOST_FRAMING_BYTES = 12
# Up to this many boards, Python is quicker than the fixed cost of Arrow's functions.
FEW = 64
# What a data frame, one board and one game have.
_NO_SEQUENCE = ("columns", "fen", "mainline")


@dataclass
class Batch:
    """Some boards, and by their index the errors that are known before they are sent."""

    texts: pa.LargeBinaryArray
    errors: dict[int, TaskError]
    # For each board, a move to grade.
    claims: pa.LargeBinaryArray | None = None
    # For each game, the comment after each move, where the games were read here.
    comments: list[list[str]] = field(default_factory=list)
    chess960: bool = False

    def encode(self) -> bytes:
        """The boards as fields of a request. One with a known error travels as empty text."""
        texts = self.texts
        if self.errors:
            sendable = pa.array([index not in self.errors for index in range(len(texts))])
            texts = pc.if_else(sendable, texts, _binary(b""))
        claims = b"" if self.claims is None else _fields(_PLAYED_TAG, self.claims)
        return _fields(_BOARDS_TAG, texts) + claims

    def inputs(self) -> pa.Array:
        with suppress(pa.ArrowInvalid):
            return self.texts.cast(_STRING)
        texts = self.texts.to_pylist()
        return pa.array([text and text.decode(errors="replace") for text in texts], pa.string())

    def size(self) -> int:
        """At least the length of the encoding."""
        claims = 0 if self.claims is None else self.claims.nbytes
        return int(self.texts.nbytes + claims + _MOST_FRAMING_BYTES * len(self.texts))

    def slice(self, start: int, stop: int) -> "Batch":
        errors = {at - start: error for at, error in self.errors.items() if start <= at < stop}
        claims = None if self.claims is None else self.claims[start:stop]
        texts, comments = self.texts[start:stop], self.comments[start:stop]
        return Batch(texts, errors, claims, comments, self.chess960)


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


def in_batches(
    boards: Any, claims: Any, extract: Extract, plies: bool, rows: int, size: int, board_size: int
) -> Iterator[Batch]:
    """Each has at most `rows` boards and `size` bytes. It reads the boards only as it goes."""
    check_sequence(boards, "boards")
    if isinstance(claims, str | bytes):
        raise TypeError("grade must be a sequence of moves, one for each board")
    whole = (
        of_games(boards, rows, board_size) if plies else of_boards(boards, claims, extract, rows)
    )
    return (part for batch in whole for part in _within_limits(batch, size, board_size))


def check_sequence(items: Any, what: str) -> None:
    if isinstance(items, str | bytes) or any(hasattr(items, name) for name in _NO_SEQUENCE):
        raise TypeError(f"{what} must be a sequence of {what}, such as a list or one column")


def of_boards(boards: Any, claims: Any, extract: Extract, rows: int) -> Iterator[Batch]:
    """At most `rows` boards each, with their claimed moves unless those are `None`."""
    if claims is None:
        yield from cut(boards, rows)
        return
    all_claims = (sendable(batch.texts, extract) for batch in cut(claims, rows))
    for batch in cut(boards, rows):
        own = next(all_claims, None)
        if own is None or len(own) != len(batch.texts):
            raise ValueError("grade needs one move for each board")
        yield replace(batch, claims=own)
    if next(all_claims, None) is not None:
        raise ValueError("grade needs one move for each board")


def of_games(games: Any, rows: int, sendable_bytes: int) -> Iterator[Batch]:
    """At most `rows` games each. Either all were read here, by the same rules, or none was."""

    def read(item: Any) -> Any:
        item = item.as_py() if isinstance(item, pa.Scalar) else item
        try:
            return read_game(item, sendable_bytes) or as_game(item)
        except TaskError as error:
            return error

    runs = groupby(map(read, games), lambda game: game.chess960 if isinstance(game, Game) else None)
    for chess960, run in runs:
        while some := list(islice(run, rows)):
            if chess960 is None:
                yield _read(some)
            else:
                batch = _read([game.text() for game in some])
                yield replace(batch, comments=[game.comments for game in some], chess960=chess960)


def without_pgn(batch: Batch) -> Iterable[Batch]:
    """The same games, for a released worker."""
    if batch.comments:
        return [batch]
    games = [batch.errors.get(at, text) for at, text in enumerate(batch.inputs().to_pylist())]
    return of_games(games, len(games), 0)


def _within_limits(batch: Batch, size: int, board_size: int) -> Iterator[Batch]:
    """Parts of at most `size` bytes. A missing board, or one over `board_size`, is an error."""
    if batch.texts.null_count or _has_longer(batch.texts, board_size):
        lengths = pc.binary_length(batch.texts)
        for index in pc.indices_nonzero(pc.is_null(lengths)).to_pylist():
            batch.errors.setdefault(index, TaskError("malformed", "the row has no board"))
        for index in pc.indices_nonzero(pc.greater(lengths, board_size)).to_pylist():
            message = f"the board has {lengths[index]} bytes, over the limit of {board_size}"
            batch.errors[index] = TaskError("over_limit", message)
    room = size // 2
    if batch.claims is not None and _has_longer(batch.claims, room):
        is_long = pc.greater(pc.binary_length(batch.claims), room)
        for index in pc.indices_nonzero(is_long).to_pylist():
            message = f"the answer is over the limit of {room} bytes"
            batch.errors.setdefault(index, TaskError("over_limit", message))
        batch.claims = pc.if_else(is_long, _binary(b""), batch.claims)
    return _halve_to_fit(batch, size)


def _has_longer(texts: pa.LargeBinaryArray, size: int) -> bool:
    return bool(texts.nbytes > size and pc.max(pc.binary_length(texts)).as_py() > size)


def _halve_to_fit(batch: Batch, size: int) -> Iterator[Batch]:
    rows = len(batch.texts)
    if rows == 1 or batch.size() <= size:
        yield batch
    else:
        yield from _halve_to_fit(batch.slice(0, rows // 2), size)
        yield from _halve_to_fit(batch.slice(rows // 2, rows), size)


def cut(boards: Any, rows: int) -> Iterator[Batch]:
    if hasattr(boards, "iloc") and getattr(boards, "dtype", object) != object:  # noqa: E721
        boards = pa.array(boards)
    is_polars = hasattr(boards, "to_arrow") and hasattr(boards, "dtype")
    if is_polars or isinstance(boards, pa.Array | pa.ChunkedArray):
        for start in range(0, len(boards), rows):
            part = boards[start : start + rows]
            yield _of_arrow(part.to_arrow() if is_polars else part)
    else:
        items = iter(boards)
        while some := list(islice(items, rows)):
            yield _read(some)


def _of_arrow(part: pa.Array | pa.ChunkedArray) -> Batch:
    if isinstance(part, pa.ChunkedArray):
        part = part.chunk(0) if part.num_chunks == 1 else part.combine_chunks()
    if part.type in _TEXT_TYPES or str(part.type) in ("string_view", "binary_view"):
        # An older pyarrow cannot cast views.
        with suppress(pa.ArrowNotImplementedError):
            return Batch(part.cast(pa.large_binary()), {})
    return _read(part.to_pylist())


def _read(items: list[Any]) -> Batch:
    try:
        return Batch(pa.array(items, pa.large_binary(), from_pandas=True), {})
    except (pa.ArrowException, UnicodeError):
        texts = [text_of(item) for item in items]
        errors = {index: text for index, text in enumerate(texts) if isinstance(text, TaskError)}
        usable = [None if isinstance(text, TaskError) else text for text in texts]
        return Batch(pa.array(usable, pa.large_binary()), errors)


def _binary(value: bytes) -> pa.Scalar:
    return pa.scalar(value, pa.large_binary())


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
