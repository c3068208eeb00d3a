//! The order of precedence of docs/datasets.md: a flag, a name that fits, the content, the name alone.

use serde_json::json;

use crate::support::{CHECK, Folder, START, run};

const FOOL: &str = "1. f3 e5 2. g4 Qh4#";

/// Each row's verdict, count or error, and the warnings.
fn read(name: &str, flags: &str, text: &str) -> (String, String) {
    let folder = Folder::new();
    folder.write(name, text.replace("CHECK", CHECK).replace("FOOL", FOOL));
    let outcome =
        folder.run(&format!("eval {name} {flags} --columns verdict,solutions,error_code"));
    let answer = |row: &serde_json::Value| {
        row.as_object().unwrap().values().next().unwrap().to_string().replace('"', "")
    };
    let said = outcome
        .stderr
        .lines()
        .filter(|line| line.starts_with("warning") || line.starts_with("error"));
    (outcome.rows().iter().map(answer).collect::<Vec<_>>().join(" "), said.collect())
}

/// Each case is a file's name, the flags, the text, the answers, and part of any message.
fn assert_cases(cases: &[[&str; 5]]) {
    for [name, flags, text, answers, message] in cases {
        let (found, said) = read(name, flags, text);
        assert_eq!(&found, answers, "{text:?} {flags}: {said}");
        assert!(
            said.contains(message) && said.is_empty() == message.is_empty(),
            "{text:?}: {said}"
        );
    }
}

#[test]
fn the_format() {
    assert_cases(&[
        ["a.csv", "--input-format text", "fen\nCHECK\n", "malformed check", ""],
        ["a.csv", "", "2024\nid,fen\na,CHECK\n", "check", "1 line for a title"],
        ["a.csv", "", "[Event \"a\"]\nFOOL", "checkmate", ""],
        ["a.pgn", "", "CHECK\n8\n", "check 92", ""],
        ["a", "", "[Event\n\"a\"]\nFOOL", "checkmate", ""],
        ["a", "", "FOOL,Alder,1\n1. e4 e5,Birch,2\n", "checkmate safe", ""],
        ["a", "", "Games\n[Event \"a\"]\n1. f3 {good\nposition, n} e5 *", "safe", "is no game"],
        ["a", "", "{\"boards\":\n[{\"fen\": \"CHECK\"}]}", "check", ""],
        ["a", "", "id number,fen\na,CHECK\n", "check", ""],
        [
            "a",
            "",
            "{\"boards\": [{\"fen\": \"CHECK\"}\n, {\"fen\": \"CHECK\"}]}",
            "check check",
            "",
        ],
        ["a", "", "{\"fen\": \"CHE\n{\"fen\": \"CHECK\"}\n", "malformed check", ""],
        ["a", "", "CHECK bm\tKd7; id\t\"a\";\nCHECK id \"b\";\tx 1;\n", "check check", ""],
        [
            "a",
            "",
            "id a\nepd CHECK\nperft 1 4\n\nid b\nepd CHECK\nepd CHECK\n",
            "check check check",
            "",
        ],
        ["a.pgn", "", "1. junk\n", "malformed", ""],
    ]);
}

#[test]
fn the_header() {
    assert_cases(&[
        ["a", "--no-header", "id,fen\na,CHECK\n", "malformed check", ""],
        ["a", "--header-line 3", "CHECK\n\n0,1\na,CHECK\n", "check", ""],
        ["a", "--header-line 9", "a,CHECK\n", "", "--header-line 9 is past"],
        ["a", "--delimiter : --n-column 2", "a,b:8\n", "92", ""],
        ["a", "", "Exported,2024\nname,n\nAnn,8\n", "92", "1 line for a title"],
        ["a", "", "From https://example.org/a/b\n\nid,where\na,CHECK\n", "check", "for a title"],
        ["a", "", "id,fen\na,junk\n", "malformed", ""],
        // No line that could be a row is a title or the header.
        [
            "a",
            "",
            "white,rated,game\nA,Y,FOOL\nB,N,FOOL\nC,Y,FOOL\n",
            "checkmate checkmate checkmate",
            "",
        ],
        ["a.csv", "", "A,Y,\nB,N,\nC,Y,FOOL\n", "safe safe checkmate", ""],
        ["a.csv", "--n-column 2", "A,4,Y\nB,6,N\nC,8,Y\n", "2 4 92", ""],
        ["a.csv", "--n-column 2", "queens,4\nqueens,6\n", "2 4", ""],
        ["a.csv", "", "a,1. e5 e4\nmoves,FOOL\n", "illegal_move checkmate", ""],
        ["a.csv", "", "a,8/8/8/8 w\nb,CHECK\n", "malformed check", ""],
        ["a.csv", "", "a,1. E4 E5\nb,FOOL\n", "malformed checkmate", ""],
        ["a.csv", "", "17,\n18,CHECK\n", "malformed check", ""],
    ]);
}

