"""How a batch reaches a worker, for the code that knows nothing of gRPC."""

from collections.abc import Callable
from typing import Protocol

from queenside.v1 import evaluator_pb2 as pb

Listener = Callable[[bytes], None]


class Send(Protocol):
    """Sends one encoded batch, and returns every response to it.

    The unary call costs less, but must be quick and small. `listener` hears a stream's messages.
    """

    def __call__(
        self, request: bytes, is_unary: bool, /, *, listener: Listener | None = None
    ) -> list[pb.EvaluateResponse]: ...
