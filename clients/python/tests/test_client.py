import itertools
import subprocess
import time
import urllib.request
from pathlib import Path

import chess
import chess.variant
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import eventually

import queenside

CHECK = "3k4/8/1B6/8/8/8/8/4K3 b - - 0 1"


def answers(table):
    return list(zip(table["verdict"].to_pylist(), table["legal_moves"].to_pylist(), strict=True))


def test_every_container_gives_the_expected_answers_in_order(client, positions):
    fens, expected = positions
    halves = pa.chunked_array([fens[:50_001], fens[50_001:]])
    series = [pd.Series(fens, dtype=kind) for kind in (object, "string", "category")]
    for boards in [fens, iter(fens), halves, pa.array(fens, pa.string_view()), *series]:
        table = client.evaluate(boards)
        assert answers(table) == expected
        assert table["row"].to_pylist() == list(range(1, len(fens) + 1))
    assert client.evaluate([]).schema == table.schema


def test_columns_and_values_are_those_of_eval(client, tmp_path):
    boards = [
        CHECK,
        "kbK5/pp6/1P6/8/8/8/8/R7 w",
        "startpos moves f3 e5 g4 Qh4",
        "8/8/8/8/8/8/P7/8 w",
    ]
    boards.append("K....... ........ .Q...... ........ ........ ........ ........ ........")
    flags = ["--fen", "--explain", "--mate", "2", "--keys", "all", "--perft", "2"]
    output = tmp_path / "out.parquet"
    subprocess.run(
        ["queenside", "eval", *flags, "-o", output], input="\n".join(boards).encode(), check=True
    )
    table = client.evaluate(boards, fen=True, explain=True, mate=2, keys="all", perft=2)
    assert table.to_pylist() == pq.read_table(output).drop_columns(["n", "solutions"]).to_pylist()


def test_options_reach_the_worker(client):
    def row(board, **options):
        return client.evaluate([board], **options).to_pylist()[0]

    assert row("7k/8/8/8/8/8/8/K7", side="black")["side_to_move"] == "black"
    assert (
        row("k2/3/1RK", size="3x3")["legal_moves"]
        == row("k2/3/1RK", size=(3, 3))["legal_moves"]
        == 4
    )
    assert row("8/8/8/8/8/8/P7/8 w", strict=True)["error_code"] == "illegal_position"
    assert row("4k3/8/8/8/8/8/8/1R4K1 w Q", chess960=True)["legal_moves"] == 18
    assert row("kbK5/pp6/RP6/8/8/8/8/8 b", mate=1, defending=True)["mate_in"] == 1
    assert row("startpos", mate=30, task_timeout=0.05)["mate_status"] == "unknown"
    with pytest.raises(queenside.TaskError, match="max_mate_moves"):
        row(CHECK, mate=999)
    for bad in [{"mate": 0}, {"keys": "all"}, {"side": "red"}, {"size": "big"}, {"mat": 2}]:
        with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
            row(CHECK, **bad)
    with pytest.raises(TypeError, match="sequence"):
        client.evaluate(CHECK)


def test_a_bad_or_missing_board_is_a_row_with_an_error(client):
    bad = [
        None,
        "",
        "junk",
        b"\xff",
        "\ud800",
        5,
        float("nan"),
        "x" * 10**7,
        chess.variant.AtomicBoard(),
    ]
    table = client.evaluate([CHECK, *bad, CHECK])
    assert table["error_code"].to_pylist() == [
        None,
        *["malformed"] * 7,
        "over_limit",
        "unsupported",
        None,
    ]
    assert answers(table) == [("check", 4), *[(None, None)] * len(bad), ("check", 4)]
    assert table["side_to_move"].null_count == len(bad)
    for missing in [
        pd.Series([None, CHECK]),
        pd.Series([float("nan"), CHECK], dtype=object),
        pa.array([None, CHECK]),
    ]:
        assert client.evaluate(missing)["error"].to_pylist() == ["the row has no board", None]


def test_python_chess_boards_keep_their_history_and_variant(client):
    repeated, shuffled = (
        chess.Board(),
        chess.Board("4k3/8/8/8/8/8/8/1R4K1 w Q - 0 1", chess960=True),
    )
    for move in ["e4", "e5", *["Nf3", "Nf6", "Ng1", "Ng8"] * 2]:
        repeated.push_san(move)
    table = client.evaluate([repeated, shuffled])
    assert table["draws"].to_pylist() == [["threefold_repetition"], None]
    assert table["legal_moves"].to_pylist() == [
        board.legal_moves.count() for board in (repeated, shuffled)
    ]


def test_endless_input_is_taken_as_it_goes(client):
    taken = itertools.count()
    batches = client.iter_evaluate(CHECK for _ in taken)
    assert next(batches)["verdict"][0].as_py() == "check"
    batches.close()
    assert next(taken) < 10**6


def test_batches_fit_a_workers_limits(serve):
    worker = serve("--max-batch-tasks", "7", "--max-message-bytes", "200", "--max-streams", "1")
    with queenside.Client(f"http://{worker.address}") as client:
        assert answers(client.evaluate([CHECK] * 50 + ["x" * 300])) == [("check", 4)] * 50 + [
            (None, None)
        ]


