//! The Python tests compare random expressions with DuckDB. These are the edges, and the mistakes.

use super::*;
use crate::chess::{Column, Options, Position};

struct Cells;

const CELLS: [(&str, Kind); 8] = [
    ("elo", Kind::Any),
    ("Elo", Kind::Any),
    ("title", Kind::Any),
    ("key", Kind::Number),
    ("verdict", Kind::Text),
    ("keys", Kind::List),
    ("material", Kind::Text),
    ("missing", Kind::Any),
];

impl Scope for Cells {
    type Column = &'static str;

    fn names(&self) -> Vec<&str> {
        CELLS.map(|(name, _)| name).into()
    }

    fn find(&self, name: &str) -> Option<Result<(&'static str, Kind), String>> {
        CELLS.into_iter().find(|(known, _)| *known == name).map(Ok)
    }

    fn ours(&self, name: &str) -> Option<&'static str> {
        ["verdict", "epd"].into_iter().find(|known| *known == name)
    }

    fn our_column(&self, name: &&'static str) -> Option<Column> {
        Column::named(name)
    }

    fn check_filter(&self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn options(&self) -> Options {
        Options::default()
    }
}

impl TestedRow<&'static str> for Cells {
    fn value(&self, name: &&'static str) -> Scalar<'_> {
        match *name {
            "elo" => Scalar::Cell(" 999".into(), name),
            "title" => Scalar::Cell("nan".into(), name),
            "key" => Scalar::Key(0xf63b_9618_1691_fc9c),
            "verdict" => Scalar::text("check"),
            "keys" => Scalar::words(["e2e4", "d2d4"]),
            _ => Scalar::Null,
        }
    }

    fn position(&self, _: &&'static str) -> Option<Position> {
        Some(Position::START)
    }
}

fn parsed(text: &str) -> Result<Vec<Condition<&'static str>>, String> {
    parse(&[text.into()], &Cells, "it")
}

#[track_caller]
fn expect(truth: Option<bool>, texts: &[&str]) {
    for text in texts {
        let conditions = parsed(text).unwrap();
        assert_eq!(
            all(conditions.iter().map(|condition| condition.test.truth(&Cells))),
            Ok(truth),
            "{text}"
        );
    }
}

/// A row whose columns `elo` and `title` hold these cells.
struct Pair<'a>([&'a str; 2]);

