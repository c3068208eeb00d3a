//! Duals, who can still mate, and results. The Python tests replay the helpmates in python-chess.

use std::time::Duration;

use queenside::Effort;
use queenside::chess::{
    self, Color, Column, Game, Helpmate, MateQuery, MateSolver, Options, Value,
};

use crate::support::{Worker, finish, program, public_data, run};

const DUAL: &str = "8/6k1/8/5Q2/5KP1/5P2/8/8 w";
const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w";
const DEAD: &str = "2b1k3/8/8/1p1p1p1p/1P1P1P1P/8/8/2B1K3 w - -";
/// It has more positions than a search can hold, and no static argument settles it.
const HARD: &str = "3b4/6k1/1ppp4/2b3p1/1pKp1pP1/1P1P1P2/8/1BbB1B2 b - -";

#[test]
fn duals_are_listed_and_a_line_with_an_early_one_is_not_unique() {
    let boards = format!("{DUAL}\n{MORPHY}\nstartpos\n");
    let rows = run("eval --mate 3 --columns duals,first_dual", &boards).exits(0).rows();
    assert!(rows[0]["duals"][0] == "2:g5h6" && rows[0]["first_dual"] == 2, "{rows:?}");
    assert!(rows[1].get("duals").is_none() && rows[2].get("duals").is_none());
    for filter in ["--only unique_line", "--where unique_line", "--where unique_line --plies"] {
        assert_eq!(run(&format!("eval --mate 3 {filter}"), &boards).column("row"), "2");
    }
    run("eval --mate 3 --any-mate --columns duals", DUAL).fails(2, "without --any-mate");
}

#[test]
fn duals_are_unknown_where_time_runs_out() {
    let outcome =
        run("eval --mate 30 --task-timeout 20ms --columns duals --format csv", "startpos");
    assert_eq!(outcome.text(), "duals\nunknown\n");
}

#[test]
#[ignore = "needs the public data"]
fn duals_agree_with_a_trial_of_every_move_from_each_later_position() {
    let table = std::fs::read_to_string(format!("{}/mates.tsv", public_data())).unwrap();
    let fens = table.lines().filter_map(|line| line.split('\t').find(|cell| cell.contains('/')));
    let fens: Vec<_> = fens.step_by(4).chain([DUAL]).collect();
    let rows = run("eval --mate 4 --columns duals,line,mate_in", fens.join("\n")).exits(0).rows();
    let (solver, effort, mut with_duals) = (MateSolver::default(), Effort::default().threads(1), 0);
    for (fen, row) in fens.iter().zip(rows) {
        let (mut game, mut expected) = (Game::read(fen, &Options::default()).unwrap(), Vec::new());
        let length = row["mate_in"].as_u64().unwrap() as u32;
        for (ply, mv) in (0..).zip(row["line"].as_array().unwrap()) {
            for other in
                game.legal_moves().iter().filter(|own| ply > 0 && ply % 2 == 0 && *mv != own.uci)
            {
                let played = game.grade(&other.uci).played.unwrap();
                if solver.mate_after(&played, length - ply / 2, effort).unwrap().is_some() {
                    expected.push(format!("{}:{}", 1 + ply / 2, other.uci));
                }
            }
            game.play(mv.as_str().unwrap()).unwrap();
        }
        with_duals += usize::from(!expected.is_empty());
        assert_eq!(
            row.get("duals"),
            Some(expected).filter(|all| !all.is_empty()).map(Into::into).as_ref(),
            "{fen}"
        );
    }
    assert!(with_duals > 5);
}

#[test]
fn a_defenders_line_has_duals_from_the_attackers_first_move() {
    let board = format!("{DUAL} moves Kg5");
    let rows = run("eval --mate 2 --defending --columns duals,line", &board).rows();
    let game = Game::read(
        format!("{board} {}", rows[0]["line"][0].as_str().unwrap()),
        &Options::default(),
    );
    let mate = MateSolver::default().solve(&game.unwrap(), MateQuery::within(2), Effort::default());
    let duals = rows[0]["duals"].as_array().into_iter().flatten();
    let first = duals.filter(|dual| dual.as_str().unwrap().starts_with("1:")).count();
    assert_eq!(1 + first, mate.unwrap().keys.len());
}

