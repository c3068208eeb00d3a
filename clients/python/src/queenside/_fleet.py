"""Calls to one or more workers. A batch goes to the least busy, and a lost one is sent again."""

import random
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import grpc

from queenside._errors import Unavailable, task_error
from queenside.v1 import evaluator_pb2 as pb

FilePath = str | PathLike[str]
# Sends one encoded batch, and returns every response to it. The flag picks the unary call, which
# costs less but must be quick and small.
Send = Callable[[bytes, bool], list[pb.EvaluateResponse]]
_T = TypeVar("_T")

_SERVICE = "/queenside.v1.EvaluatorService/"
_CONNECT_SECONDS = 10.0
_CHANNEL_OPTIONS = [
    # A worker that vanishes without a word is found by pings.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
]
_MAY_PASS = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.ABORTED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}
_REFUSALS = {
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.OUT_OF_RANGE,
    grpc.StatusCode.UNIMPLEMENTED,
}


@dataclass(frozen=True)
class Access:
    """The files of `--token-file`, `--tls-ca`, `--tls-cert` and `--tls-key`."""

    token_file: FilePath | None = None
    tls_ca: FilePath | None = None
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None

    def metadata(self) -> tuple[tuple[str, str], ...]:
        if self.token_file is None:
            return ()
        return (("authorization", f"Bearer {Path(self.token_file).read_text().strip()}"),)

    def channel(self, address: str) -> grpc.Channel:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("tls_cert and tls_key go together")
        scheme, _, target = address.rstrip("/").rpartition("://")
        files = [
            path and Path(path).read_bytes() for path in (self.tls_ca, self.tls_key, self.tls_cert)
        ]
        if scheme != "https" and not any(files):
            return grpc.insecure_channel(target, _CHANNEL_OPTIONS)
        credentials = grpc.ssl_channel_credentials(*(file or None for file in files))
        return grpc.secure_channel(target, credentials, _CHANNEL_OPTIONS)


@dataclass
class _Worker:
    address: str
    channel: grpc.Channel
    batches: int = 0
    shunned_until: float = 0.0

    @cached_property
    def unary(self) -> Any:
        return self.channel.unary_unary(_SERVICE + "Evaluate")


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
    def holding(self, call: Any) -> Iterator[Any]:
        self._open.add(call)
        try:
            if self.cancelled:
                call.cancel()
            yield call
        finally:
            # It is over by now, unless this thread was interrupted.
            call.cancel()
            self._open.discard(call)


class Fleet:
    """Any number of threads may use it at once."""

    def __init__(self, addresses: Sequence[str], access: Access, retry_for: float) -> None:
        self._metadata = access.metadata()
        self._workers = [_Worker(address, access.channel(address)) for address in addresses]
        self._retry_for = retry_for
        self._lock = threading.Lock()
        with ThreadPoolExecutor(len(addresses)) as pool:
            answers = list(pool.map(self._info, self._workers))
        self.infos = [answer for answer in answers if not isinstance(answer, str)]
        if not self.infos:
            self.close()
            raise Unavailable("; ".join(map(str, answers)))

    def _info(self, worker: _Worker) -> pb.GetInfoResponse | str:
        try:
            call: Any = worker.channel.unary_unary(_SERVICE + "GetInfo")
            return pb.GetInfoResponse.FromString(call(b"", _CONNECT_SECONDS, self._metadata))
        except grpc.RpcError as error:
            worker.shunned_until = time.monotonic() + 2
            return f"cannot use the worker at {worker.address}: {error.details()}"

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

    def _send(self, request: bytes, is_unary: bool, calls: Calls) -> list[pb.EvaluateResponse]:
        losses: list[float] = []
        while True:
            with self._least_busy() as worker:
                try:
                    if (wait := worker.shunned_until - time.monotonic()) > 0:
                        time.sleep(wait)
                    if is_unary:
                        reply = worker.unary(request, metadata=self._metadata)
                        return [pb.EvaluateResponse.FromString(reply)]
                    return self._exchange(worker, request, calls)
                except grpc.RpcError as error:
                    if is_unary and error.code() in _REFUSALS:
                        # A stream names the fault of a batch exactly.
                        is_unary = False
                        continue
                    losses.append(time.monotonic())
                    # Every worker gets a try, however short the patience.
                    is_hopeless = (
                        len(losses) >= len(self._workers)
                        and losses[-1] - losses[0] >= self._retry_for
                    )
                    if error.code() not in _MAY_PASS or is_hopeless or calls.cancelled:
                        raise Unavailable(
                            f"gave up on the worker at {worker.address}: {error.details()}"
                        ) from None
                    backoff = 0.05 * 2 ** min(len(losses), 5)
                    worker.shunned_until = losses[-1] + backoff * random.uniform(0.5, 1.5)

    @contextmanager
    def _least_busy(self) -> Iterator[_Worker]:
        with self._lock:
            now = time.monotonic()
            worker = min(self._workers, key=lambda w: (max(w.shunned_until, now), w.batches))
            worker.batches += 1
        try:
            yield worker
        finally:
            with self._lock:
                worker.batches -= 1

    def _exchange(self, worker: _Worker, request: bytes, calls: Calls) -> list[pb.EvaluateResponse]:
        # A stream of one batch: its answer may be of any size, and a proxy can balance each.
        method: Any = worker.channel.unary_stream(_SERVICE + "EvaluateStream")
        with calls.holding(method(request, metadata=self._metadata)) as call:
            responses = [pb.EvaluateResponse.FromString(response) for response in call]
        if not responses or not responses[-1].batch_complete:
            raise Unavailable("the worker broke the contract: it left a batch incomplete")
        if responses[-1].HasField("error"):
            raise task_error(responses[-1].error)
        return responses
