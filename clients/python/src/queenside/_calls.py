"""Ends calls from outside: those that nobody wants any more, and those that fall silent."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

_TICK_SECONDS = 0.1


class Calls:
    """The calls of one piece of work, which are cancelled together."""

    def __init__(self) -> None:
        self._open: set[Any] = set()
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True
        for call in self._open.copy():
            call.cancel()

    @contextmanager
    def holding(self, call: Any) -> Iterator[None]:
        self._open.add(call)
        try:
            if self.cancelled:
                call.cancel()
            yield
        finally:
            # It is over by now, unless this thread was interrupted.
            call.cancel()
            self._open.discard(call)


class Silence(Exception):
    """A call said nothing for too long. A proxy answers the pings of a frozen worker."""

    def __init__(self, seconds: float, in_probe: bool) -> None:
        super().__init__(f"it said nothing for {seconds:g} s")
        self.in_probe = in_probe


class Watchdog:
    """One thread, which lives while any call is read."""

    def __init__(self) -> None:
        self._due: dict[Any, float] = {}
        self._lock = threading.Lock()
        self._is_running = False

    def read(
        self,
        call: Any,
        limit: float | None,
        probe: float | None,
        on_message: Callable[[bytes], None],
    ) -> list[bytes]:
        """All the call's messages. Each may take `limit` seconds, and the first any `probe`."""
        messages: list[bytes] = []
        limit = limit or threading.TIMEOUT_MAX
        with self._lock:
            self._due[call] = time.monotonic() + (probe or limit)
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._watch, name="queenside-watchdog", daemon=True).start()
        try:
            for message in call:
                self._due[call] = time.monotonic() + limit
                messages.append(message)
                on_message(message)
        except grpc.RpcError:
            if self._due[call] != math.inf:
                raise
            first = None if messages else probe
            raise Silence(first or limit, first is not None) from None
        finally:
            with self._lock:
                del self._due[call]
        return messages

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                for call, due in self._due.copy().items():
                    if due < time.monotonic():
                        self._due[call] = math.inf
                        call.cancel()
                if not self._due:
                    self._is_running = False
                    return
