"""The page at `/`, in headless Chromium."""

import json
import shutil
import subprocess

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
    expect(fact(page, "Line")).to_have_text("Qd8+ Bxd8 Re8#")
    press("Tab", "1", "Enter")
    expect(fact(page, "Mate")).to_have_text("none in 1 or fewer")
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


def test_an_error_shows_our_message_and_markup_stays_text(visit, url):
    page = visit(url)
    show(page, "startpos moves <img/src=x/onerror=alert(1)>")
    expect(page.get_by_role("alert")).to_contain_text("<img/src=x")
    expect(page.locator("#chess-answer pre")).to_contain_text("onerror=alert(1)>")
    expect(page.locator("img")).to_have_count(0)
    page.get_by_label("in at most").fill("999")
    page.get_by_role("button", name="Find a mate").click()
    expect(page.get_by_role("alert")).to_contain_text("max_mate_moves = 64")


def test_it_asks_for_the_token_and_never_shows_it(visit, url, serve, tmp_path):
    (tmp_path / "token").write_text("open-sesame")
    page = visit(serve("--token-file", tmp_path / "token"))
    for token in ["wrong", "open-sesame"]:
        expect(page.get_by_role("alert")).to_have_count(2)
        expect(page.get_by_label("needs a token")).to_be_focused()
        page.get_by_label("needs a token").fill(token)
        page.keyboard.press("Enter")
    expect(page.locator("img")).to_be_visible()
    expect(page.locator("#queens-answer pre")).to_contain_text("Bearer $TOKEN")
    assert "sesame" not in page.locator("body").inner_text()
