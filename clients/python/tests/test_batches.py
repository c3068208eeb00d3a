"""`batches`, against python-chess and `scan`."""

import io
import multiprocessing
import random
import warnings
from functools import partial

import chess.pgn
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from test_games import random_game
from test_process import output_of

import queenside

KEY = {"columns": ["row", "ply"], "arrays": ["actions"]}


@pytest.fixture(scope="module")
def lichess(data, tmp_path_factory):
    """It is long enough to be read in several pieces."""
    path = tmp_path_factory.mktemp("games") / "games.pgn"
    path.write_text(f"{(data / 'files/lichess.pgn').read_text()}\n" * 4)
    return path


def whole(path, **options):
    batches = list(queenside.batches(path, **options))
    return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}


def keys(path, **options):
    found = whole(path, **KEY, **options)
    return list(zip(*(values.tolist() for values in found.values()), strict=True))


@pytest.mark.parametrize("encoding", ["simple", "relative", "alphazero"])
@pytest.mark.parametrize("columns", [["row"], ["row", "ply"]], ids=["by game", "by ply"])
def test_the_arrays_are_those_of_each_position(encoding, columns, data, tmp_path):
    rng, stream = random.Random(36), io.StringIO((data / "files/lichess.pgn").read_text())
    games = [random_game(rng) for _ in range(10)] + [chess.pgn.read_game(stream) for _ in range(6)]
    (path := tmp_path / "games.pgn").write_text("\n\n".join(map(str, games)))
    positions, moves, results, rows = [], [], [], []
    for row, game in enumerate(games, 1):
        position = queenside.Position(game.board())
        score = {"1-0": 1, "0-1": -1, "1/2-1/2": 0, "*": np.nan}[game.headers["Result"]]
        for node in game.mainline():
            positions.append(position)
            moves.append(node.move)
            results.append(-score if node.turn() == chess.WHITE else score)
            rows.append(row)
            position = position.play(node.move)

    batches = list(queenside.batches(path, size=100, encoding=encoding, columns=columns))
    assert {len(batch["planes"]) for batch in batches[:-1]} == {100}
    expected = {
        "planes": queenside.planes(positions, encoding),
        "masks": queenside.masks(positions, encoding),
        "actions": queenside.actions(moves, positions, encoding),
        "results": np.float32(results),
        "row": np.int64(rows),
    }
    for key, values in expected.items():
        found = np.concatenate([batch[key] for batch in batches])
        assert found.dtype == values.dtype and np.array_equal(found, values, equal_nan=True), key


@pytest.mark.parametrize(
    "options",
    [
        {"where": "WhiteElo >= 2000"},
        {"where": "WhiteElo >= 1800 and piece_count < 12"},
        {"where": "score > 100", "first_match": True},
        {"only": ["check"]},
    ],
    ids=str,
)
def test_a_filter_keeps_the_positions_that_scan_keeps(options, lichess):
    rows = queenside.scan(lichess, plies=True, columns=["epd", "played"], **options).read_all()
    rows = rows.drop_null()
    found = whole(lichess, arrays=["planes", "actions"], **options)
    assert list(found) == ["planes", "actions"] and len(rows) > 100
    assert np.array_equal(found["planes"], queenside.planes(rows["epd"]))
    assert np.array_equal(found["actions"], queenside.actions(rows["played"]))


def test_columns_are_numbers_where_they_are_numbers(lichess, tmp_path):
    names = ["WhiteElo", "score", "clock", "zobrist", "Event", "played_san"]
    rows = queenside.scan(lichess, plies=True, columns=names).read_all()
    rows, found = (
        rows.filter(rows["played_san"].is_valid()),
        whole(lichess, arrays=[], columns=names),
    )
    assert [values.dtype.kind for values in found.values()] == list("fffuOO")
    for name, values in found.items():
        expected = rows[name].to_pylist()
        if values.dtype == float:
            expected = [np.nan if value in (None, "?") else float(value) for value in expected]
        assert np.array_equal(values, np.array(expected, values.dtype), values.dtype == float)

    table = {"moves": ["e4 e5"] * 3, "elo": ["?", " 1500", "+7.5"], "id": [2**60 + 1, None, 1]}
    table["cp"] = ["NaN", "NA", "3"]
    pq.write_table(pa.table(table), path := tmp_path / "games.parquet")
    found = {key: values[::2] for key, values in whole(path, columns=["elo", "id", "cp"]).items()}
    assert np.array_equal(found["elo"], [np.nan, 1500, 7.5], equal_nan=True)
    assert np.array_equal(found["cp"], [np.nan, np.nan, 3], equal_nan=True)
    assert found["id"].tolist() == table["id"]


def test_a_late_value_that_is_no_number_gives_a_warning(tmp_path):
    (path := tmp_path / "games.csv").write_text(
        "elo,moves\n" + "1,e4 e5\n" * 40_000 + "high,d4 d5\n"
    )
    with pytest.warns(UserWarning, match="elo starts with numbers, so 'high'"):
        found = whole(path, arrays=[], columns=["elo"])["elo"]
    assert np.isnan(found).tolist() == [False] * 80_000 + [True] * 2


