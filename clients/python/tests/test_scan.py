"""`scan` gives the rows that `queenside eval` writes to Parquet."""

import datetime
import gzip
import subprocess

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import queenside


def written(tmp_path, *words):
    command = ["queenside", "eval", *words, "-o", tmp_path / "rows.parquet"]
    assert subprocess.run(command, capture_output=True).returncode in (0, 1)
    return pq.read_table(tmp_path / "rows.parquet")


@pytest.mark.filterwarnings("ignore")
def test_every_public_file_has_the_rows_of_the_command_line(data, tmp_path):
    for path in sorted((data / "files").iterdir()):
        ours = queenside.scan(path, fen=True).read_all()
        assert ours.to_pylist() == written(tmp_path, path, "--fen").to_pylist(), path.name


def test_keywords_are_flags(data, tmp_path):
    path, columns = data / "files/chesscom.pgn", ["ply", "epd", "attacks", "clock", "White"]
    options = {"only": ["check", "mate"], "size": (8, 8), "strict": False, "side": None}
    time = datetime.timedelta(minutes=1)
    ours = queenside.scan([path], plies=True, mate=1, columns=columns, task_timeout=time, **options)
    flags = f"--plies --mate 1 --only check,mate --columns {','.join(columns)}".split()
    assert ours.read_all().to_pylist() == written(tmp_path, path, *flags).to_pylist() != []


def test_duckdb_and_polars_read_a_scan(data):
    def scan():
        columns = ["epd", "played", "WhiteElo"]
        return queenside.scan(data / "files/lichess.pgn", plies=True, columns=columns)

    rows = scan()  # noqa: F841
    query = "select epd, count(*) from rows group by 1 order by 2 desc limit 1"
    assert duckdb.sql(query).fetchall() == [(queenside.Position().epd, 438)]
    assert pl.DataFrame(scan()).shape == scan().read_all().shape


def test_a_fleet_gives_the_same_rows(data, serve):
    path, servers = data / "files/wac.epd", [serve().address, serve().address]
    assert queenside.scan(path, servers=servers).read_all() == queenside.scan(path).read_all()
    assert len(queenside.scan(path, servers=servers[0]).read_all()) > 0


def test_a_damaged_file_raises_after_its_good_rows(positions, tmp_path):
    whole = gzip.compress("\n".join(positions[0][:30_000]).encode())
    (tmp_path / "cut.gz").write_bytes(whole[: len(whole) // 2])
    boards = []
    with pytest.raises(queenside.InputError, match=r"cut\.gz"):
        for batch in queenside.scan(tmp_path / "cut.gz"):
            boards += batch["input"].to_pylist()
    assert len(boards) > 10_000 and boards == positions[0][: len(boards)]


def test_warnings_are_pythons_and_name_keywords(tmp_path):
    (tmp_path / "a.txt").write_text("8\n")
    with pytest.warns(UserWarning, match="`mate` did nothing"):
        assert queenside.scan(tmp_path / "*.txt", mate=2).read_all()["solutions"][0].as_py() == 92
    (tmp_path / "b.fen").write_text("startpos\nstartpos moves e5\n")
    with pytest.warns(UserWarning, match="1 error.*line 2"):
        queenside.scan(tmp_path / "b.fen", columns=["verdict"]).read_all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"plie": True}, TypeError, "nearest is 'plies'"),
        ({"output": "x.csv"}, TypeError, "writes no file"),
        ({"mate": 0}, ValueError, "`mate`"),
        ({"mate": 1000}, ValueError, "max_mate_moves"),
        ({"any_mate": True}, ValueError, "`mate`"),
        ({"columns": ["fenn"]}, ValueError, "nearest"),
        ({"columns": []}, ValueError, "empty"),
    ],
)
def test_a_mistake_raises_before_any_row(data, options, error, message):
    with pytest.raises(error, match=message):
        queenside.scan(data / "files/wac.epd", **options)


def test_a_missing_file_is_pythons_own_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        queenside.scan(tmp_path / "none.pgn")


def test_timestamps_of_spark_and_intervals_keep_their_values(tmp_path):
    table = pa.table({"fen": ["startpos"] * 2, "when": [datetime.datetime(1475, 1, 2, 3), None]})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert queenside.scan(tmp_path / "a.parquet").read_all()["when"] == table["when"]
    select = "select 'startpos' as fen, interval '14 months 3 days 2 seconds' as span"
    duckdb.sql(select).write_parquet(str(tmp_path / "b.parquet"))
    span = queenside.scan(tmp_path / "b.parquet").read_all()["span"][0].as_py()
    assert tuple(span) == (14, 3, 2 * 10**9)
