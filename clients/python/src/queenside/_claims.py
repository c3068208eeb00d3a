"""The part of each claimed move's text that is sent to be graded."""

import re
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from queenside._texts import is_missing

# Whether the worker finds the move in a longer text, or a pattern that finds it.
Extract = bool | str | re.Pattern[str]

# A longer answer is not one move, so it need not travel.
_MOST_CLAIM_BYTES = 4096


class Graded(NamedTuple):
    """The arguments `grade` and `answer_key`."""

    claims: Any = None
    keys: Any = None

    def given(self) -> tuple[bool, bool]:
        return self.claims is not None, self.keys is not None


def line_of(item: Any) -> bytes | None:
    """Like `claim_of`, but the item may also be a list of moves."""
    item = item.as_py() if isinstance(item, pa.Scalar) else item
    moves = item.tolist() if hasattr(item, "tolist") else item
    if isinstance(moves, list | tuple) and all(
        isinstance(move, str) or hasattr(move, "from_square") for move in moves
    ):
        return claim_of(" ".join(map(str, moves)))
    return claim_of(item)


def claim_of(item: Any) -> bytes | None:
    """The text of a move, of a chat message, or of the assistant's last message in a chat."""
    item = item.as_py() if isinstance(item, pa.Scalar) else item
    if is_missing(item):
        return None
    if isinstance(item, bytes):
        return item
    text = str(item.uci()) if hasattr(item, "from_square") else _said(item)
    return text.encode(errors="surrogatepass")


def _said(item: Any) -> str:
    if isinstance(item, str):
        return item
    items = item.tolist() if hasattr(item, "tolist") else item
    messages = items if isinstance(items, list | tuple) else [item]
    if not all(_field(own, "role") or _field(own, "content") is not None for own in messages):
        raise TypeError(
            f"grade holds a {type(item).__name__}, which is no move, text or chat message"
        )
    answers = [own for own in messages if _field(own, "role") in (None, "assistant", "model")]
    content = _field(answers[-1], "content") if answers else None
    if content is None or isinstance(content, str):
        return content or ""
    # Parts of other types hold reasoning, pictures or calls of tools.
    texts = [part for part in content if _field(part, "type") in (None, "text", "output_text")]
    return "\n".join(
        part if isinstance(part, str) else _field(part, "text") or "" for part in texts
    )


def _field(message: Any, name: str) -> Any:
    return message.get(name) if isinstance(message, Mapping) else getattr(message, name, None)


def sendable(claims: pa.LargeBinaryArray, extract: Extract) -> pa.LargeBinaryArray:
    blank = pa.scalar(b"", pa.large_binary())
    claims = claims.fill_null(blank)
    if isinstance(extract, str | re.Pattern):
        pattern, texts = re.compile(extract), claims.to_pylist()
        found = [_last_match(pattern, text.decode(errors="replace")) for text in texts]
        return pa.array(found, pa.large_binary())
    if extract:
        return claims
    return pc.if_else(pc.less_equal(pc.binary_length(claims), _MOST_CLAIM_BYTES), claims, blank)


def _last_match(pattern: re.Pattern[str], text: str) -> str:
    """Its first group that took part, or all of it where the pattern has none."""
    for found in deque(pattern.finditer(text), maxlen=1):
        return next((own for own in found.groups() or [found[0]] if own is not None), "")
    return ""
