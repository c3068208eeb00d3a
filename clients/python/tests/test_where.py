"""`where` and `extract` on each road, and seeded random expressions against DuckDB."""

import io
import random
import re
import warnings
from datetime import date, datetime
from decimal import Decimal

import chess.pgn
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import queenside

NUMBERS = [
    "row",
    "ply",
    "legal_moves",
    "piece_count",
    "mate_in",
    "clock",
    "len(moves)",
    "len(keys)",
]
TEXTS = {
    "verdict": ["check", "safe"],
    "material": ["KRPPvKRP", "KQRRBBNNPPPPPPPPvKQRRBBNNPPPPPPPP"],
    "played_san": ["O-O", "e4"],
    "side_to_move": ["white"],
}
PATTERNS = {
    "verdict": ["c%", "%mate"],
    "material": ["KQ%", "%vK_P%"],
    "played_san": ["_x%", "%+"],
    "side_to_move": ["WHITE"],
}
TAG_TEXTS = {"Result": ["1-0", "%-1"], "WhiteTitle": ["GM", "_M"], "ECO": ["B%", "C20", "C"]}
LISTS = {
    "moves_san": ["O-O", "Nf3"],
    "checkers": ["h5", "b5"],
    "keys": ["d1h5"],
    "draws": ["fifty_moves"],
}
OURS = ["row", "ply", "legal_moves", "piece_count", "mate_in", "clock", "moves", "zobrist"]
OURS += [*TEXTS, *LISTS]


class Expressions:
    """In each, `<name>` is text that meets a number, for which DuckDB needs a cast."""

    def __init__(self, seed, has_tags):
        self.rng = random.Random(seed)
        self.numbers = NUMBERS + ["<WhiteElo>", "<BlackElo>"] * has_tags
        self.texts = TEXTS | (TAG_TEXTS if has_tags else {})

    def number(self, depth):
        pick = self.rng.choice
        if depth <= 0:
            constant = pick(["0", "1", "2", "7", "20", "30", "1500", "2.5", "0.1", "1e1", "null"])
            return pick([constant, pick(self.numbers), pick(self.numbers), "zobrist % 10"])
        left, right = self.number(depth - 1), self.number(depth - 2)
        forms = [f"{left} {sign} {right}" for sign in "+-*/"]
        return pick([*forms, f"({left} + {right})", f"{left} % {pick('237')}", f"- {left}"])

    def test(self, depth):
        pick, negation = self.rng.choice, self.rng.choice(["", "not "])
        if depth > 0:
            left, right = self.test(depth - 1), self.test(depth - 2)
            joined = f"{left} {pick(['and', 'AND', 'or'])} {right}"
            return pick([joined, joined, f"{negation}({joined})", f"({left}) is {negation}null"])
        a, b, c = (self.number(self.rng.randrange(3)) for _ in range(3))
        sign = pick(["=", "<>", "!=", "<", "<=", ">", ">="])
        name, words = pick(list(self.texts.items()))
        items, item = pick(list(LISTS.items()))
        return pick(
            [
                f"{negation}{a} {sign} {b}",
                f"piece_count {sign} {self.rng.randrange(33)}",
                f"{a} {negation}between {b} and {c}",
                f"{a} {negation}in ({b}, {c}, 20)",
                f"{pick([a, name, items])} is {negation}null",
                f"{name} {sign} '{pick(words)}'",
                f"{name} {negation}like '{pick(words + PATTERNS.get(name, []))}'",
                f"{name} {negation}in ('{pick(words)}', '{pick(words)}')",
                f"{negation}contains({items}, '{pick(item)}')",
            ]
        )

    def next(self):
        text = self.test(self.rng.randrange(4))
        theirs = re.sub(r"<(\w+)>", r"try_cast(\1 as bigint)", text)
        theirs = re.sub(r"(len|contains)\((\w+)", r"\1(coalesce(\2, [])", theirs)
        # DuckDB reserves the one name, and will not negate the other's unsigned type.
        theirs = theirs.replace("row", '"row"').replace("zobrist", "zobrist::hugeint")
        return re.sub(r"<(\w+)>", r"\1", text), theirs