impl TestedRow<&'static str> for Pair<'_> {
    fn value(&self, name: &&'static str) -> Scalar<'_> {
        Scalar::Cell(self.0[usize::from(*name == "title")].into(), name)
    }

    fn position(&self, _: &&'static str) -> Option<Position> {
        None
    }
}

/// Each case is the two cells, which the condition calls A and B, and `true`, `false`, `null` or a part
/// of the error.
#[track_caller]
fn expect_of_cells(cases: &[(&str, &str, &str, &str)]) {
    for &(a, b, text, expected) in cases {
        let conditions = parsed(&text.replace('A', "elo").replace('B', "title")).unwrap();
        let outcome =
            match all(conditions.iter().map(|condition| condition.test.truth(&Pair([a, b])))) {
                Ok(truth) => truth.map_or("null".into(), |truth| truth.to_string()),
                Err(error) => error.to_string(),
            };
        assert!(outcome.contains(expected), "{text} of {a:?} and {b:?} is {outcome}");
    }
}

#[test]
fn two_texts_that_are_numbers_are_ordered_as_numbers() {
    expect_of_cells(&[
        ("950", "1800", "A > B", "false"),
        ("2100", "900", "A > B and A > '900' and B between '80' and A", "true"),
        ("?", "1200", "A > B", "null"),
        ("GM", "1200", "A < B", "null"),
        ("?", "?", "A >= B or A = B", "null"),
        ("1500", "1500.0", "A = B and A <> '?'", "true"),
        ("007", "7", "A = B", "false"),
        ("1.10", "", "A = '1.1'", "false"),
        ("B20", "C1", "A < B", "true"),
    ]);
}

#[test]
fn a_cell_that_cannot_be_read_is_an_error_unless_another_test_decides() {
    expect_of_cells(&[
        ("1,500", "", "A > 1000", r#"the cell "1,500" of the column "elo" could be more than one"#),
        ("1 500", "900", "A > B", "more than one number"),
        ("1500?", "", "A + 1 is null", "is no number"),
        ("maybe", "", "not A", "neither true nor false"),
        ("1,500", "x", "A > 1000 and B = 'y'", "false"),
        ("1,500", "x", "A > 1000 or B = 'x'", "true"),
        ("?", "-", "A > 1 or B > 1", "null"),
        ("", "NA", "A > 1 or B > 1", "null"),
    ]);
}

#[test]
fn dates_and_times_compare_as_such_in_every_spelling() {
    expect_of_cells(&[
        ("2025.05.01", "", "A >= '2025-12-01'", "false"),
        ("2025.05.01", "2025/5/1", "A = B and A = date '2025-05-01' and A = '20250501'", "true"),
        ("2025.05.01", "", "A >= 2020 and A >= '2020' and A = 2025 and 2025 >= A", "true"),
        ("2025.05.01", "", "A > 2025 or A < '2025-05' or A > '2025.05'", "false"),
        ("2025.??.??", "", "A >= '2025-01-01' and A < '2026-01-01' and A = 2025", "true"),
        ("2025.??.??", "2025.05.00", "A >= '2025-12-01' or B = '2025-05-02'", "null"),
        ("????.??.??", "?", "A >= 2020 or A < '2020-01-01' or B < '2020-01-01'", "null"),
        ("????.??.??", "2025.05.01", "A = '????.??.??' and B <> '????.??.??'", "true"),
        ("2024-01-05T09:30:00", "", "A > '2024-01-05 12:00'", "false"),
        (
            "2024-01-05T09:30:00.5",
            "",
            "A > '2024-01-05' and A > timestamp '2024-01-05 9:30'",
            "true",
        ),
        (
            "2024-01-05T23:30:00-02:00",
            "2024-01-06 01:30:00+00",
            "A = B and A > '2024-01-06'",
            "true",
        ),
        ("9:30:00", "10:00", "A < B and A = time '09:30'", "true"),
        ("2025.05.01", "", "A >= 20", "write 2025, or '2025-05-01' in quotes"),
        ("2025.05.01", "", "A >= 'May 2025'", r#"text "May 2025" is no date"#),
        ("2025.02.30", "", "A >= '2025-01-01'", "is no date"),
        ("2024/9999999999/9", "", "A > '2024-01-05'", "no date"),
        ("01/02/2024", "", "A = '2024-02-01'", "the day or the month"),
        ("01.02.2024", "31.01.2024", "A > B", "the day or the month"),
        ("09:30:00", "", "A > '2024-02-01'", "only one has a date"),
    ]);
}

#[test]
fn text_that_meets_a_number_is_read_as_one_or_is_null() {
    expect(Some(true), &["elo < 1000", "elo + elo = 1_998", "elo in (1, 999.0)", "elo > '1'"]);
    expect(
        None,
        &["title > 0", "not title = 0", "title + 1 = 1", "missing in (1)", "1 in (2, null)"],
    );
}

#[test]
fn numbers_are_exact_until_they_are_divided() {
    expect(Some(true), &["0.1 + 0.2 = 0.3", "7 / 2 = 3.5", "-7 % 3 = -1", "1 / 0 > 1e308"]);
    expect(Some(true), &["key = 17742940187158248604", "key + 1 <> key", "key*key*key > 1e57"]);
    expect(Some(true), &["key = 'f63b96181691fc9c'", "'F63B96181691FC9C' = key", "key like 'f6%'"]);
    expect(Some(true), &["0.12345678901234568 = 0.12345678901234568e0", "'0.1' + 0.2 = 0.3"]);
    expect(None, &["5 % 0 = 0"]);
}

#[test]
fn a_pattern_must_match_the_whole_text() {
    expect(
        Some(true),
        &["'' like '%'", "'é' like '_'", "'abab' like '%ab'", "'abcd' like 'a%_c%d'"],
    );
    expect(Some(false), &["'a' like 'A'", "'ab' like 'ab%b'", "'ab' like 'a'", "'a' like '%__%'"]);
}

#[test]
fn functions_and_filters_are_tests() {
    expect(
        Some(true),
        &["len(keys) = 2", "contains(keys, 'd2d4')", "CHECK and not Checkmate -- a remark"],
    );
    expect(
        Some(true),
        &["has_pieces('white Nb1 black e7')", "is_position('startpos moves Nf3 Nf6 Ng1 Ng8')"],
    );
    expect(Some(false), &["contains(keys, 'd2d3')", "has_pieces('black Nb1')", "mate", "draw"]);
    expect(Some(false), &["is_position('rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w Kkq -')"]);
}

#[test]
fn a_value_stays_in_its_bucket() {
    expect(
        Some(true),
        &[
            "bucket('', 1000) = 203",
            "bucket('é', 1000000007) = 461095667",
            "bucket(verdict, 10) = 2",
        ],
    );
    expect(
        Some(true),
        &["bucket(12, 997) = bucket('12', 997)", "bucket(1.5, 997) = bucket(15e-1, 997)"],
    );
    expect(None, &["bucket(missing, 10) >= 0"]);
}

#[test]
fn each_outermost_and_ends_a_condition() {
    let text = "(elo between 1 and 2 and not (check and elo)) and (mate or elo) and missed_mate";
    let texts: Vec<_> = parsed(text).unwrap().into_iter().map(|condition| condition.text).collect();
    assert_eq!(
        texts,
        ["elo between 1 and 2", "not (check and elo)", "(mate or elo)", "missed_mate"]
    );
}

#[test]
fn a_mistake_is_shown_with_its_place() {
    for (text, message) in [
        ("", "1 (its end): expected a value"),
        (
            "'é' = titel",
            "7 (\"titel\"): this is no column, tag or filter; the nearest is \"title\"",
        ),
        ("ELO = 1", "1 (\"ELO\"): this could be \"elo\" or \"Elo\""),
        ("title = \"GM\"", "; text takes single quotes"),
        ("title = 'GM", "9 (\"'\"): this quote is not closed"),
        ("elo > 2k", "7 (\"2k\"): \"2k\" is no number"),
        ("1 < elo < 3", "9 (\"<\"): comparisons cannot be chained"),
        ("check && mate", "write `and`"),
        ("(check", "7 (its end): expected `)`"),
        ("check mate", "7 (\"mate\"): expected an operator"),
        ("verdict = checkmate", "is compared with text"),
        ("mate = 2", "is compared with a number"),
        ("verdict", "this is text, and no test"),
        ("keys = 'e2e4'", "this is a list"),
        ("len(keys, 1)", "expected len(list)"),
        ("bucket(elo, 0) = 0", "expected a whole number from 1"),
        ("size(keys)", "this is no function"),
        ("is_position(title)", "expected is_position('FEN')"),
        ("has_pieces('white')", "12 (\"'white'\"): expected pieces"),
        ("is_position('4k3/8/8/8/8/8/8/R5K1 w Q -')", "hold only in Chess960"),
        ("verdict.x = 1", "has no keys"),
        ("elo > date 'today'", "expected a date"),
        ("elo >= 2025-12-01", "a date takes single quotes"),
        ("len(keys) > 'many'", "is compared with a number, and is none"),
    ] {
        let error = parsed(text).unwrap_err();
        assert!(error.starts_with("it, at character ") && error.contains(message), "{error}");
    }
}

#[test]
fn a_value_that_a_column_never_has_is_refused_with_those_that_it_has() {
    for (text, message) in [
        ("verdict = 'mate'", "safe, check, checkmate, stalemate"),
        ("'Check' <> verdict", "safe, check, checkmate, stalemate"),
        ("verdict not in ('safe', 3)", "25 (\"3\"): verdict never has this"),
        ("contains(keys, 'Nf3')", "moves in UCI"),
        ("material = 'QQvQRR'", "KRPvKR"),
        ("material = 'KPRvKR'", "KRPvKR"),
        ("material in ('KRvK', 'KRK')", "KRPvKR"),
    ] {
        let error = parsed(text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    expect(None, &["material in ('KQQvKQRR', 'QRvK', 'vK')", "verdict = null"]);
    expect(Some(true), &["contains(verdict, 'he') and verdict > 'c'"]);
}

#[test]
fn length_and_depth_are_limited() {
    let nested = (0..50).fold("1".to_owned(), |inside, _| format!("({inside}{})", "+1".repeat(50)));
    for deep in [
        "(".repeat(9000),
        "not ".repeat(4000),
        "1+".repeat(8000) + "1",
        "len(".repeat(4000),
        nested,
    ] {
        assert!(parsed(&deep).unwrap_err().contains("deeper than the limit of 64"));
    }
    assert!(parsed(&" ".repeat(20_000)).unwrap_err().contains("over the limit of 16384"));
    expect(
        Some(true),
        &[&("1=2 or ".repeat(2000) + "true"), &format!("elo in ({}999)", "1,".repeat(8000))],
    );
}
