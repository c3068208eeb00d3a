"""A game, a node or a board of python-chess as PGN, for the worker's one reader of games."""

import re
from enum import IntEnum
from typing import Any

from queenside._errors import TaskError

# Bare moves that a worker would take for a list of pieces, or for a scrap of a board.
_IN_DOUBT = re.compile(r"\s*(N[a-h][1-8](?![\w/])|([a-h][1-8]){1,2}[^\w/]*$)")


class Detail(IntEnum):
    """How much of a board's past the answers need."""

    POSITION = 0
    MOVES = 1
    COMMENTS = 2


def as_game(item: Any) -> Any:
    """A move number tells a worker that bare moves are a game."""
    return f"1. {item}" if isinstance(item, str) and _IN_DOUBT.match(item) else item


def text_of_node(node: Any, detail: Detail) -> str | TaskError:
    """A game stands for its main line, and any other node for the line that leads to it."""
    game = node.game()
    if node is game and game.errors:
        # python-chess notes a move that it cannot play, and drops the rest of the game.
        return TaskError("illegal_move", f"python-chess could not read the game: {game.errors[0]}")
    line, last = [], game.end() if node is game else node
    is_whole = last.is_end() and last.is_mainline()
    while last is not game:
        if detail == Detail.COMMENTS:
            line += [_comment(last), *(f"${nag}" for nag in last.nags)]
        line.append(_name(last.move))
        last = last.parent
    if detail == Detail.COMMENTS:
        line.append(_comment(game))
    start = _start(game.board())
    if isinstance(start, TaskError):
        return start
    names = ["TimeControl", "Result", "Termination"] if is_whole else ["TimeControl"]
    tags = {name: game.headers[name] for name in names if name in game.headers} | {"FEN": start}
    header = [f'[{name} "{_plain(value)}"]' for name, value in tags.items()]
    return " ".join([*header, *filter(None, reversed(line))])


def text_of_board(board: Any, detail: Detail) -> str | TaskError:
    plies = len(board.move_stack)
    if detail == Detail.POSITION:
        # With a graded move, seven reversible plies can repeat a position three times.
        plies = min(plies, board.halfmove_clock)
        plies = plies if plies >= 7 else 0
    start = _start(board.copy(stack=plies).root() if plies else board)
    if isinstance(start, TaskError) or not plies:
        return start
    return " ".join([start, "moves", *map(_name, board.move_stack[-plies:])])


def _start(board: Any) -> str | TaskError:
    if board.uci_variant != "chess":
        return TaskError("unsupported", f"the variant {board.uci_variant} is not standard chess")
    return str(board.shredder_fen() if board.chess960 else board.fen())


def _name(move: Any) -> str:
    return str(move.uci()) if move else "--"


def _plain(value: str) -> str:
    return re.sub(r'["\\\r\n]', " ", value)


def _comment(node: Any) -> str:
    """python-chess 2 has a list where version 1 has one string."""
    text = " ".join(node.comments) if hasattr(node, "comments") else str(node.comment)
    if "{" in text or "}" in text:
        # Only a comment that runs to the end of its line can hold any braces.
        return f"; {' '.join(text.splitlines())}\n"
    return text and f"{{{text}}}"
