"""From a game to the text of a board with its moves.

A worker reads PGN itself. This smaller reader is for released workers, which do not, and for a
game that is too long to send with its comments.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from queenside._errors import TaskError
from queenside._texts import faults_of

_STARTS_PGN = re.compile(
    r"""[\s\ufeff]*(\[\w+\s+"|[{%]|\d+\s*\.|(1\s+)?(N?[a-h][1-8]|[a-h][1-8][a-h][1-8])(?![\w/]))"""
)
# Bare moves that a worker would take for a list of pieces, or for a scrap of a board.
_IN_DOUBT = re.compile(r"\s*(N[a-h][1-8](?!\w)|([a-h][1-8]){1,2}\W*$)")
_TOKEN = re.compile(
    r"""\[\s*(?P<name>\w+)\s+"(?P<value>(?:[^"\\\n]|\\.)*)"\s*\]
    | \{(?P<comment>[^}]*)\} | ;(?P<remark>.*) | (?P<bracket>[()])
    | (?P<result>1-0|0-1|1/2-1/2|\*) | \$\d+ | \d+\s*\.+ | \d+(?=\s) | [!?]+ | ^%.*
    | (?!--)[^\w\s(){};$*@]+(?![^\s(){};$]) | e\.p\. | N(?=\s+\d)
    | (?P<move>[^\s(){};$]+|[{}])""",
    re.VERBOSE | re.MULTILINE,
)
_STANDARD = {"", "standard", "normal", "regular", "classical", "fromposition"}
_SPEEDS = {"ultrabullet", "bullet", "blitz", "rapid", "daily", "correspondence"}
_CHESS960 = {"960", "fischerandom", "fischerrandom", "freestyle"}


@dataclass
class Game:
    """A start, and the main line with the comment after each of its moves."""

    start: str = "startpos"
    chess960: bool = False
    moves: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    def text(self) -> str:
        return " ".join([self.start, "moves", *self.moves]) if self.moves else self.start


def with_result(item: Any) -> Any:
    """A game of python-chess travels as PGN, since its moves alone do not say who won."""
    return str(item.game()) if hasattr(item, "mainline") and not faults_of(item) else item


def as_game(item: Any) -> Any:
    """A move number tells a worker that bare moves are a game."""
    is_in_doubt = isinstance(item, str) and _IN_DOUBT.match(item) and _STARTS_PGN.match(item)
    return f"1. {item}" if is_in_doubt else item


def read_game(item: Any, sendable_bytes: int) -> Game | None:
    """`None` for what travels as it is: a board, or a game of at most `sendable_bytes`."""
    if isinstance(item, str):
        is_ours = len(item.encode(errors="replace")) > sendable_bytes
        return _read_pgn(item) if is_ours and _STARTS_PGN.match(item) else None
    if hasattr(item, "mainline"):
        nodes = list(item.game().mainline())
        if fault := faults_of(item):
            raise fault
        moves, start = [node.move for node in nodes], item.game().board()
        comments = [_comment(node) for node in nodes]
    elif hasattr(item, "move_stack"):
        moves, start, comments = item.move_stack, item.root(), []
    else:
        return None
    if start.uci_variant != "chess":
        raise TaskError("unsupported", f"the variant {start.uci_variant} is not standard chess")
    return Game(start.fen(), start.chess960, [move.uci() for move in moves], comments)


def _comment(node: Any) -> str:
    """python-chess 2 has a list where version 1 has one string."""
    return " ".join(node.comments) if hasattr(node, "comments") else str(node.comment)


def _read_pgn(text: str) -> Game:
    game, depth, has_ended = Game(), 0, False
    for token in _TOKEN.finditer(text.lstrip("\ufeff")):
        kind = token.lastgroup
        if (kind == "move" and has_ended) or (kind == "value" and (has_ended or game.moves)):
            raise TaskError("malformed", "the text holds more than one game")
        if kind == "bracket":
            depth += 1 if token[0] == "(" else -1
        elif depth:
            continue
        elif kind == "value":
            _obey(token["name"], token["value"], game)
        elif kind == "move":
            game.moves.append(token[0])
            game.comments.append("")
        elif kind in ("comment", "remark") and game.moves and not has_ended:
            game.comments[-1] = f"{game.comments[-1]} {token[kind].strip()}".strip()
        has_ended |= kind == "result"
    if depth:
        raise TaskError("malformed", "the brackets of a variation do not match")
    return game


def _obey(name: str, value: str, game: Game) -> None:
    if name.upper() == "FEN" and value.strip():
        game.start = value
    elif name.lower() == "variant":
        variant = re.sub(r"chess|\W", "", value.lower())
        if variant not in _STANDARD | _SPEEDS | _CHESS960:
            raise TaskError("unsupported", f"the variant {value!r} is not standard chess")
        game.chess960 = variant in _CHESS960
