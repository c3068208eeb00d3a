"""Boards and moves as NumPy arrays, for training."""

from collections.abc import Iterable, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from queenside import _native
from queenside._boards import MOST_GAME_BYTES, Reading, cut, in_batches
from queenside._claims import Graded
from queenside._encodings import Encoding, EncodingName, Samples
from queenside._sequences import as_sequence

# A piece of this size takes milliseconds, and Ctrl-C is seen between two pieces.
_ROWS = 4096
_BYTES = 1 << 20
_SIMPLE = Encoding.named("simple")


def planes(
    boards: Iterable[Any], encoding: EncodingName = "simple", *, chess960: bool = False
) -> NDArray[Any]:
    """The input of a network for each board. A bad or missing board raises a `ValueError`.

    `"simple"` gives bytes in the shape `(n, 18, 8, 8)`, indexed by board, plane, rank and file,
    from a1. Planes 0 to 5 are White's pawns, knights, bishops, rooks, queens and king, and 6 to 11
    are Black's. Plane 12 is all ones if White is to move, and 13 to 16 for the castling rights `K`,
    `Q`, `k` and `q`. Plane 17 has the en passant square, where the capture is legal.

    `"relative"` is the same from the mover's side. `"alphazero"` gives pgx's floats in the shape
    `(n, 8, 8, 119)`, with the history of a board that has moves.
    """
    chosen = Encoding.named(encoding)
    samples = (_with_history if chosen.has_history else _pack)(boards, chess960)
    out = np.empty((len(samples), *chosen.plane_shape), chosen.plane_type)
    return chosen.write_planes(samples, out)


def masks(
    boards: Iterable[Any], encoding: EncodingName = "simple", *, chess960: bool = False
) -> NDArray[np.bool_]:
    """A row for each board, which is true for each action that is legal."""
    chosen, samples = Encoding.named(encoding), _pack(boards, chess960)
    return chosen.write_masks(samples, np.empty((len(samples), chosen.actions), np.bool_))


def actions(
    moves: Iterable[Any],
    boards: Iterable[Any] | None = None,
    encoding: EncodingName = "simple",
    *,
    chess960: bool = False,
) -> NDArray[np.int16]:
    """The action of each move. A missing move, or a pass, is -1.

    With `boards`, each move must be legal on its board, and may be in SAN or UCI. Without, it is
    in UCI, and the encoding must be `"simple"`.
    """
    moves = as_sequence(moves, "moves")
    moves = moves if isinstance(moves, Sized) else list(moves)
    samples = _one_for_each(len(moves), "move", boards, encoding, chess960)
    numbers, first = np.empty(len(moves), np.int16), 0
    for batch in cut(moves, 16 * _ROWS, _BYTES):
        if batch.errors:
            raise ValueError(f"move {first + min(batch.errors)}: it is neither text nor a move")
        rows = slice(first, first + len(batch.texts))
        some = None if samples is None else samples[rows]
        _native.fill_actions(batch.texts, first, some, encoding, numbers[rows])
        first = rows.stop
    return numbers[:first]


def moves(
    actions: ArrayLike,
    boards: Iterable[Any] | None = None,
    encoding: EncodingName = "simple",
    *,
    chess960: bool = False,
) -> list[str | None]:
    """The move of each action in UCI, and `None` for -1. With `boards`, each must be legal."""
    numbers = as_actions(actions)
    samples = _one_for_each(len(numbers), "action", boards, encoding, chess960)
    names = []
    for first in range(0, len(numbers), _ROWS):
        some = None if samples is None else samples[first : first + _ROWS]
        names += _native.name_actions(numbers[first : first + _ROWS], first, some, encoding)
    return names


def as_actions(actions: ArrayLike) -> NDArray[np.int64]:
    numbers = np.asarray(actions)
    if numbers.ndim != 1:
        raise ValueError(f"actions has the shape {numbers.shape}, expected one number in each row")
    if numbers.dtype.kind not in "iu" and len(numbers):
        raise TypeError(f"actions holds {numbers.dtype}, expected integers")
    # An unsigned number must not wrap around to -1.
    numbers = np.minimum(numbers, np.uint64(2**63 - 1)) if numbers.dtype == np.uint64 else numbers
    return np.ascontiguousarray(numbers, np.int64)


def as_positions(boards: Iterable[Any], chess960: bool) -> list[_native.Position]:
    positions: list[_native.Position] = []
    for board in as_sequence(boards, "boards"):
        try:
            positions.append(_native.Position(board, chess960))
        except (TypeError, ValueError) as error:
            raise ValueError(f"board {len(positions)}: {error}") from None
    return positions


def _one_for_each(
    rows: int, what: str, boards: Iterable[Any] | None, encoding: EncodingName, chess960: bool
) -> Samples | None:
    if Encoding.named(encoding) != _SIMPLE and boards is None:
        raise ValueError(f"the encoding {encoding!r} needs boards")
    samples = None if boards is None else _pack(boards, chess960)
    if samples is not None and len(samples) != rows:
        raise ValueError(
            f"boards needs one board for each {what}, and has {len(samples)} for {rows}"
        )
    return samples


def _pack(boards: Iterable[Any], chess960: bool) -> Samples:
    pieces, first = [np.empty(0, np.uint64)], 0
    for batch in in_batches(boards, Graded(), Reading(), _ROWS, _BYTES, MOST_GAME_BYTES):
        # The boards before a known error may hold an earlier one.
        sound = min(batch.errors, default=len(batch.texts))
        pieces.append(_native.pack_texts(batch.texts[:sound], first, chess960))
        if batch.errors:
            raise ValueError(f"board {first + sound}: {batch.errors[sound]}")
        first += sound
    return np.concatenate(pieces).reshape(-1, _SIMPLE.sample_words)


def _with_history(boards: Iterable[Any], chess960: bool) -> Samples:
    words = _native.pack_positions(as_positions(boards, chess960))
    return words.reshape(-1, Encoding.named("alphazero").sample_words)