@pytest.fixture
def games(data):
    text = (data / "files/lichess.pgn").read_text()
    return ["[Event " + game for game in text.split("[Event ")[1:21]]


def compare_with_duckdb(select, everything, expressions, count):
    connection, sizes = duckdb.connect(), set()
    connection.register("everything", everything)
    for _ in range(count):
        ours, theirs = expressions.next()
        query = f'select "row", ply from everything where {theirs} order by all'
        expected = connection.execute(query).fetchall()
        found = select(ours)
        assert list(zip(*found.to_pydict().values(), strict=True)) == expected, ours
        sizes.add(len(expected))
    assert len(sizes) > count // 5


def test_random_expressions_select_from_a_file_what_duckdb_does(games, tmp_path):
    (path := tmp_path / "games.pgn").write_text("".join(games))

    def scan(columns=("row", "ply"), **options):
        return queenside.scan(path, plies=True, mate=1, columns=columns, **options).read_all()

    everything = scan([*OURS, "WhiteElo", "BlackElo", *TAG_TEXTS])
    compare_with_duckdb(lambda where: scan(where=where), everything, Expressions(1, True), 400)


@pytest.fixture(params=["in process", "client"])
def evaluate(request, client):
    return queenside.evaluate if request.param == "in process" else client.evaluate


def test_random_expressions_select_from_a_list_what_duckdb_does(games, evaluate):
    def select(where=None, columns=("row", "ply")):
        return evaluate(games, plies=True, mate=1, columns=columns, where=where)

    compare_with_duckdb(select, select(None, OURS), Expressions(2, False), 200)


def test_a_search_finds_what_python_chess_does(games, evaluate):
    def has_pieces(board):
        return [board.piece_at(at) for at in (chess.F3, chess.E5)] == [
            chess.Piece.from_symbol(letter) for letter in "Np"
        ]

    parsed = [chess.pgn.read_game(io.StringIO(game)) for game in games]
    sought = list(parsed[3].mainline())[1].board()
    for where, is_match in {
        "has_pieces('white Nf3 black Pe5')": has_pieces,
        f"is_position('{sought.epd(en_passant='fen')} 9 9')": lambda own: own.epd() == sought.epd(),
    }.items():
        expected = [
            {"row": row, "ply": node.ply(), "fen": node.board().fen()}
            for row, game in enumerate(parsed, 1)
            for node in game.mainline()
            if is_match(node.board())
        ]
        options = {"plies": True, "where": where, "columns": ["row", "ply", "fen"]}
        assert expected and evaluate(games, **options).to_pylist() == expected
        firsts = list({own["row"]: own for own in reversed(expected)}.values())[::-1]
        assert evaluate(parsed, first_match=True, **options).to_pylist() == firsts


MATE = "startpos moves f3 e5 g4 Qh4"


@pytest.mark.parametrize("options", [{}, {"mate": 1}, {"mate": 3}, {"explain": True}])
def test_kept_rows_are_whole_and_an_error_is_told(evaluate, options):
    boards = ["startpos", MATE, None, "junk", MATE]
    everything = evaluate(boards, **options)
    with pytest.warns(UserWarning, match="2 errors left out, the first in row 3: the row has no"):
        assert evaluate(boards, where="checkmate", **options) == everything.take([1, 4])
    assert evaluate(boards, where="error", **options) == everything.take([2, 3])
    assert evaluate(boards[:1], where=["safe", "check"], **options) == everything[:0]


def test_a_row_keeps_its_number_in_a_later_batch(evaluate):
    table = evaluate(["startpos"] * 70_000, where="row % 35000 = 0 and input like 'start%'")
    assert table["row"].to_pylist() == [35_000, 70_000]


