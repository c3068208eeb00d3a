"""Calls to one or more workers. A batch goes to the least busy, and a lost one is sent again."""

import importlib.metadata
import math
import random
import re
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import grpc

from queenside._access import Access, Token
from queenside._calls import Calls, Silence, Watchdog
from queenside._codes import task_error
from queenside._errors import Unavailable
from queenside._send import Listener, Send
from queenside.v1 import evaluator_pb2 as pb

_T = TypeVar("_T")

_VERSION = importlib.metadata.version("queenside")
_SERVICE = "/queenside.v1.EvaluatorService/"
# Behind a proxy, another try may reach another worker than one that is frozen.
_CONNECT_SECONDS = (2.0, 3.0, 5.0)
# After a silence, for this long each call to that address must first answer an empty batch.
_DOUBT_SECONDS = 60.0
_PROBE_SECONDS = 2.0
# A batch may meet silence this often however long that takes, each time for twice as long.
_FREE_SILENCES = 3
_FREE_PROBES = 8
_LONGEST_PUSHBACK = 60.0
_MAY_PASS = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.ABORTED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}
_REFUSALS = {
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.OUT_OF_RANGE,
    grpc.StatusCode.UNIMPLEMENTED,
}


@dataclass
class _Worker:
    address: str
    channel: grpc.Channel
    batches: int = 0
    shunned_until: float = 0.0
    doubted_until: float = 0.0
    # When it last sent us an answer or progress.
    heard: float = -math.inf

    def hear(self) -> None:
        self.heard = time.monotonic()

    @cached_property
    def unary(self) -> Any:
        return self.channel.unary_unary(_SERVICE + "Evaluate")


