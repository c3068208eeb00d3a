"""The extension beside the fastest public libraries for Python, in CPU time on one thread.

It needs the whole package, python-chess, cozy-chess-py and fastchess, and the public data in
QUEENSIDE_TEST_DATA.
"""

import os
import subprocess
import tempfile
import time
from importlib import import_module
from pathlib import Path

import chess
from timing import BATCH, each, race

import queenside

# These have no types.
cozy, fastchess, np, pa = map(import_module, ["cozy_chess", "fastchess", "numpy", "pyarrow"])


def one_position(fens: list[str]) -> None:
    position, from_fen, board = queenside.Position, cozy.Board.from_fen, fastchess.Board

    # A call for each board would be a large part of these.
    def their_verdicts() -> None:
        for fen in fens:
            from_fen(fen).status()

    def our_verdicts() -> None:
        for fen in fens:
            position(fen).verdict  # noqa: B018

    race("verdict, beside cozy-chess-py", (their_verdicts, len(fens)), (our_verdicts, len(fens)))
    race(
        "legal_moves, beside fastchess",
        each(lambda fen: board(fen).legal_moves_uci(), fens),
        each(lambda fen: position(fen).legal_moves(), fens),
    )

    def play(pair: tuple[str, str]) -> tuple[bool, bool]:
        theirs = chess.Board(pair[0])
        theirs.push_uci(pair[1])
        return theirs.is_check(), any(theirs.legal_moves)

    lists = ((fen, position(fen).legal_moves()) for fen in fens)
    pairs = [(fen, moves[len(fen) % len(moves)]) for fen, moves in lists if moves]
    race(
        "play, beside python-chess",
        each(play, pairs[::20]),
        each(lambda pair: position(pair[0]).play(pair[1]).verdict, pairs),
    )

    def outcome(pair: tuple[str, str]) -> object:
        theirs = chess.Board(pair[0])
        theirs.push_uci(pair[1])
        return theirs.outcome()

    race(
        "outcome, beside python-chess",
        each(outcome, pairs[::20]),
        each(lambda pair: position(pair[0]).play(pair[1]).outcome, pairs),
    )


def tables(fens: list[str]) -> None:
    many, from_fen = pa.array(fens * 8), cozy.Board.from_fen
    for label, columns in (("verdicts only", ["verdict"]), ("the usual columns", None)):
        race(
            f"evaluate, {label}, beside cozy-chess-py",
            each(lambda fen: from_fen(fen).status(), fens),
            each(lambda c: queenside.evaluate(many, columns=c, threads=1), [columns], len(many)),
        )
    with queenside.Client(threads=1) as client:
        race(
            "evaluate of one board, beside the client, in wall time",
            each(lambda fen: client.evaluate([fen]), fens[::100]),
            each(lambda fen: queenside.evaluate([fen]), fens[::10]),
            time.perf_counter,
        )


def arrays(fens: list[str]) -> None:
    batches = [pa.array(fens[start : start + BATCH]) for start in range(0, len(fens), BATCH)]
    places = {chess.Move.from_uci(name): place for place, name in enumerate(queenside.ACTIONS)}

    def mask(fen: str) -> None:
        np.zeros(len(places), bool)[[places[move] for move in chess.Board(fen).legal_moves]] = True

    board = fastchess.Board
    race(
        "planes, beside fastchess",
        each(lambda fen: board(fen).to_tensor(), fens),
        each(queenside.planes, batches, len(fens)),
    )
    race(
        "masks, beside python-chess",
        each(mask, fens[::20]),
        each(queenside.masks, batches, len(fens)),
    )


def scan(games: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "games.pgn"), Path(folder, "out.parquet")
        path.write_text(f"{games}\n" * 40)
        command = ["queenside", "eval", str(path), "--plies", "--threads=1", f"--output={output}"]

        def read() -> int:
            return sum(map(len, queenside.scan(path, plies=True, threads=1)))

        plies = read()
        race(
            "scan with plies, beside eval to Parquet",
            (lambda: subprocess.run(command, check=True, capture_output=True), plies),
            (read, plies),
        )


if __name__ == "__main__":
    data = Path(os.environ["QUEENSIDE_TEST_DATA"])
    positions = (data / "positions.fen").read_text().splitlines()
    one_position(positions)
    tables(positions)
    arrays(positions)
    scan((data / "files/lichess.pgn").read_text())
