import os
import signal
import subprocess
import sys
import threading

import dask.dataframe
import distributed
import pandas as pd
import pytest
from conftest import eventually

import queenside.dask


@pytest.fixture(scope="module")
def cluster():
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, **loopback
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def one_worker_is_killed(cluster):
    """It is killed in the middle of a job, once a few of the job's tasks are done."""
    cluster.wait_for_workers(2)
    scheduler, killed = cluster.cluster.scheduler, []
    victim = next(iter(cluster.run(os.getpid).values()))
    done_before = scheduler.n_tasks

    def kill():
        eventually(
            lambda: (
                scheduler.n_tasks > done_before
                and any(task.state == "memory" for task in list(scheduler.tasks.values()))
            )
        )
        os.kill(victim, signal.SIGKILL)
        killed.append(victim)

    threading.Thread(target=kill).start()
    return killed


def test_a_folder_of_parquet_gets_the_single_machine_answers(
    cluster, client, data, tmp_path, request
):
    puzzles = pd.read_parquet(data / "files/puzzles.parquet").assign(verdict="theirs")
    dask.dataframe.from_pandas(puzzles, npartitions=12).to_parquet(tmp_path / "in")
    killed = request.getfixturevalue("one_worker_is_killed")
    frame = dask.dataframe.read_parquet(tmp_path / "in")
    queenside.dask.evaluate(frame, column="FEN", mate=2, perft=3).to_parquet(tmp_path / "out")
    assert killed

    judged = dask.dataframe.read_parquet(tmp_path / "out").compute()
    expected = client.evaluate(puzzles["FEN"], mate=2, perft=3).to_pydict()
    assert list(judged["PuzzleId"]) == list(puzzles["PuzzleId"])
    assert list(judged["queenside_verdict"]) == expected["verdict"]
    assert list(judged["perft"]) == expected["perft"]
    assert [keys.split() or None for keys in judged["keys"].fillna("")] == expected["keys"]


def test_tasks_can_call_a_fleet(cluster, serve):
    boards = pd.DataFrame({"fen": ["startpos", None, "k7/8/8/8/8/8/8/7K"]}, index=[7, 7, 9])
    frame, servers = dask.dataframe.from_pandas(boards, npartitions=2), [serve().address]
    judged = queenside.dask.evaluate(frame, servers=servers, explain=True).compute()
    assert list(judged["error_code"].fillna("")) == ["", "malformed", ""]
    assert judged["attacks"].iloc[2] == '{"h1":["g1","g2","h2"],"a8":["a7","b7","b8"]}'
    assert queenside.dask.count_queens(12, shards=5, servers=servers) == 14200


def test_a_count_survives_a_killed_worker(cluster, one_worker_is_killed):
    assert queenside.dask.count_queens(18) == 666_090_624
    assert one_worker_is_killed


def test_a_process_stops_its_own_worker_when_it_ends():
    code = "import queenside.dask; print(queenside.dask.count_queens(6))"
    command = [sys.executable, "-W", "always::ResourceWarning", "-c", code]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (outcome.stdout, outcome.stderr) == ("4\n", "")
