"""The program copies a Parquet column with its values and its type, as other programs read them."""

import datetime
import decimal
import json
import subprocess
import uuid

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import queenside

MOMENTS = [datetime.datetime(1475, 2, 3, 4, 5, 6, 7), None, datetime.datetime(9999, 12, 31)]
BOARDS = ["startpos", "startpos moves e4", "startpos moves d4"]


def evaluate(folder, *words):
    command = ["queenside", "eval", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)


def copy(folder, *flags):
    assert "type" not in evaluate(folder, "in.parquet", "-o", "out.parquet", *flags).stderr
    return folder / "out.parquet"


def stored_types(path):
    return [(leaf.physical_type, str(leaf.logical_type)) for leaf in pq.ParquetFile(path).schema]


def test_int96_stays_int96(tmp_path):
    table = pa.table({"fen": BOARDS, "at": MOMENTS, "all": [MOMENTS] * 3})
    pq.write_table(table, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    out = copy(tmp_path, "--columns", "fen,at,all")
    assert stored_types(out) == stored_types(tmp_path / "in.parquet")
    assert pq.read_table(out, coerce_int96_timestamp_unit="us").to_pylist() == table.to_pylist()
    first = json.loads(evaluate(tmp_path, "out.parquet").stdout.splitlines()[0])
    assert first["at"] == first["all"][0] == "1475-02-03T04:05:06.000007"


def test_types_that_arrow_lacks_are_kept(tmp_path):
    row = f"""select 'startpos' fen, interval '14 months 3 days 4.5 seconds' span,
        '{uuid.UUID(int=5)}'::uuid id, '{{"a": 1}}'::json doc, {{'inner': [span]}} nested"""
    duckdb.sql(f"copy ({row}) to '{tmp_path}/in.parquet'")
    queries = [
        f"select span, id, doc, nested from '{path}'"
        for path in (tmp_path / "in.parquet", copy(tmp_path))
    ]
    before, after = map(duckdb.sql, queries)
    assert after.types == before.types
    assert (
        after.select("columns(*)::text").fetchall() == before.select("columns(*)::text").fetchall()
    )
    row = json.loads(evaluate(tmp_path, "in.parquet").stdout)
    assert row["span"] == row["nested"]["inner"][0] == "14 mons 3 days 4.500000000 secs"


def test_arrow_types_are_kept(tmp_path):
    columns = {
        "fen": pa.array(BOARDS).dictionary_encode(),
        "day": pa.array([datetime.date(1475, 2, 3)] * 3, pa.date64()),
        "local": pa.array([1, 2, 3], pa.timestamp("s", "Europe/Paris")),
        "price": pa.array([decimal.Decimal("1.5")] * 3, pa.decimal128(5, 2)),
        "id": pa.array([bytes(16)] * 3, pa.uuid()),
        "doc": pa.array(["{}"] * 3, pa.json_()),
        "time": pa.array([1, 2, 3], pa.time64("us")),
        "nothing": pa.nulls(3),
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    before = pq.read_table(tmp_path / "in.parquet")
    assert pq.read_table(copy(tmp_path), columns=list(columns)).equals(before)


def test_pandas_gets_its_frame_back(tmp_path):
    frame = pd.DataFrame({"fen": BOARDS, "elo": pd.array([1, None, 3], "Int64")})
    frame.index = pd.Index(["a", "b", "c"], name="key")
    frame.to_parquet(tmp_path / "in.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(copy(tmp_path))[["fen", "elo"]], frame)
    assert list(pd.read_parquet(copy(tmp_path, "--columns", "verdict"))) == ["verdict"]


def test_a_column_that_changes_its_type_is_named(tmp_path):
    for name, values in [("a", [1]), ("b", [1.5])]:
        pq.write_table(pa.table({"fen": ["startpos"], "x": values}), tmp_path / f"{name}.parquet")
    assert 'column "x"' in evaluate(tmp_path, "a.parquet", "b.parquet", "-o", "c.parquet").stderr


def through_eval(frame, tmp_path, *flags, **writing):
    frame.to_parquet(source := tmp_path / "frame.parquet", **writing)
    subprocess.run(["queenside", "eval", source, "-o", tmp_path / "rows.parquet", *flags])
    return pd.read_parquet(tmp_path / "rows.parquet")


@pytest.mark.parametrize("unused", [1, 300])
def test_an_ordered_categorical_keeps_its_order(tmp_path, unused):
    categories = [*(f"unused {number}" for number in range(unused)), "c", "b", "a"]
    levels = pd.Categorical(["a", None, "b", "c", "a"] * 2001, categories, ordered=True)
    frame = pd.DataFrame({"fen": "startpos", "level": levels})
    rows = through_eval(frame, tmp_path, row_group_size=999)
    pd.testing.assert_series_equal(rows["level"], frame["level"])
    for where in ["level = 'a'", "level is null"]:
        assert through_eval(frame, tmp_path, "--where", where)["level"].dtype == levels.dtype


@pytest.mark.filterwarnings("ignore:.*error")
def test_64_bit_columns_reach_pandas_exact_beside_an_error(tmp_path, client):
    boards, options = ["startpos", "junk"], {"columns": ["zobrist", "perft"], "perft": 1}
    flags = ["--columns", "zobrist,perft", "--perft", "1"]
    frames = [through_eval(pd.DataFrame({"fen": boards}), tmp_path, *flags)]
    (text := tmp_path / "boards.fen").write_text("\n".join(boards))
    subprocess.run(["queenside", "eval", text, "-o", tmp_path / "text.parquet", *flags])
    frames += [
        pd.read_parquet(tmp_path / "text.parquet"),
        queenside.scan(text, **options).read_pandas(),
        queenside.evaluate(boards, **options).to_pandas(),
        next(queenside.iter_evaluate(boards, **options)).to_pandas(),
        client.evaluate(boards, **options).to_pandas(),
    ]
    for frame in frames:
        assert list(frame.dtypes) == ["UInt64", "UInt64"]
        assert int(frame["zobrist"][0]) == 0x463B96181691FC9C and frame["zobrist"][1] is pd.NA


@pytest.mark.parametrize("index", [pd.RangeIndex(4), pd.RangeIndex(100, 92, -2, name="label")])
def test_a_range_index_labels_the_same_rows_after_a_filter(tmp_path, index):
    frame = pd.DataFrame({"fen": "startpos", "keep": [False, True, False, True]}, index)
    pd.testing.assert_index_equal(through_eval(frame, tmp_path).index, index)
    for flags in [[], ["--format", "original"]]:
        rows = through_eval(frame, tmp_path, "--where", "keep", *flags)
        pd.testing.assert_frame_equal(rows[["fen", "keep"]], frame[frame["keep"]])
    through_eval(frame, tmp_path, "--where", "keep", "--columns", "fen")
    assert pq.read_schema(tmp_path / "rows.parquet").pandas_metadata["index_columns"] == []


def test_folders_give_the_columns_that_duckdb_reads(tmp_path):
    rows = "(1, 2024, '01', 'a b/ü=%'), (2, 2024, '10', null), (3, -5, '10', 'x')"
    table = f"select *, 'startpos' as fen from (values {rows}) t(id, year, month, site)"
    columns, lake = ["id", "year", "month", "site"], tmp_path / "lake"
    duckdb.sql(f"copy ({table}) to '{lake}' (format parquet, partition_by (year, month, site))")
    theirs = duckdb.sql(f"select {', '.join(columns)} from '{lake}/**/*.parquet' order by id")
    expected = [dict(zip(columns, row, strict=True)) for row in theirs.fetchall()]
    for paths in (lake, lake / "**/*.parquet"):
        assert pa.table(queenside.scan(paths)).sort_by("id").select(columns).to_pylist() == expected
    kept = queenside.scan(lake, where="year = 2024 and month = 1", columns=["site"])
    assert pa.table(kept).to_pylist() == [{"site": "a b/ü=%"}]