class Fleet:
    """Any number of threads may use it at once."""

    def __init__(
        self, addresses: Sequence[str], access: Access, retry_for: float, silence: float | None
    ) -> None:
        self._token = Token(access.token_file)
        self._workers = [_Worker(address, access.channel(address)) for address in addresses]
        self._retry_for, self._silence, self._watchdog = retry_for, silence, Watchdog()
        self._lock = threading.Lock()
        with ThreadPoolExecutor(len(addresses)) as pool:
            answers = list(pool.map(self._info, self._workers))
        self.infos = [answer for answer in answers if not isinstance(answer, str)]
        if not self.infos:
            self.close()
            raise Unavailable("; ".join(map(str, answers)))
        for worker, answer in list(zip(self._workers, answers, strict=True)):
            if isinstance(answer, str) and not worker.shunned_until:
                # It answered, and is too old.
                warnings.warn(answer, stacklevel=3)
                self._workers.remove(worker)
                worker.channel.close()

    def _info(self, worker: _Worker) -> pb.GetInfoResponse | str:
        call: Any = worker.channel.unary_unary(_SERVICE + "GetInfo")
        for seconds in _CONNECT_SECONDS:
            try:
                info = pb.GetInfoResponse.FromString(call(b"", seconds, self._token.metadata()))
                if _numbers(info.version) >= _numbers(_VERSION):
                    return info
                return (
                    f"cannot use the worker at {worker.address}: its version {info.version!r} is "
                    f"older than this client's {_VERSION}; upgrade the workers first"
                )
            except grpc.RpcError as error:
                complaint = f"cannot use the worker at {worker.address}: {error.details()}"
                if error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                    break
        worker.shunned_until = time.monotonic() + 2
        return complaint

    def limit(self, name: str, most: int) -> int:
        """The tightest of the workers' limits of this name, and `most`."""
        return min(most, *(getattr(info.limits, name) or most for info in self.infos))

    def close(self) -> None:
        for worker in self._workers:
            worker.channel.close()

    def in_order(self, jobs: Iterable[Callable[[Send], _T]]) -> Generator[_T, None, None]:
        """Runs a bounded window of jobs at once. Leaving the generator cancels them."""
        at_once = min(4 * len(self._workers), self.limit("max_streams", 64))
        window: deque[Future[_T]] = deque()
        calls, pool = Calls(), ThreadPoolExecutor(at_once, "queenside")
        try:
            for job in jobs:
                window.append(pool.submit(job, partial(self._send, calls=calls)))
                if len(window) >= 2 * at_once:
                    yield window.popleft().result()
            while window:
                yield window.popleft().result()
        finally:
            calls.cancel()
            pool.shutdown(wait=False, cancel_futures=True)

    def at_once(self, job: Callable[[Send], _T]) -> _T:
        """Runs one job on this thread."""
        return job(partial(self._send, calls=Calls()))

    def _send(
        self, request: bytes, is_unary: bool, *, calls: Calls, listener: Listener | None = None
    ) -> list[pb.EvaluateResponse]:
        losses: list[float] = []
        silences = probes = 0
        while True:
            worker = self._take_least_busy()
            try:
                while (wait := worker.shunned_until - time.monotonic()) > 0:
                    time.sleep(wait)
                limit = self._silence and self._silence * 2**silences
                if is_unary and worker.doubted_until < time.monotonic():
                    reply = worker.unary(request, limit, self._token.metadata())
                    worker.hear()
                    return _heeded([pb.EvaluateResponse.FromString(reply)])
                return _heeded(self._exchange(worker, request, calls, limit, listener))
            except Silence as silence:
                cause, pause, may_pass = str(silence), None, True
                silences, probes = silences + (not silence.in_probe), probes + silence.in_probe
                is_free = silences <= _FREE_SILENCES and probes <= _FREE_PROBES
                worker.doubted_until = time.monotonic() + _DOUBT_SECONDS
            except grpc.RpcError as error:
                if is_unary and error.code() in _REFUSALS:
                    # A stream names the fault of a batch exactly.
                    is_unary = False
                    continue
                cause, pause = str(error.details()), _pushback(error)
                # A worker that is full of our own work has lost nothing.
                is_free = pause is not None and time.monotonic() - worker.heard < self._retry_for
                may_pass = error.code() in _MAY_PASS and (pause is None or pause >= 0)
                # A stream tells a slow worker from a frozen one.
                is_unary &= error.code() != grpc.StatusCode.DEADLINE_EXCEEDED
            finally:
                with self._lock:
                    worker.batches -= 1
            losses.append(time.monotonic())
            # Every worker gets a try, however short the time for retries.
            is_hopeless = (
                len(losses) >= len(self._workers) and losses[-1] - losses[0] >= self._retry_for
            )
            if not may_pass or (is_hopeless and not is_free) or calls.cancelled:
                raise Unavailable(f"gave up on the worker at {worker.address}: {cause}")
            if pause is None:
                pause = 0.05 * 2 ** min(len(losses), 5) * random.uniform(0.5, 1.5)
            worker.shunned_until = max(worker.shunned_until, losses[-1] + pause)

    def _take_least_busy(self) -> _Worker:
        with self._lock:
            now, worker = time.monotonic(), self._workers[0]
            if len(self._workers) > 1:
                worker = min(
                    self._workers,
                    key=lambda w: (max(w.shunned_until, now), w.doubted_until > now, w.batches),
                )
            worker.batches += 1
        return worker

    def _exchange(
        self,
        worker: _Worker,
        request: bytes,
        calls: Calls,
        limit: float | None,
        listener: Listener | None,
    ) -> list[pb.EvaluateResponse]:
        def hear(message: bytes) -> None:
            worker.hear()
            if listener:
                listener(message)

        # A stream of one batch: its answer may be of any size, and a proxy can balance each.
        path, probe = _SERVICE + "EvaluateStream", None
        if limit and worker.doubted_until > time.monotonic():
            method: Any = worker.channel.stream_stream(path)
            call = method(iter([b"", request]), metadata=self._token.metadata())
            probe = min(limit, _PROBE_SECONDS)
        else:
            method = worker.channel.unary_stream(path)
            call = method(request, metadata=self._token.metadata())
        with calls.holding(call):
            messages = self._watchdog.read(call, limit, probe, hear)
        responses = list(map(pb.EvaluateResponse.FromString, messages[1 if probe else 0 :]))
        if not responses or not responses[-1].batch_complete:
            raise Unavailable("the worker broke the contract: it left a batch incomplete")
        if responses[-1].HasField("error"):
            raise task_error(responses[-1].error)
        return responses


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _pushback(error: Any) -> float | None:
    """The seconds that the worker asks us to wait, if it does. A negative number means never."""
    millis = dict(error.trailing_metadata() or ()).get("grpc-retry-pushback-ms")
    if millis is None:
        return None
    return min(int(millis) / 1000, _LONGEST_PUSHBACK) if millis.isdecimal() else -1


def _heeded(responses: list[pb.EvaluateResponse]) -> list[pb.EvaluateResponse]:
    for response in responses:
        if response.warning:
            warnings.warn(response.warning, stacklevel=1)
    return responses
