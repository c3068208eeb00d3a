"""Packed samples to the arrays of an encoding."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from queenside import _native

EncodingName = Literal["simple", "relative", "alphazero"]
# A row of a few words for each position.
Samples = NDArray[np.uint64]

# This much output takes milliseconds, and Ctrl-C is seen between two pieces.
_PIECE_BYTES = 16 << 20


@dataclass(frozen=True)
class Encoding:
    name: EncodingName
    plane_shape: tuple[int, ...]
    plane_type: np.dtype[Any]
    actions: int
    has_history: bool
    sample_words: int

    @staticmethod
    def named(name: EncodingName) -> "Encoding":
        shape, dtype, actions, has_history, words = _native.describe_encoding(name)
        return Encoding(name, tuple(shape), np.dtype(dtype), actions, has_history, words)

    def write_planes(self, samples: Samples, out: NDArray[Any]) -> NDArray[Any]:
        return self._write(_native.fill_planes, samples, out)

    def write_masks(self, samples: Samples, out: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return self._write(_native.fill_masks, samples, out)

    def _write(self, fill: Callable[..., None], samples: Samples, out: Any) -> NDArray[Any]:
        rows = _PIECE_BYTES // (out.itemsize * prod(out.shape[1:]))
        for start in range(0, len(samples), rows):
            fill(samples[start : start + rows], self.name, as_bytes(out[start : start + rows]))
        return np.asarray(out)


def as_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)
