"""Other people's clients get the rows of the command line."""

import importlib
import json
import re
import subprocess
import urllib.request
from pathlib import Path

import pytest
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import OpenAPIV31SpecValidator

BOARDS = [
    "startpos",
    "startpos moves f3 e5 g4 Qh4",
    "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1",
    "7k/8/8/8/8/8/8/K7 w - - 120 90",
]
REQUEST = {"boards": BOARDS, "queens": [8], "explain": True, "mate": 2, "perft": 2}
QUEENS = [{"n": 8, "solutions": 92}]


def run(*command, stdin=""):
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def curl(url, request, *flags):
    command = ["curl", "-fsS", "--noproxy", "*", "-H", "content-type: application/json", *flags]
    return run(*command, "-d", "@-", f"{url}/v1/evaluate", stdin=json.dumps(request))


@pytest.fixture(scope="module")
def rows():
    flags = ["--format", "jsonl", "--explain", "--mate", "2", "--perft", "2"]
    return lines(run("queenside", "eval", *flags, stdin="\n".join(BOARDS)))


@pytest.fixture(scope="module")
def description(url):
    return json.load(urllib.request.urlopen(f"{url}/openapi.json"))


@pytest.mark.parametrize("version", ["--http1.0", "--http1.1", "--http2-prior-knowledge"])
def test_curl(url, rows, version):
    assert json.loads(curl(url, REQUEST, version)) == {"boards": rows, "queens": QUEENS}
    assert lines(curl(url, REQUEST, version, "-H", "accept: application/x-ndjson")) == rows + QUEENS


@pytest.mark.parametrize("version", ["--http1.1", "--http2-prior-knowledge"])
def test_a_response_has_one_date(url, version):
    assert len(re.findall(r"^date: .* GMT$", curl(url, {}, version, "-i"), re.M | re.I)) == 1


def test_fetch_in_node(url, rows):
    script = """
        const [url, body] = process.argv.slice(1);
        const headers = { "content-type": "application/json" };
        const response = await fetch(`${url}/v1/evaluate`, { method: "POST", headers, body });
        console.log(JSON.stringify(await response.json()));
    """
    found = run("node", "--input-type=module", "-e", script, url, json.dumps(REQUEST))
    assert json.loads(found) == {"boards": rows, "queens": QUEENS}


def test_the_description_is_valid_and_true(url, description):
    OpenAPIV31SpecValidator(description).validate()
    schemas = description["components"]["schemas"]
    board, queens = (schemas[name]["properties"] for name in ("BoardRow", "QueensRow"))
    assert "checkmate" in board["verdict"]["enum"]
    assert "insufficient_material" in board["draws"]["items"]["enum"]
    assert "over_limit" in queens["error_code"]["enum"]

    def check(name, value):
        OAS31Validator({**description, "$ref": f"#/components/schemas/{name}"}).validate(value)

    check("Info", json.load(urllib.request.urlopen(f"{url}/v1/info")))
    names = set(description["components"]["schemas"]["ColumnName"]["enum"])
    of_plies = {"ply", "comment", "clock", "eval"}
    of_claims = {"played_status", "played_fault", "played_right", "plies_right"}
    of_games = {"game_uci", "game_san", "game_movetext", "game_clocks"}
    game = "1. f3 { [%clk 0:01:00.5] [%eval -0.5] } e5 2. g4 Qh4# 0-1"
    queens = [99, {"n": 6, "list": 1}, {"n": 4, "placed": [[0, 0], [1, 1]]}]
    claims = ["e4", "a3", "Ra6", "Qa1", "", "a3"]
    for request in [
        {"boards": [*BOARDS, "?", game], "grade": claims, "answer_key": claims, "queens": queens},
        {"boards": [game], "plies": True},
    ]:
        unfit = {"input", *of_claims, *of_games} if "plies" in request else of_plies
        request |= {"columns": sorted(names - unfit), "mate": 2, "perft": 1}
        check("Request", request)
        check("Rows", json.loads(curl(url, request)))
    matrices = {"boards": [[["K", "."], [".", "q"]], ["K.", ".q"]], "size": "2x2"}
    check("Request", matrices)
    assert [row["verdict"] for row in json.loads(curl(url, matrices))["boards"]] == ["check"] * 2


def test_a_generated_client(url, rows, description, tmp_path, monkeypatch):
    (tmp_path / "openapi.json").write_text(json.dumps(description))
    monkeypatch.chdir(tmp_path)
    run("openapi-python-client", "generate", "--path", "openapi.json", "--meta", "none")
    monkeypatch.syspath_prepend(tmp_path)
    package, models, evaluate = (
        importlib.import_module(f"queenside_client{module}")
        for module in ["", ".models", ".api.default.evaluate"]
    )
    client = package.Client(url)
    request = models.Request(boards=BOARDS, queens=[8], explain=True, mate=2, perft=2)
    found = evaluate.sync(client=client, body=request)
    assert found.to_dict() == {"boards": rows, "queens": QUEENS}
    assert found.boards[2].mate_in == 2
    refusal = evaluate.sync(client=client, body=models.Request(mate=999))
    assert refusal.status == 413 and "max_mate_moves" in refusal.detail


@pytest.mark.parametrize(
    ("typed", "last_lines"),
    [
        ("f3 e5 Ke3 g4 d8h4 a3", ["illegal", "g4", "Qh4# checkmate", "1. f3 e5 2. g4 Qh4# 0-1"]),
        ("e4 flag", ["e4", "1. e4 1-0"]),
        ("Nf3 Nf6 Ng1 Ng8 " * 2, ["Ng8 threefold_repetition", "4. Ng1 Ng8 *"]),
        ("Nf3 Nf6 Ng1 Ng8 " * 5, ["Ng8 fivefold_repetition", "8. Ng1 Ng8 1/2-1/2"]),
    ],
)
def test_the_example_referee(url, typed, last_lines):
    script = Path(__file__).parents[2] / "examples/referee.mjs"
    said = run("node", script, url, stdin="\n".join(typed.split())).splitlines()
    assert all(map(str.endswith, said[-len(last_lines) :], last_lines)), said


def test_a_claim_is_scored_against_its_key(url):
    request = {"boards": ["startpos"] * 2, "grade": ["e4 e5 d4", "d4"], "columns": ["plies_right"]}
    answer = json.loads(curl(url, request | {"answer_key": ["1. e4 e5 2. Nf3", None]}))
    assert answer["boards"] == [{"plies_right": 2}, {}]