def test_a_shuffle_depends_only_on_its_seed(lichess):
    mix = partial(keys, lichess, shuffle=20_000, size=1000)
    plain, mixed = keys(lichess), mix(seed=1, threads=1)
    assert mixed == mix(seed=1, threads=5) != mix(seed=2)
    assert sorted(mixed) == sorted(plain) == sorted(keys(lichess, shuffle=10**9))
    assert len({row for _, row, _ in mixed[:1000]}) > 200
    by_game = whole(lichess, arrays=["actions"], shuffle=20_000, size=1000, seed=1)["actions"]
    assert by_game.tolist() == [action for action, _, _ in mixed]
    assert keys(lichess, limit=5000, size=300) == plain[:5000]


def test_two_processes_see_every_position_once(lichess):
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        loaders = [
            pool.apply_async(keys, [lichess], {"shard": (i, 2), "shuffle": 5000}) for i in range(2)
        ]
        shards = [loader.get(120) for loader in loaders]
    assert sorted(shards[0] + shards[1]) == sorted(keys(lichess))
    assert [{row % 2 for _, row, _ in shard} for shard in shards] == [{1}, {0}]
    rows = whole([lichess] * 2, arrays=[], columns=["row"], shard=(4, 5), threads=4)["row"]
    assert set(rows % 5) == {0} and rows.max() == 3500


@pytest.mark.parametrize("columns", [[], ["ply"]])
def test_a_bad_game_gives_a_warning_and_its_good_positions(columns, tmp_path):
    games = ["1. e4 e5 2. Ke3 d5 0-1", "1. d4 -- 2. c4 *", '[FEN "junk"]\n1. e4 *']
    (path := tmp_path / "games.pgn").write_text("".join(f'[Event "?"]\n{g}\n\n' for g in games))
    with pytest.warns(UserWarning) as caught:
        found = whole(path, columns=columns)
    first, total = (str(warning.message) for warning in caught)
    assert 'games.pgn, line 1: ply 3: "Ke3"' in first and total.startswith("2 errors")
    assert queenside.moves(found["actions"]) == ["e2e4", "e7e5", "d2d4", "c2c4"]
    assert np.array_equal(found["results"], [-1, 1, np.nan, np.nan], equal_nan=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(whole(path, columns=columns, shard=(1, 3))["actions"]) == 2


@pytest.mark.parametrize("options", [{}, {"shuffle": 10**6}, {"columns": ["WhiteElo"]}], ids=str)
def test_a_damaged_file_raises_after_its_good_positions(options, lichess, tmp_path):
    (path := tmp_path / "cut.pgn.gz").write_bytes(
        pa.compress(lichess.read_bytes(), "gzip")[:300_000]
    )
    counts = [0, 0]
    with pytest.raises(queenside.InputError):
        for rows in queenside.scan(path, plies=True, columns=["played"]):
            counts[0] += len(rows[0]) - rows[0].null_count
    with pytest.raises(queenside.InputError):
        for batch in queenside.batches(path, arrays=["actions"], **options):
            counts[1] += len(batch["actions"])
    assert 10_000 < counts[0] == counts[1] < 2**16


def test_no_array_is_written_again(lichess):
    kept = []
    for batch in queenside.batches(lichess, size=2000, shuffle=10_000):
        kept += [(values[5:7], values[5:7].copy()) for values in batch.values()]
        batch["planes"][0] = batch["actions"][0] = 0
    assert all(np.array_equal(view, copy) for view, copy in kept)


def test_memory_stays_flat(lichess):
    code = """
        import resource, sys, queenside as q
        for copies in (5, 40):
            for batch in q.batches([sys.argv[1]] * copies, shuffle=100_000, columns=["WhiteElo"]):
                pass
            print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
    """
    small, large = map(int, output_of(code, lichess).split())
    assert large < small + 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "size is 0"),
        ({"shuffle": True}, "shuffle is True"),
        ({"shard": (2, 2)}, "shard is"),
        ({"shard": 1}, "shard is 1"),
        ({"shuffle": 1e6}, "shuffle is 1000000.0, expected an integer"),
        ({"shufle": 5}, "no.* option of batches; the nearest is 'shuffle'"),
        ({"arrays": ["plane"]}, "'plane'"),
        ({"columns": ["WhiteEllo"]}, "WhiteElo"),
        ({"columns": ["results"]}, "input_results"),
        ({"columns": ["game_uci"]}, "whole game"),
        ({"encoding": "az"}, "alphazero"),
    ],
)
def test_a_mistake_is_raised_at_the_call(options, message, lichess):
    with pytest.raises((TypeError, ValueError), match=message):
        queenside.batches(lichess, **options)


def test_a_file_with_no_moves_gives_a_warning(data):
    with pytest.warns(UserWarning, match="no batch"):
        assert list(queenside.batches(data / "files/wac.epd", size=10**9)) == []


@pytest.mark.parametrize("name", ["puzzles.parquet", "puzzles.csv.zst"])
def test_the_shards_of_a_table_have_all_its_moves(name, data):
    rows = queenside.scan(data / "files" / name, plies=True, columns=["row", "ply", "played"])
    rows = rows.read_all().drop_null()
    expected = zip(
        queenside.actions(rows["played"]).tolist(),
        *(rows[key].to_pylist() for key in KEY["columns"]),
        strict=True,
    )
    found = [key for i in range(3) for key in keys(data / "files" / name, shard=(i, 3), size=10**9)]
    assert sorted(found) == sorted(expected)