#[test]
fn the_roles() {
    assert_cases(&[
        ["a", "--board-column b", "fen,b\nstartpos,CHECK\n", "check", ""],
        ["a", "--ignore-column fen", "fen,b\nstartpos,CHECK\n", "check", ""],
        [
            "a",
            "--ignore-column 1,nothing",
            "fen,b\nstartpos,CHECK\n",
            "check",
            "\"nothing\" is none",
        ],
        ["a", "", "other,fen\nstartpos,CHECK\n", "check", ""],
        ["a", "", "position,where\nfirst,CHECK\n", "check", ""],
        ["a", "", "position,n\nfirst,8\n", "92", ""],
        ["a", "", "moves,game\nmany,FOOL\n", "checkmate", ""],
        ["a", "", "n\nmany\n", "malformed", ""],
        ["a", "", "n,given_name,fixed_cost\n8,Ann,12\n", "92", ""],
        ["a", "", "n,placed\n8,3\n8,none\n", "unsupported 92", ""],
        ["a", "--ignore-column placed", "n,placed\n8,3\n", "92", ""],
        ["a", "", "{\"n\":8,\"init\":[[1,4],[4,2]]}\n{\"n\":8,\"init\":[]}", "unsupported 92", ""],
        ["a", "", "{\"n\":4,\"initial_queens\":[\".Q..\",\"....\"]}", "unsupported", ""],
        ["a", "", "fen,variant\nCHECK,Najdorf\n", "check", "no variant that we know"],
        ["a", "", "fen,variant\nCHECK,standard\nCHECK,new\n", "check unsupported", ""],
        ["a", "--ignore-column Variant", "fen,variant\nCHECK,atomic\n", "check", ""],
        ["a", "--ignore-column variant", "[Variant \"atomic\"]\nFOOL", "checkmate", ""],
        [
            "a",
            "--ignore-column tags.Variant",
            "{\"moves\":\"FOOL\",\"tags\":{\"Variant\":\"horde\"}}",
            "checkmate",
            "",
        ],
    ]);
    let late = format!("fen,variant\n{}CHECK,atomic\n", "CHECK,Najdorf\n".repeat(40));
    assert_eq!(read("a", "--only error", &late).0, "unsupported");
    let kept = run("eval --ignore-column variant", format!("fen,variant\n{CHECK},atomic\n"));
    assert_eq!(kept.column("variant"), "atomic");
}

#[test]
fn a_flag_is_honoured_or_gets_a_warning() {
    assert_cases(&[
        ["a", "--play first", "1. f3 e5 2. g4 Qh4# *", "safe", ""],
        ["a", "--board-column FEN", "FOOL", "checkmate", "--board-column does nothing"],
        ["a", "--no-header", "CHECK", "check", "--no-header does nothing"],
        ["a", "--delimiter ;", "{\"n\":8}", "92", "--delimiter does nothing"],
        ["a", "--play all", "[\"CHECK\"]", "check", "--play does nothing"],
        ["a", "--moves-column x", "fen,x\nCHECK,Kd7\n", "check", "is not played"],
        ["a", "--mate 2", "8", "92", "--mate did nothing"],
    ]);
    let first = run("eval --play first --columns epd", "1. e4 {a} e5 *");
    assert_eq!(
        first.rows(),
        [json!({"epd": "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"})]
    );
}

#[test]
fn an_output_that_is_not_what_its_name_says_gets_a_warning() {
    let folder = Folder::new();
    folder.write("in.fen", START);
    folder.run("eval in.fen -o x.npz").exits(0).says("x.npz gets JSON Lines");
    folder.run("eval in.fen -o x.csv --only check --rejects y.txt.gz").says("y.txt.gz gets csv");
    for quiet in ["x.npz --format csv", "./x", "x.CSV.gz"] {
        assert!(!folder.run(&format!("eval in.fen -o {quiet}")).stderr.contains("warning"));
    }
}
