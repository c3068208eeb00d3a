"""From an address and the files that give access to a channel."""

from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import grpc

FilePath = str | PathLike[str]

_CHANNEL_OPTIONS: list[tuple[str, int | str]] = [
    # A worker that vanishes without a word is found by pings. Newer versions of grpcio wait for the
    # answer to a ping by the third setting, and older ones by the second.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
]
# These name several workers.
_LIST_SCHEMES = ("dns:", "ipv4:", "ipv6:")


class Token:
    """The bearer token that a file holds at the time of each call."""

    def __init__(self, file: FilePath | None) -> None:
        self._text = "" if file is None else Path(file).read_text("utf-8-sig").strip()
        # A pipe can be read only once.
        self._path = Path(file).absolute() if file is not None and Path(file).is_file() else None

    def metadata(self) -> tuple[tuple[str, str], ...]:
        if self._path:
            # A file that is missing, half written or unfit leaves the token as it was.
            with suppress(OSError, UnicodeError):
                text = self._path.read_text("utf-8-sig").strip()
                self._text = text if text and text.isascii() and text.isprintable() else self._text
        return (("authorization", f"Bearer {self._text}"),) if self._text else ()


@dataclass(frozen=True)
class Access:
    """The files of `--token-file`, `--tls-ca`, `--tls-cert` and `--tls-key`."""

    token_file: FilePath | None = None
    tls_ca: FilePath | None = None
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None

    def channel(self, address: str) -> grpc.Channel:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("tls_cert and tls_key go together")
        target = address.rstrip("/").removeprefix("http://").removeprefix("https://")
        options = list(_CHANNEL_OPTIONS)
        if target.startswith(_LIST_SCHEMES):
            options.append(("grpc.lb_policy_name", "round_robin"))
        if target.startswith(_LIST_SCHEMES[1:]):
            # The whole list is no valid `:authority`.
            first = target.partition(":")[2].lstrip("/").partition(",")[0]
            options.append(("grpc.default_authority", first))
        elif target.startswith("unix:"):
            # Nor is a path.
            options.append(("grpc.default_authority", "localhost"))
        files = [
            path and Path(path).read_bytes() for path in (self.tls_ca, self.tls_key, self.tls_cert)
        ]
        if not address.startswith("https://") and not any(files):
            return grpc.insecure_channel(target, options)
        credentials = grpc.ssl_channel_credentials(*(file or None for file in files))
        return grpc.secure_channel(target, credentials, options)
