"""The tests use the `queenside` on PATH."""

import re
import subprocess

import pytest


@pytest.fixture(scope="session")
def serve():
    """Starts a worker, and gives its URL."""
    workers = []

    def start(*flags):
        ports = ["--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0"]
        command = ["env", "RUST_LOG=queenside::cli=info", "queenside", "serve", *ports, *flags]
        workers.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        found = (re.search(r"HTTP at (\S+)/", line) for line in workers[-1].stderr)
        return next(filter(None, found))[1]

    start.workers = workers
    yield start
    for worker in workers:
        worker.kill()
        worker.communicate()


@pytest.fixture(scope="session")
def url(serve):
    return serve()