fn show(flags: &str, board: &str) -> String {
    finish(program(&format!("show {flags}")).arg(board), b"").exits(0).text().into()
}

#[test]
fn show_gives_duals_cooks_and_who_cannot_mate() {
    let text = show("--mate 3", DUAL);
    assert!(text.contains("1. Kg5!\n") && text.contains("Kg8 2. Kg6 (dual: Kh6)\n"), "{text}");
    assert!(text.contains("Black cannot mate"), "{text}");
    let cooked = "7k/8/6K1/8/8/8/8/RR6 w";
    let text = show("--mate 1", cooked);
    assert!(text.contains("cooked. The keys are Ra8#, Rb8#.") && !text.contains('!'), "{text}");
    assert!(!show("--mate 1 --keys one", cooked).contains("cooked"));
    assert!(show("", DEAD).contains("Neither side can mate"));
    assert!(!show("", "startpos").contains("mate"));
}

#[test]
fn the_rules_that_are_easy_to_forget_are_minded() {
    for (board, winners) in [
        ("startpos moves f3 e5 g4 Qh4", "black"),
        ("7k/5Q2/8/8/8/8/8/K7 b", "neither"),
        // Only en passant opens the wall.
        ("4k3/8/8/p1p1p1p1/PpPpPpPp/1P1P1P1P/8/4K3 b - a3", "both"),
        ("4k3/8/8/p1p1p1p1/PpPpPpPp/1P1P1P1P/8/4K3 b - -", "neither"),
        // A bishop needs a blocker that cannot step in, which a pawn can become.
        ("8/8/8/8/4pK2/3kB3/8/8 b", "both"),
        ("8/8/8/r7/5K2/3kB3/8/8 b", "black"),
        ("8/8/8/q7/5K2/3k4/8/7N b", "black"),
        ("8/8/8/r7/5K2/3k4/8/7N b", "both"),
        ("8/8/8/8/8/5K2/R7/7k b - - 149 90", "white"),
        // The only move captures the queen.
        ("8/8/8/8/8/K7/6Q1/7k b", "neither"),
        ("white Qa2 Ra3 black Kh8 w", "white"),
    ] {
        assert_eq!(
            run("eval --columns can_mate", board).exits(0).column("can_mate"),
            winners,
            "{board}"
        );
    }
    run("eval --columns can_mate --size 9x9", "white Ka1 black Ki9").exits(1).says("8x8");
}

#[test]
fn a_hard_position_is_unknown_and_holds_up_nothing() {
    let boards = format!("{HARD}\nstartpos\n");
    let outcome =
        run("eval --columns can_mate,black_helpmate --task-timeout 50ms", &boards).exits(0);
    assert_eq!(outcome.column("can_mate"), "unknown both");
    let worker = Worker::start("--max-memory-mib 32 --threads 2");
    let outcome = run(&format!("eval --columns can_mate --server {}", worker.address), &boards);
    assert_eq!(outcome.exits(0).column("can_mate"), "unknown both");
    assert!(worker.process.peak_mib() < 64, "{}", worker.process.peak_mib());

    let game = Game::read(HARD, &Options::default()).unwrap();
    let effort = Effort::default().time_limit(Duration::from_millis(20));
    assert_eq!(game.helpmate(Color::White, effort), Ok(Helpmate::Unknown));
}

