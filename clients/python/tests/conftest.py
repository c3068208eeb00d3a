"""The tests use the `queenside` on PATH, and the public data that QUEENSIDE_TEST_DATA names."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest

import queenside


class Worker:
    def __init__(self, log, flags):
        ports = {"QUEENSIDE_LISTEN": "127.0.0.1:0", "QUEENSIDE_METRICS_LISTEN": "127.0.0.1:0"}
        command, self.log = ["queenside", "serve", *flags], log
        with log.open("w") as stderr:
            self.process = subprocess.Popen(command, stderr=stderr, env=os.environ | ports)
        self.metrics_address = eventually(
            lambda: re.search(r"http://(\S+)/metrics", log.read_text())
        )[1]
        self.address = re.search(r"listening on (\S+)", log.read_text())[1]


def eventually(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline, "it never came to hold"
        time.sleep(0.02)
    return found


@pytest.fixture
def serve(tmp_path):
    workers = []

    def start(*flags):
        workers.append(Worker(tmp_path / f"worker-{len(workers)}.log", flags))
        return workers[-1]

    yield start
    for worker in workers:
        worker.process.kill()
        worker.process.wait()


@pytest.fixture(scope="session")
def client():
    with queenside.Client() as client:
        yield client


@pytest.fixture(scope="session")
def data():
    return Path(os.environ["QUEENSIDE_TEST_DATA"])


@pytest.fixture(scope="session")
def positions(data):
    """The boards, and each one's verdict and number of moves."""
    expected = [line.split() for line in (data / "positions.expected").read_text().splitlines()]
    return (data / "positions.fen").read_text().splitlines(), [(v, int(m)) for v, m in expected]
