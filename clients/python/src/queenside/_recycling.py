"""Large arrays whose memory is used again once nothing refers to it.

The system clears each page of new memory, which costs more than filling it with planes does.
"""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Recycler:
    """Makes arrays with any contents. It saves time where most have the same number of rows."""

    def __init__(self, row_shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._row_shape, self._dtype = row_shape, dtype
        self._spares: deque[NDArray[Any]] = deque(maxlen=2)

    def array(self, rows: int) -> NDArray[Any]:
        memory = self._spares.pop() if self._spares else None
        if memory is None or len(memory) != rows:
            memory = np.empty((rows, *self._row_shape), self._dtype)
        return np.asarray(_Loan(memory, self._spares))


class _Loan:
    """NumPy keeps this alive for as long as the array made from it, or any view of that."""

    def __init__(self, memory: NDArray[Any], spares: deque[NDArray[Any]]) -> None:
        self.__array_interface__ = memory.__array_interface__
        self._memory, self._spares = memory, spares

    def __del__(self) -> None:
        self._spares.append(self._memory)
