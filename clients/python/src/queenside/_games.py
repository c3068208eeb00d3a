"""From PGN text and python-chess's games to the text of a board with its moves."""

import re
from dataclasses import dataclass, field
from typing import Any

from queenside._errors import TaskError

_STARTS_PGN = re.compile(
    r"""[\s\ufeff]*(\[\w+\s+"|\{|\d+\s*\.|(N?[a-h][1-8]|[a-h][1-8][a-h][1-8])(?![\w/]))"""
)
_TOKEN = re.compile(
    r"""\[\s*(?P<name>\w+)\s+"(?P<value>(?:[^"\\\n]|\\.)*)"\s*\]
    | \{(?P<comment>[^}]*)\} | ;(?P<remark>.*) | (?P<bracket>[()])
    | (?P<result>1-0|0-1|1/2-1/2|\*) | \$\d+ | \d+\s*\.+ | [!?]+
    | (?P<move>[^\s(){};$]+|[{}])""",
    re.VERBOSE,
)
_STANDARD = {"", "standard", "normal", "regular", "classical", "fromposition"}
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


def read_game(item: Any) -> Game | None:
    """`None` for what is no game, but may be a board in any notation."""
    if isinstance(item, str):
        return _read_pgn(item) if _STARTS_PGN.match(item) else None
    if hasattr(item, "mainline"):
        nodes = list(item.game().mainline())
        if errors := item.game().errors:
            raise TaskError("illegal_move", f"python-chess could not read the game: {errors[0]}")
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
        if variant not in _STANDARD | _CHESS960:
            raise TaskError("unsupported", f"the variant {value!r} is not standard chess")
        game.chess960 = variant in _CHESS960
