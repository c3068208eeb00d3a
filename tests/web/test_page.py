"""The page at `/`, in headless Chromium."""

import json
import re
import shutil
import signal
import subprocess
from urllib.parse import unquote, urlencode
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "this test needs chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """The page must raise nothing, break no policy, and call only its worker."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda note: "status of 4" in note.text or faults.append(note.text))

    def go(url):
        page.on("request", lambda own: own.url.startswith((url, "data:")) or faults.append(own.url))
        assert "default-src 'none'" in page.goto(url).headers["content-security-policy"]
        return page

    yield go
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()
    assert faults == []


def fact(page, name):
    return page.locator(f'dt:text-is("{name}") + dd')


def show(page, board):
    page.get_by_label("A FEN").fill(board)
    page.get_by_role("button", name="Show").click()


def test_it_starts_with_an_example_and_works_by_keyboard(visit, url):
    page = visit(url)
    expect(fact(page, "Verdict")).to_have_text("safe")
    expect(fact(page, "Solutions")).to_have_text("92")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Tab", "Tab", "Tab", "Enter")
    expect(fact(page, "Line")).to_have_text("1. Qd8+ Bxd8 2. Re8#")
    press("Tab", "1", "Enter")
    expect(fact(page, "Mate")).to_have_text("none in 1 or fewer")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press("Tab", "Tab", "Enter")
    expect(page.get_by_role("status").first).to_have_text("Copied.")
    command = page.locator("#chess-answer pre").text_content()
    assert page.evaluate("navigator.clipboard.readText()") == command
    press("Tab", "1", "2", "Enter")
    expect(fact(page, "Solutions")).to_have_text("14,200")
    assert page.get_by_role("img", name="One solution").inner_text().count("♛") == 12
    press("Control+a", "3", "Enter")
    expect(fact(page, "Solutions")).to_have_text("0")
    press("Control+a", "3", "0", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("max_queens = 22")


def test_a_board_in_any_notation_is_drawn_and_its_command_gives_the_same(visit, url):
    page = visit(url)
    matrix = [["k", " ", " ", " ", " ", " ", " ", "R"], *[[" "] * 8] * 6, ["K", *[" "] * 7]]
    game = "1. " + "Nf3 {it's a long game} Nf6 Ng1 Ng8 " * 400 + "f3 e5 g4 Qh4#"
    for board, checkers, escapes in [
        ("white Pg2 Re3 Bb7 Qc2 Nf6 black Ke8", "e3 f6", "d8 f7 f8"),
        (str(matrix) + " b", "h8", "a7 b7"),
        (game, "h4", "none"),
    ]:
        show(page, board)
        expect(fact(page, "Checkers")).to_have_text(checkers)
        expect(fact(page, "King's escapes")).to_have_text(escapes)
        expect(page.locator("img")).not_to_have_js_property("naturalWidth", 0)
        command = page.locator("#chess-answer pre").inner_text()
        [row] = json.loads(subprocess.check_output(command, shell=True))["boards"]
        assert row["checkers"] == checkers.split()


def find_mate(page, board, depth):
    page.get_by_label("A FEN").fill(board)
    page.get_by_label("in at most").fill(str(depth))
    page.get_by_role("button", name="Find a mate").click()


def assert_picture_is_of_the_table(page, url, size="8x8"):
    fen = fact(page, "FEN").inner_text()
    query = urlencode({"board": fen, "bare": "true", "size": size})
    picture = unquote(page.locator("img").get_attribute("src").partition(",")[2])
    assert picture == urlopen(f"{url}/v1/board.svg?{query}").read().decode()
    side = fact(page, "To move").inner_text()
    assert side[0] == fen.split()[1]
    assert page.locator(".sentence").inner_text().startswith(side.capitalize())


def test_a_mate_is_sought_for_the_side_that_has_pieces(visit, url):
    page = visit(url)
    for board, line in [
        ("white Ra1 Rb7 black Ke8", "1. Ra8#"),
        ("k7/8/1K6/8/8/8/8/2R5 b", r"1... Kb8 2. Rc. Ka8 3. Rc8#"),
    ]:
        find_mate(page, board, 3)
        expect(fact(page, "Line")).to_have_text(re.compile(line))
        expect(fact(page, "Sought for")).to_have_text("White")
        assert_picture_is_of_the_table(page, url)
    expect(fact(page, "With best play")).to_have_text("White wins, and mates in 2 moves")


def test_a_proof_that_time_cut_short_is_a_bound(visit, url):
    page = visit(url)

    def cut_short(route):
        response = route.fetch()
        row = json.loads(response.text())
        row |= {"mate_status": "unknown", "mate_in": None, "mate_within": 25, "none_within": 9}
        route.fulfill(response=response, body=json.dumps(row) + "\n")

    expect(fact(page, "Solutions")).to_have_text("92")
    page.route("**/v1/evaluate", cut_short)
    page.get_by_role("button", name="Find a mate").click()
    expect(fact(page, "Mate")).to_contain_text("Mate in at most 25")
    expect(fact(page, "Mate")).to_contain_text("the shortest is not known")


def test_the_sentence_the_picture_and_the_table_agree(visit, url):
    page, shuffle = visit(url), "Nf3 {a long game} Nf6 Ng1 Ng8 " * 200
    setup = '[Variant "Chess960"]\n[FEN "rk5r/8/8/8/8/8/8/RK5R w KQkq - 0 1"]\n\n'
    for board, size, name, text, sentence in [
        (f"1. {shuffle}", "8x8", "Outcome", "1/2-1/2, by", "White to move is safe, with 20"),
        (f"{setup}{{{'long ' * 900}}} 1. O-O", "8x8", "To move", "black", "Black to move is safe"),
        ("k3/4/4/Q2K", "4x4", "Checkers", "a1", "Black is in check from the queen on a1"),
    ]:
        page.get_by_label("Size").fill(size)
        show(page, board)
        expect(fact(page, name)).to_contain_text(text)
        expect(page.locator("#chess-answer p").first).to_contain_text(sentence)
        assert_picture_is_of_the_table(page, url, size)
        assert "_" not in page.locator("#chess-answer dl").inner_text()


def test_a_matrix_fits_its_box(visit, url):
    box = visit(url).get_by_label("A FEN")
    box.fill("\n".join(["k.......", *["........"] * 6, "K......."]))
    assert box.evaluate("box => box.scrollHeight <= box.clientHeight")


def test_the_answers_match_the_fields_on_the_way_back(visit, url):
    page = visit(url)
    page.get_by_label("N", exact=True).fill("12")
    page.keyboard.press("Enter")
    expect(fact(page, "Solutions")).to_have_text("14,200")
    page.get_by_role("link", name="openapi.json").click()
    page.go_back()
    count = {"8": "92", "12": "14,200"}[page.get_by_label("N", exact=True).input_value()]
    expect(fact(page, "Solutions")).to_have_text(count)


def test_a_long_count_shows_a_solution_and_can_be_stopped_or_freeze(visit, serve):
    page = visit(serve("--threads", "1"))
    worker, queens = serve.workers[-1], page.locator("#queens-answer")
    page.get_by_label("N", exact=True).fill("22")
    page.keyboard.press("Enter")
    expect(queens.get_by_role("img")).to_have_text("♛" * 22)
    expect(queens.get_by_role("timer")).to_have_text(re.compile(r"Working… [7-9] s"))
    queens.get_by_role("button", name="Stop").click()
    expect(queens).to_contain_text("Stopped after")
    page.get_by_role("button", name="Count").click()
    expect(queens.get_by_role("img")).to_be_visible()
    worker.send_signal(signal.SIGSTOP)
    expect(queens.get_by_role("alert")).to_contain_text("may be frozen")


def test_an_error_shows_our_message_and_markup_stays_text(visit, url):
    page = visit(url)
    show(page, "startpos moves <img/src=x/onerror=alert(1)>")
    expect(page.get_by_role("alert")).to_contain_text("<img/src=x")
    expect(page.locator("#chess-answer pre")).to_contain_text("onerror=alert(1)>")
    expect(page.locator("img")).to_have_count(0)
    show(page, "startpos")
    page.get_by_label("in at most").fill("999")
    page.get_by_role("button", name="Find a mate").click()
    expect(page.get_by_role("alert")).to_contain_text("max_mate_moves = 64")


def test_it_asks_for_the_token_and_never_shows_it(visit, url, serve, tmp_path):
    (tmp_path / "token").write_text("open-sesame")
    page = visit(serve("--token-file", tmp_path / "token"))
    for token, alerts in [("wrong", 2), ("open\u2019sesame", 2), ("open-sesame", 3)]:
        expect(page.get_by_role("alert")).to_have_count(alerts)
        expect(page.get_by_label("needs a token")).to_be_focused()
        page.get_by_label("needs a token").fill(token)
        page.keyboard.press("Enter")
    expect(page.locator("img")).to_be_visible()
    expect(page.locator("#queens-answer pre")).to_contain_text("Bearer $TOKEN")
    assert "sesame" not in page.locator("body").inner_text()
