"""Boards and moves as NumPy arrays, for training."""

from collections.abc import Callable, Iterable, Sized
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from queenside import _native
from queenside._boards import MOST_GAME_BYTES, Reading, cut, in_batches
from queenside._claims import Graded
from queenside._sequences import as_sequence

# A piece of this size takes milliseconds, and Ctrl-C is seen between two pieces.
_ROWS = 4096
_BYTES = 1 << 20


def planes(boards: Iterable[Any], *, chess960: bool = False) -> NDArray[np.uint8]:
    """An array of the shape `(n, 18, 8, 8)`, indexed by board, plane, rank and file, from a1.

    Planes 0 to 5 are White's pawns, knights, bishops, rooks, queens and king, and 6 to 11 are
    Black's. Plane 12 is all ones if White is to move, and 13 to 16 for the castling rights `K`,
    `Q`, `k` and `q`. Plane 17 has the en passant square, where the capture is legal. A bad or
    missing board raises a `ValueError` with its index.
    """
    return _of_boards(_native.fill_planes, boards, chess960, (18, 8, 8))


def masks(boards: Iterable[Any], *, chess960: bool = False) -> NDArray[np.bool_]:
    """An array of the shape `(n, 1968)`, which is true for each of the `ACTIONS` that is legal."""
    return _of_boards(_native.fill_masks, boards, chess960, (len(_native.ACTIONS),)).view(np.bool_)


def actions(moves: Iterable[Any]) -> NDArray[np.int16]:
    """The place in `ACTIONS` of each move, which is in UCI. A missing move, or a pass, is -1."""
    moves = as_sequence(moves, "moves")
    moves = moves if isinstance(moves, Sized) else list(moves)
    numbers, first = np.empty(len(moves), np.int16), 0
    for batch in cut(moves, 16 * _ROWS, _BYTES):
        if batch.errors:
            raise ValueError(f"move {first + min(batch.errors)}: it is neither text nor a move")
        _native.fill_actions(batch.texts, first, numbers[first : first + len(batch.texts)])
        first += len(batch.texts)
    return numbers[:first]


def _of_boards(
    fill: Callable[[pa.Array, int, bool, NDArray[np.uint8]], None],
    boards: Iterable[Any],
    chess960: bool,
    shape: tuple[int, ...],
) -> NDArray[np.uint8]:
    boards = as_sequence(boards, "boards")
    boards = boards if isinstance(boards, Sized) else list(boards)
    out, first = np.empty((len(boards), *shape), np.uint8), 0
    for batch in in_batches(boards, Graded(), Reading(), _ROWS, _BYTES, MOST_GAME_BYTES):
        # The boards before a known error may hold an earlier one.
        sound = min(batch.errors, default=len(batch.texts))
        fill(batch.texts[:sound], first, chess960, out[first : first + sound].reshape(-1))
        if batch.errors:
            raise ValueError(f"board {first + sound}: {batch.errors[sound]}")
        first += sound
    return out[:first]
