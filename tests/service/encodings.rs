//! Text is UTF-8, unless a byte order mark or `--encoding` says otherwise. Only PGN falls back on Latin-1.

use crate::support::run;

/// `Игрок` in Windows-1251.
const PLAYER: &[u8] = b"\xc8\xe3\xf0\xee\xea";

fn with_player(template: &str) -> Vec<u8> {
    template.split('@').map(str::as_bytes).collect::<Vec<_>>().join(PLAYER)
}

#[test]
fn other_bytes_are_an_error_that_names_the_line_and_the_flag() {
    for (template, column) in [
        ("fen,player\nstartpos,@\nstartpos,Ann\n", "player"),
        ("\n{\"fen\":\"startpos\",\"player\":\"@\"}\n{\"fen\":\"startpos\"}\n", "player"),
        ("[\n{\"fen\":\"startpos\",\"player\":\"@\"},\n{\"fen\":\"startpos\"}\n]\n", "player"),
        ("# @\nstartpos; id \"@\"\nstartpos\n", "input"),
    ] {
        let file = with_player(template);
        let plain = run("eval", &file).exits(1).says("line 2: the text is not UTF-8");
        assert_eq!(plain.says("--encoding").column("verdict"), "- safe", "{template}");
        let named = run("eval --encoding windows-1251", &file).exits(0);
        assert!(named.column(column).contains("Игрок"), "{template}");
    }
    run("eval", with_player("fen,@\nstartpos,a\n")).fails(2, "line 1: the text is not UTF-8");
    run("eval --encoding klingon", "startpos").exits(2).says("such as windows-1252");
}

#[test]
fn original_records_keep_their_encoding() {
    let file = with_player("fen,player\nstartpos,@\n");
    assert_eq!(run("eval --encoding cp1251 --format original", &file).bytes, file);
    let wide: Vec<_> = "n\n8\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(run("eval --encoding utf-16be --format original", &wide).bytes, wide);
}

#[test]
fn a_byte_order_mark_overrules_the_flag() {
    let outcome = run("eval --encoding windows-1251", "\u{feff}fen,player\nstartpos,é\n");
    assert_eq!(outcome.column("player"), "é");
}

#[test]
fn pgn_is_read_as_latin_1_and_says_so_once() {
    let games = with_player("[Event \"a\"]\n[White \"@\"]\n\n1. e4 *\n\n").repeat(20_000);
    let plain = run("eval --columns White", &games).exits(0).says("line 1: text that is not UTF-8");
    assert_eq!(plain.stderr.matches("Latin-1").count(), 1);
    assert_eq!(plain.rows()[0]["White"], "Èãðîê");
    let named = run("eval --columns White --encoding windows-1251", &games).exits(0);
    assert!(named.rows()[0]["White"] == "Игрок" && !named.stderr.contains("Latin-1"));
}