def test_a_lost_worker_changes_nothing_until_it_is_the_last(serve, positions):
    (fens, expected), workers = positions, [serve("--max-batch-tasks", "500") for _ in range(2)]
    with queenside.Client([worker.address for worker in workers], retry_for=0.3) as client:
        batches = client.iter_evaluate(fens)
        first = next(batches)
        workers[0].process.kill()
        assert answers(pa.Table.from_batches([first, *batches])) == expected
        workers[1].process.kill()
        with pytest.raises(queenside.Unavailable, match="gave up"):
            client.evaluate(fens)


def test_leaving_a_query_stops_its_work(serve):
    worker = serve()

    def queue_is_empty():
        with urllib.request.urlopen(f"http://{worker.metrics_address}/metrics") as page:
            return b"queenside_queue_depth 0\n" in page.read()

    with queenside.Client(worker.address) as client:
        batches = client.iter_evaluate(["junk"] * 256 + ["startpos"] * 256, perft=12)
        next(batches)
        eventually(lambda: not queue_is_empty())
        batches.close()
        eventually(queue_is_empty)


def test_counts(client, serve):
    assert [client.count_queens(n) for n in (0, 2, 12)] == [1, 0, 14200]
    assert client.count_queens(8, unique=True) == 12
    assert client.count_queens(8, placed=[(0, 0)], blocked=[(1, 6)]) == 2
    with pytest.raises(queenside.TaskError) as refusal:
        client.count_queens(29)
    assert refusal.value.code == "over_limit"
    for bad in (-1, 8.5):
        with pytest.raises((TypeError, ValueError)):
            client.count_queens(bad)
    with queenside.Client(serve("--max-task-time", "40ms", "--threads", "1").address) as hurried:
        assert hurried.count_queens(17) == 95_815_104


def test_tokens_and_mutual_tls(serve, tmp_path):
    cert, key, token = (tmp_path / name for name in ("cert.pem", "key.pem", "token"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:false"
    subprocess.run(
        [*request.split(), *extensions.split(), "-keyout", key, "-out", cert], check=True
    )
    token.write_text("open-sesame\n")
    worker = serve(
        "--token-file", token, "--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert
    )
    tls = {"tls_ca": cert, "tls_cert": cert, "tls_key": key}
    with queenside.Client(worker.address, token_file=token, **tls) as client:
        assert client.count_queens(8) == 92
        token.write_text("open-barley")
        assert client.count_queens(6) == 4
        time.sleep(2.5)
        assert client.count_queens(7) == 40
    for lacking in [tls, {"token_file": token, "tls_ca": cert}]:
        with pytest.raises(queenside.Unavailable):
            queenside.Client(worker.address, **lacking)


def test_its_own_worker_is_found_whatever_the_log_filter(monkeypatch):
    monkeypatch.setenv("RUST_LOG", "off")
    with queenside.Client() as client:
        assert client.count_queens(6) == 4


def test_both_wheels_need_the_same_packages():
    tomllib = pytest.importorskip("tomllib")
    here = Path(__file__).resolve()
    alone, whole = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (here.parents[1], here.parents[3])
    )
    for key in ("name", "requires-python"):
        assert alone[key] == whole[key]
    assert alone["optional-dependencies"] == {"dask": whole["optional-dependencies"]["dask"]}
    assert set(alone["dependencies"]) == {n for n in whole["dependencies"] if "numpy" not in n}


def test_one_board_at_a_time_gives_the_rows_of_a_batch(client, positions):
    boards = [*positions[0][:300], "junk", "other junk", "k7/8/8/8/8/8/8/7K w", "", "é"]
    alone = [client.evaluate([board]).to_pylist()[0] for board in boards]
    assert alone == [row | {"row": 1} for row in client.evaluate(boards).to_pylist()]


def test_divide_is_that_of_the_command_line(client):
    table = client.evaluate(["startpos", "junk"], perft=3, divide=True, no_perft_hash=True)
    assert table.column_names[-4:] == ["perft", "divide", "error", "error_code"]
    moves, none = table["divide"].to_pylist()
    assert (len(moves), moves[0], none) == (20, "a2a3:380", None) and "e2e4:600" in moves
    assert client.evaluate(["startpos"], perft=3, columns=["divide"])["divide"][0].as_py() == moves
    with pytest.raises(ValueError, match="divide needs perft"):
        client.evaluate(["startpos"], divide=True)


def test_a_long_perft_tells_its_progress(client):
    done = []
    client.evaluate(["startpos"], perft=9, task_timeout=2.5, progress=done.append)
    assert 0 < done[0] < 1 and done == sorted(done) and done[-1] == 1


def test_a_large_board_with_no_solution_is_not_cut_into_shards(client):
    assert client.count_queens(28, blocked=[(row, 20) for row in range(28)]) == 0


def test_a_worker_on_a_unix_socket(serve, tmp_path):
    worker = serve("--listen", f"unix:{tmp_path}/worker.sock")
    with queenside.Client(worker.address) as client:
        assert client.count_queens(8) == 92
