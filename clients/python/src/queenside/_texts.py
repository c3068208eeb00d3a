"""The text of one board or move, from whatever holds it."""

import json
from typing import Any

from queenside._errors import TaskError


def text_of(item: Any) -> bytes | TaskError | None:
    """`None` where it is missing."""
    if item is None or isinstance(item, bytes | TaskError):
        return item
    # pandas has NaN for what is missing.
    if isinstance(item, float) and item != item:
        return None
    if isinstance(item, str):
        return item.encode(errors="surrogatepass")
    if hasattr(item, "from_square"):
        return str(item.uci()).encode()
    if hasattr(item, "mainline"):
        return faults_of(item) or text_of(item.game().end().board())
    if isinstance(getattr(item, "fen", None), str):
        return str(item.fen).encode()
    if (matrix := _matrix(item)) is not None:
        return matrix
    if not hasattr(item, "move_stack"):
        return TaskError("malformed", f"the row holds a {type(item).__name__}, not a board")
    if item.uci_variant != "chess":
        return TaskError("unsupported", f"the variant {item.uci_variant} is not standard chess")
    # Eight reversible plies are the fewest that can repeat a position three times.
    plies = min(len(item.move_stack), item.halfmove_clock)
    start = item if plies < 8 else item.copy(stack=plies).root()
    moves = [] if plies < 8 else ["moves", *(move.uci() for move in item.move_stack[-plies:])]
    return " ".join([start.shredder_fen() if item.chess960 else start.fen(), *moves]).encode()


def _matrix(item: Any) -> bytes | None:
    rows = item.tolist() if hasattr(item, "tolist") else item
    if not isinstance(rows, list | tuple):
        return None
    try:
        return json.dumps(rows, default=_cell).encode()
    except (TypeError, ValueError, RecursionError):
        return None


def _cell(cell: Any) -> Any:
    """A row may be one of NumPy, and a cell a piece of python-chess."""
    if hasattr(cell, "tolist"):
        return cell.tolist()
    if hasattr(cell, "symbol"):
        return cell.symbol()
    raise TypeError


def position_text(board: Any) -> bytes:
    """A board's text for `Position`, which keeps no earlier moves."""
    if hasattr(board, "mainline") and not faults_of(board):
        board = board.game().end().board()
    text = text_of(board.copy(stack=False) if hasattr(board, "move_stack") else board)
    if isinstance(text, bytes):
        return text
    if text is None or text.code == "malformed":
        raise TypeError(f"a {type(board).__name__} is no board")
    raise ValueError(text.message)


def faults_of(node: Any) -> TaskError | None:
    """python-chess notes a move that it cannot play, and drops the rest of the game."""
    if errors := node.game().errors:
        return TaskError("illegal_move", f"python-chess could not read the game: {errors[0]}")
    return None
