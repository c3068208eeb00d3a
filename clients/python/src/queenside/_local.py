"""A worker of our own, as a child process."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import threading

from queenside._boards import MOST_GAME_BYTES
from queenside._errors import Unavailable


def find_program() -> str:
    """The program that came in this package's wheel, or else the one on PATH."""
    try:
        files = importlib.metadata.files("queenside") or []
    except importlib.metadata.PackageNotFoundError:
        files = []
    own = [str(file.locate()) for file in files if file.name in ("queenside", "queenside.exe")]
    for name in [*own, "queenside"]:
        if program := shutil.which(name):
            return program
    raise Unavailable("no queenside program is on PATH; install it, or give an address")


class LocalWorker:
    """The `queenside` program, on a free loopback port. It stops when this process does."""

    def __init__(self, threads: int | None, table_pieces: int | None = None) -> None:
        program = find_program()
        # The variables of a deployed worker, such as its token or its ports, are not for this one.
        settings = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("QUEENSIDE_") or name == "QUEENSIDE_KERNEL"
        }
        # At its default level, the log says where the worker listens.
        settings.pop("RUST_LOG", None)
        flags = "--listen 127.0.0.1:0 --stop-with-stdin --grace 0s --max-queens 28"
        flags += " --max-task-time 10years --stall-timeout 10years"
        flags += f" --max-board-bytes {MOST_GAME_BYTES}"
        flags += f" --table-pieces {table_pieces}" if table_pieces else ""
        self._process = subprocess.Popen(
            [program, "serve", *flags.split(), *(["--threads", str(threads)] if threads else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=settings,
            text=True,
            # Ctrl-C in a notebook must stop a query, and not the worker.
            start_new_session=True,
        )
        log = self._process.stderr
        assert log is not None
        line, listening = "", None
        for line in log:
            if listening := re.search(r"listening on (\S+)", line):
                break
        threading.Thread(target=lambda: (log.read(), log.close()), daemon=True).start()
        if not listening:
            self.stop()
            raise Unavailable(f"{program} did not start: {line.strip()}")
        self.address = listening[1]

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()
        if self._process.stdin:
            self._process.stdin.close()