def test_comments_stay_with_their_plies(evaluate):
    text = "1. e4 {a} e5 {b} 2. Nf3 {c} *"
    game, options = chess.pgn.read_game(io.StringIO(text)), {"plies": True, "columns": ["comment"]}
    for games in ([text], [game]):
        assert evaluate(games, where="ply > 1", **options)["comment"].to_pylist() == ["c", None]
        assert len(evaluate(games, where="comment = 'b'", **options)) == 1


def test_a_mistake_is_raised_with_its_place(evaluate):
    with pytest.raises(queenside.TaskError, match=r"character 10 .* nearest is \"verdict\""):
        evaluate(["startpos"], where="safe and verdct = 'safe'")


def test_parquet_columns_keep_their_types(tmp_path):
    columns = {
        "fen": ["startpos"] * 3,
        "n": pa.array([9, 10, None], pa.uint8()),
        "x": [0.5, float("nan"), 20.0],
        "ok": [True, False, None],
        "themes": [["fork"], [], None],
        "who": [{"name": "a"}, {"name": "b"}, None],
        "d": [Decimal("0.10"), Decimal("0.11"), None],
        "day": [date(2025, 5, 1), date(2025, 12, 24), None],
        "seen": [datetime(2024, 1, 5, 9, 30), datetime(2024, 1, 5, 14), None],
    }
    pq.write_table(table := pa.table(columns), path := tmp_path / "rows.parquet")
    connection = duckdb.connect()
    connection.register("numbered", table.append_column("number", pa.array([1, 2, 3])))
    tests = ["n > x", "x + 0 > 1", "not ok", "len(themes) = 0", "contains(themes, 'fork')"]
    tests += [
        "d + 0.2 = 0.3",
        "day >= date '2025-12-01'",
        "seen > '2024-01-05 12:00'",
        "day > seen",
    ]
    for where in [*tests, "who.name = 'b'", "n is null or checkmate"]:
        query = f"select number from numbered where {where.replace('checkmate', 'false')}"
        found = queenside.scan(path, where=where, board_column="fen").read_all()["row"].to_pylist()
        assert found == [row for (row,) in connection.execute(query).fetchall()], where


def test_dask_keeps_the_frames_own_cells_beside_their_rows():
    import dask.dataframe as dd

    import queenside.dask

    frame = dd.from_pandas(pd.DataFrame({"fen": ["startpos", MATE] * 2, "id": range(4)}), 2)
    assert list(queenside.dask.evaluate(frame, where="checkmate").compute()["id"]) == [1, 3]


def test_a_move_is_extracted(evaluate, tmp_path):
    answers = ["d4? " * 5000 + "<answer>e4</answer>", "Move=d4 move=Nf3", None]
    path = tmp_path / "answers.parquet"
    pq.write_table(pa.table({"fen": ["startpos"] * 3, "answer": answers}), path)
    for extract, expected in {
        True: ["e2e4", None, None],
        r"move=(\w+)": [None, "g1f3", None],
        re.compile(r"^move=(\w+)", re.IGNORECASE): [None, "d2d4", None],
    }.items():
        table = evaluate(["startpos"] * 3, grade=answers, extract=extract)
        scanned = queenside.scan(path, grade="answer", extract=extract).read_all()
        assert table["played"].to_pylist() == scanned["played"].to_pylist() == expected
    table = evaluate(["startpos"] * 2, grade=["e4 " * 2_000_000, "I play e4"], extract=True)
    assert table["error_code"].to_pylist() == ["over_limit", None]


@pytest.mark.parametrize("count", [1, 100])
def test_an_error_with_no_column_is_told(evaluate, count):
    boards = ["startpos"] * (count - 1) + ["junk"]
    with pytest.warns(UserWarning, match=f"1 error left out, the first in row {count}: "):
        assert evaluate(boards, columns=["legal_moves"])["legal_moves"].null_count == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        evaluate(boards, columns=["legal_moves", "error_code"])