#[test]
fn a_result_is_held_against_the_final_position() {
    let mate = "1. f3 e5 2. g4 Qh4#";
    let games = [
        (format!("[Result \"0-1\"]\n\n{mate} 0-1"), "true"),
        (format!("[Result \"1-0\"]\n\n{mate} 1-0"), "false"),
        (format!("{mate} ½-½"), "false"),
        (format!("[Result \"*\"]\n\n{mate} *"), "-"),
        ("[Result \"1-0\"]\n\n1. e4".into(), "true"),
        (format!("[FEN \"{DEAD}\"]\n\n1. Kd1 1-0"), "false"),
        (format!("[FEN \"{DEAD}\"]\n[Result \"1/2-1/2\"]\n\n1/2-1/2"), "true"),
        (format!("[FEN \"{DUAL}\"]\n[Result \"0-1\"]\n\n0-1"), "false"),
    ];
    let expected = games.each_ref().map(|game| game.1).join(" ");
    let pgn = games.map(|(game, _)| format!("[Event \"a\"]\n{game}\n\n")).concat();
    let worker = Worker::start("");
    for flags in [String::new(), format!("--server {}", worker.address)] {
        let outcome = run(&format!("eval --columns row,result_agrees {flags}"), &pgn);
        assert_eq!(outcome.exits(0).column("result_agrees"), expected);
    }
    let audit =
        |flags| finish(program(flags).args(["--where", "not result_agrees"]), pgn.as_bytes());
    assert_eq!(audit("eval").column("row"), "2 3 6 8");
    assert_eq!(audit("eval --plies").column("ply"), "4 4 1 0");

    let table = format!("fen,Result\n{DEAD},1-0\n{DEAD},1/2-1/2\n{DEAD},win\n");
    assert_eq!(
        run("eval --columns row,result_agrees", table).column("result_agrees"),
        "false true -"
    );
    let lines = format!("{mate} 1-0\n{mate} 0-1\n");
    assert_eq!(run("eval --columns result_agrees", lines).column("result_agrees"), "false true");
    let columns = [Column::ResultAgrees, Column::CanMate].into_iter().collect();
    let (_, own) =
        chess::evaluate_columns(&[format!("{DEAD} moves 0-1")], &Options::default(), columns);
    assert_eq!(own.get(Column::ResultAgrees, 0), Some(Value::Flag(false)));
    assert_eq!(own.get(Column::CanMate, 0), Some(Value::Text("neither")));
}

/// The other colour's, the mirror image, and the position itself, each with who can mate in it.
fn images(line: &str) -> Vec<(String, String)> {
    let (fen, winners) = line.split_once(',').unwrap();
    let [placement, turn, "-", "-", ..] = fen.split(' ').collect::<Vec<_>>()[..] else {
        return vec![(fen.into(), winners.into())];
    };
    let swap =
        |c: char| if c.is_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() };
    let swapped: String =
        placement.rsplit('/').collect::<Vec<_>>().join("/").chars().map(swap).collect();
    let mirrored: Vec<String> =
        placement.split('/').map(|rank| rank.chars().rev().collect()).collect();
    let other = match winners {
        "white" => "black",
        "black" => "white",
        same => same,
    };
    vec![
        (fen.into(), winners.into()),
        (format!("{} {turn}", mirrored.join("/")), winners.into()),
        (format!("{swapped} {}", if turn == "w" { "b" } else { "w" }), other.into()),
    ]
}

#[test]
#[ignore = "needs the public data"]
fn the_published_labels_hold_also_when_mirrored_and_with_the_colours_changed() {
    for (name, least) in [("games", 1.0), ("hard", 0.9)] {
        let table =
            std::fs::read_to_string(format!("{}/winnable/{name}.csv", public_data())).unwrap();
        let (fens, labels): (Vec<_>, Vec<_>) = table.lines().skip(1).flat_map(images).unzip();
        let limit = if name == "hard" { "--task-timeout 100ms" } else { "" };
        let found = run(&format!("eval --columns can_mate {limit}"), fens.join("\n"))
            .exits(0)
            .column("can_mate");
        let decided: Vec<_> = found
            .split(' ')
            .zip(&labels)
            .zip(&fens)
            .filter(|((own, _), _)| *own != "unknown")
            .collect();
        decided.iter().for_each(|((own, label), fen)| assert_eq!(own, label, "{fen}"));
        assert!(decided.len() as f64 >= least * fens.len() as f64, "{}", decided.len());
    }
}
