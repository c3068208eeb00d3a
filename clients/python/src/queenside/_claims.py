"""The part of each claimed move's text that is sent to be graded."""

import re
from collections import deque

import pyarrow as pa
import pyarrow.compute as pc

# Whether the worker finds the move in a longer text, or a pattern that finds it.
Extract = bool | str | re.Pattern[str]

# A longer answer is not one move, so it need not travel.
_MOST_CLAIM_BYTES = 4096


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
