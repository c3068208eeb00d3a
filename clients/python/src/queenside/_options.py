"""The options of `queenside eval`, as keywords."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, TypedDict

from queenside.v1 import evaluator_pb2 as pb


class BoardOptions(TypedDict, total=False):
    """Each means what the flag of `queenside eval` with that name does."""

    side: Literal["white", "black"] | None
    chess960: bool
    strict: bool
    literal_colors: bool
    size: str | tuple[int, int] | None
    fen: bool
    explain: bool
    mate: int | None
    keys: Literal["shortest", "all", "one"] | None
    defending: bool
    any_mate: bool
    perft: int | None
    divide: bool
    no_perft_hash: bool
    task_timeout: float | timedelta | None
    columns: Sequence[str] | None
    plies: bool
    where: str | Sequence[str] | None
    first_match: bool
    extract: bool | str | re.Pattern[str] | None


_SIDES = {None: pb.COLOR_UNSPECIFIED, "white": pb.COLOR_WHITE, "black": pb.COLOR_BLACK}
_KEYS = {
    None: pb.KEYS_SHORTEST,
    "shortest": pb.KEYS_SHORTEST,
    "all": pb.KEYS_ALL,
    "one": pb.KEYS_ONE,
}


def request_for(options: BoardOptions) -> pb.EvaluateRequest:
    """A request that has everything but its boards and its columns."""
    if unknown := sorted(options.keys() - BoardOptions.__optional_keys__):
        raise TypeError(f"{unknown[0]!r} is not an option of evaluate")
    side, keys, mate = options.get("side"), options.get("keys"), options.get("mate")
    if side not in _SIDES:
        raise ValueError(f"side is {side!r}, expected 'white' or 'black'")
    if keys not in _KEYS:
        raise ValueError(f"keys is {keys!r}, expected 'shortest', 'all' or 'one'")
    defending, any_mate = options.get("defending", False), options.get("any_mate", False)
    if mate is None and (keys or defending or any_mate):
        raise ValueError("any_mate, keys and defending need mate")
    if keys and any_mate:
        raise ValueError("keys and any_mate do not go together")
    if mate is not None and mate < 1:
        raise ValueError(f"mate is {mate}, expected at least 1")
    perft = options.get("perft")
    if perft is None and options.get("divide"):
        raise ValueError("divide needs perft")
    if options.get("first_match") and not options.get("plies"):
        raise ValueError("first_match needs plies")
    where = options.get("where")

    search = pb.MateSearch(max_moves=mate, keys=_KEYS[keys], defending=defending, any_mate=any_mate)
    request = pb.EvaluateRequest(
        board_options=pb.BoardOptions(
            side_to_move=_SIDES[side],
            chess960=options.get("chess960", False),
            strict=options.get("strict", False),
            literal_colors=options.get("literal_colors", False),
            size=_size(options.get("size")),
            plies=options.get("plies", False),
            mate=search if mate else None,
            perft_depth=perft,
            no_perft_hash=options.get("no_perft_hash", False),
            conditions=[where] if isinstance(where, str) else where,
            first_match=options.get("first_match", False),
            extract=bool(options.get("extract")),
        )
    )
    if (time := options.get("task_timeout")) is not None:
        time = time if isinstance(time, timedelta) else timedelta(seconds=time)
        if time <= timedelta(0):
            raise ValueError("task_timeout must be above zero")
        request.task_timeout.FromTimedelta(time)
    return request


def _size(size: str | tuple[int, int] | None) -> pb.Size | None:
    if size is None:
        return None
    try:
        files, ranks = map(int, size.lower().split("x")) if isinstance(size, str) else size
        return pb.Size(files=files, ranks=ranks)
    except ValueError:
        raise ValueError(f"size is {size!r}, expected one such as '10x8' or (10, 8)") from None
