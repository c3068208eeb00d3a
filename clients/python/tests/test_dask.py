import os
import signal
import subprocess
import sys
import threading

import dask.dataframe
import distributed
import pandas as pd
import pyarrow as pa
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


def test_a_scan_has_a_partition_for_each_file(cluster, data, tmp_path):
    games = {
        "year=2023/a.pgn": (data / "files/lichess.pgn").read_text(),
        "year=2024/b.pgn": '[Event "b"]\n[Board "7"]\n\n1. e4 { [%clk 0:01:00] } e5 1-0\n',
        "year=2024/c.csv": "verdict,moves\nmine,1. d4 d5\n",
    }
    for name, text in (games | {"README.md": "Games."}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    named = ["year", "Board", "WhiteElo", "game_clocks", "zobrist"]
    for options in ({}, {"plies": True, "where": "WhiteElo > 2000"}, {"columns": named}):
        frame = queenside.dask.scan(tmp_path, **options)
        found, expected = frame.compute(), queenside.scan(tmp_path, **options).read_all()
        assert (frame.npartitions, list(found)) == (3, expected.column_names)
        assert found.dtypes.equals(frame.dtypes)
        for name, values in zip(expected.column_names, expected.columns, strict=True):
            if name != "row" and not pa.types.is_nested(values.type):
                assert pa.array(found[name]).to_pylist() == values.to_pylist(), name
    assert found["game_clocks"].iloc[-2] == "60 ?"
