"""The text of one board or move, from whatever holds it."""

import json
from typing import Any

from queenside._errors import TaskError
from queenside._games import Detail, text_of_board, text_of_node


def text_of(item: Any, detail: Detail = Detail.POSITION) -> bytes | TaskError | None:
    """`None` where it is missing."""
    if hasattr(item, "as_py"):
        item = item.as_py()
    if is_missing(item):
        return None
    if isinstance(item, bytes | bytearray | memoryview):
        return bytes(item)
    if hasattr(item, "from_square"):
        item = item.uci()
    elif hasattr(item, "mainline"):
        item = text_of_node(item, detail)
    elif hasattr(item, "move_stack"):
        item = text_of_board(item, detail)
    elif hasattr(item, "_text"):
        item = item._text()
    elif isinstance(getattr(item, "fen", None), str):
        item = item.fen
    if isinstance(item, str):
        return item.encode(errors="surrogatepass")
    if isinstance(item, TaskError):
        return item
    return _matrix(item) or TaskError(
        "malformed", f"the row holds a {type(item).__name__}, not a board"
    )


def is_missing(item: Any) -> bool:
    """pandas has NaN or its own `NA` for what is missing."""
    return (
        item is None
        or (isinstance(item, float) and item != item)
        or type(item).__name__ == "NAType"
    )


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


def position_texts(board: Any) -> tuple[bytes, bytes | None]:
    """A board's text for `Position`, and for a python-chess board a second one with its moves."""
    if getattr(board, "move_stack", None):
        return _whole_text(board.copy(stack=False)), _whole_text(board)
    return _whole_text(board), None


def _whole_text(board: Any) -> bytes:
    text = text_of(board, Detail.MOVES)
    if isinstance(text, bytes):
        return text
    if text is None or text.code == "malformed":
        raise TypeError(f"a {type(board).__name__} is no board")
    raise ValueError(text.message)
