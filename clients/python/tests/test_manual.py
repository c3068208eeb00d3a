"""Every command and example of the README and the docs runs, and gives what the text says."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

ROOT = Path(__file__).parents[3]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]

# These install, need Docker, or run the tests and the benchmarks themselves.
NOT_RUN = re.compile(
    r"cargo (install|test|bench)|pip install|docker |CARGO_TARGET_|queenside serve"
)

# For each command with a comment or a claim beside it: a part of it, and a pattern of its output.
SAID = {
    "eval examples/boards.txt": r'"verdict":"check"(.|\n)*"solutions":92',
    "echo 8 |": r"^92$",
    "eval --mate 2   #": r'"mate_in":2.*"keys":\["a1a6"\]',
    "show white": r"check from the (knight|rook).* and the (knight|rook)",
    "--perft 6 --divide": r'"perft":119060324',
    "queens 8 12": r"^92\n14200$",
    "queens 12 --unique": r"^1787$",
    "queens 8 --place": r"^4$",
    "queens 8 --list 2": r"^0 4 7 5 2 6 1 3\n0 5 7 2 6 3 1 4$",
    "queens 1000 --one": r"^(\d+ ){3}7 ",
    "queens 18": r"^666090624$",
    "duckdb": "King's Pawn",
    "grpcurl": r'VERDICT_CHECKMATE(.|\n)*"solutionCount": "92"',
    "--example call": r"mate in Some\(2\)\n14200 solutions",
}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def commands(script):
    """A command goes on after a backslash, and to the end of its here-document."""
    return re.findall(r"^.*<<END\n(?:.*\n)*?END$|^(?:.*\\\n)*.+", script, re.MULTILINE)


@pytest.fixture
def run(data, serve, tmp_path):
    """Runs a text in a folder with the files that the pages name, against workers of this test."""
    games, puzzles = (data / "files/lichess.pgn").read_bytes(), data / "files/puzzles.csv.zst"
    fens = "".join((data / "positions.fen").read_text().splitlines(keepends=True)[:50])
    problem = "kbK5/pp6/1P6/8/8/8/8/R7 w - -"
    files = {
        "games.pgn": games,
        "games.pgn.zst": pa.compress(games, "zstd", asbytes=True),
        "puzzles.csv.zst": puzzles.read_bytes(),
        "puzzles/0.parquet": (data / "files/puzzles.parquet").read_bytes(),
        "examples/boards.txt": (ROOT / "examples/boards.txt").read_bytes(),
        "boards.fen": fens.encode(),
        "positions.fen": fens.encode(),
        "problems.epd": problem.encode(),
        "answers.csv": f"fen,answer\n{problem},Final answer: Ra6\n".encode(),
        "solved.csv": f"FEN,Moves,answer\n{problem},a1a6 b7a6 b6b7,bxa6\n".encode(),
        "openings.tsv": b"eco\tname\tpgn\nB00\tKing's Pawn\t1. e4\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    first, second = serve("--http-listen", "127.0.0.1:0"), serve()
    ours = {
        "127.0.0.1:50051": first.address,
        "127.0.0.1:50052": second.address,
        "localhost:8080": re.search(r"HTTP at http://(\S+)/", first.log.read_text())[1],
        "cargo run --release --": "queenside",
        "cargo run --example": f"cargo run -q --manifest-path {ROOT}/Cargo.toml --example",
    }

    def run_text(text, *program):
        for theirs, replacement in ours.items():
            text = text.replace(theirs, replacement)
        env = os.environ | {"no_proxy": "*"}
        done = subprocess.run(
            [*program, text], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        # A busy machine may miss a load test's thresholds, but no answer may be wrong.
        is_slow = "queenside load" in text and done.stdout and "were wrong" not in done.stderr
        assert done.returncode == 0 or is_slow, f"{text}\n{done.stderr}"
        return done.stdout

    return run_text


@pytest.mark.parametrize("page", PAGES)
def test_a_page_gives_what_it_says(page, run):
    output, python = "", ""
    for language, text in blocks(page):
        if language == "sh":
            for command in commands(text):
                output = "" if NOT_RUN.match(command) else run(command, "bash", "-c")
                for pattern in (SAID[part] for part in SAID if part in command):
                    assert re.search(pattern, output.strip()), f"{command}\n{output}"
        elif language == "console":
            command, _, shown = text.removeprefix("$ ").partition("\n...\n")
            assert run(command, "bash", "-c").endswith(shown)
        elif language == "json":
            assert json.loads(output) == json.loads(text)
        elif language == "text" and output and "..." not in text:
            assert output == text
        elif language == "js":
            said = re.search(r"// (.*)", text)[1]
            assert run(text, "node", "--input-type=module", "-e").strip() == said
        elif language == "python":
            python += text
    # A line that prints says in a comment what it prints.
    printed = run(python, sys.executable, "-c")
    assert all(said in printed for said in re.findall(r"^print\(.*  # (.*)", python, re.MULTILINE))


def test_every_claim_is_about_a_command():
    scripts = "".join(text for page in PAGES for _, text in blocks(page))
    assert [part for part in SAID if part not in scripts] == []
