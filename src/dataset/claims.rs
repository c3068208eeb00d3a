//! The answers that a row states, as claims that can each be put to one test.

use crate::chess::notation::{epd_operations, moves};
use crate::chess::{Game, Options, Position, Verdict};
use crate::error::Quoted;
use crate::human::counted;

/// What a row's columns state, beside any EPD operations in its board.
#[derive(Debug, Default)]
pub(super) struct Stated<'a> {
    pub puzzle: Option<Puzzle<'a>>,
    pub mate_in: &'a str,
    pub best_move: &'a str,
}

/// A row with a theme such as `mateIn2`, and the line that solves it.
#[derive(Debug)]
pub(super) struct Puzzle<'a> {
    pub length: u32,
    pub line: &'a str,
}

#[derive(Clone, Debug)]
pub(super) struct Claim {
    /// Such as `D3 8902` or `#2`.
    pub text: String,
    pub test: Test,
    /// What is played from the row's board before the test.
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Perft {
        depth: u32,
        nodes: u64,
    },
    /// The shortest mate is this long, and these moves in SAN start one. With `defending`, the side
    /// to move suffers it.
    Mate {
        moves: u32,
        defending: bool,
        keys: Vec<String>,
    },
    /// It fails with no search, for this reason.
    Refuted(String),
    /// It cannot be read, or does not say enough.
    Impossible,
}

/// The claims of a row. `played` is what is played from its board before the row is judged.
pub(super) fn of_row(
    board: &str,
    played: &str,
    stated: Option<&Stated>,
    options: Options,
) -> Vec<Claim> {
    let mut reader = Reader { board, options, claims: Vec::new() };
    let best_move = stated.map_or("", |stated| stated.best_move);
    reader.read_epd(best_move);
    if let Some(stated) = stated {
        stated.puzzle.iter().for_each(|puzzle| reader.read_puzzle(puzzle));
        if !stated.mate_in.is_empty() {
            let after = stated.puzzle.as_ref().map_or(played, Puzzle::setting_move);
            reader.read_mate(stated.mate_in, best_move, after);
        }
    }
    reader.claims
}

impl<'a> Puzzle<'a> {
    /// Lichess gives this theme to every longer mate too.
    const LONGEST_THEME: u32 = 5;

    /// The N of a word `mateInN` in the text.
    pub fn theme(text: &str) -> Option<u32> {
        text.split(|c: char| !c.is_ascii_alphanumeric()).find_map(|word| {
            let (name, length) = word.split_at_checked("mateIn".len())?;
            name.eq_ignore_ascii_case("mateIn").then(|| length.parse::<u8>().ok())?.map(u32::from)
        })
    }

    /// The solver moves last. So a line of even length starts with the opponent, as on Lichess.
    pub fn setting_move(&self) -> &'a str {
        let is_even = moves::words(self.line).count().is_multiple_of(2);
        moves::words(self.line).next().filter(|_| is_even).unwrap_or_default()
    }
}

struct Reader<'a> {
    board: &'a str,
    options: Options,
    claims: Vec<Claim>,
}

impl Reader<'_> {
    fn add(&mut self, text: &str, test: Test, after: &str) {
        self.claims.push(Claim { text: text.into(), test, after: after.into() });
    }

    fn position(&self, after: &str) -> Option<Position> {
        let text = if after.is_empty() {
            self.board.into()
        } else {
            format!("{} moves {after}", self.board)
        };
        Game::read(text, &self.options).and_then(|game| game.position()).ok()
    }

    fn read_epd(&mut self, best_move: &str) {
        let (mut mates, mut keys, mut depths) = (Vec::new(), best_move.to_owned(), Vec::new());
        for (opcode, operands) in epd_operations(self.board) {
            let first = operands.split_whitespace().next().unwrap_or_default().trim_matches('"');
            match opcode {
                "bm" => {
                    for word in operands.split_whitespace().map(|word| word.trim_matches('"')) {
                        if word.starts_with('#') {
                            mates.push(word)
                        } else {
                            keys.extend([" ", word])
                        }
                    }
                }
                "dm" => mates.push(first),
                "ce" if first.contains(['M', '#']) => mates.push(first),
                _ => depths.extend(
                    opcode
                        .strip_prefix('D')
                        .and_then(|depth| Some((depth.parse::<u32>().ok()?, first))),
                ),
            }
        }
        depths.sort_unstable();
        for (depth, nodes) in depths {
            let test = nodes.parse().map_or(Test::Impossible, |nodes| Test::Perft { depth, nodes });
            self.add(&format!("D{depth} {nodes}"), test, "");
        }
        mates.into_iter().for_each(|length| self.read_mate(length, &keys, ""));
    }

    /// `length` is such as `2`, `#-2`, `+M2` or `2.0`.
    fn read_mate(&mut self, length: &str, best_moves: &str, after: &str) {
        let digits = length.replace(['#', 'M'], "");
        let signed = digits.strip_suffix(".0").unwrap_or(&digits).parse::<i32>().ok();
        let Some(signed) = signed.filter(|&moves| moves != 0) else {
            return self.add(length, Test::Impossible, after);
        };
        let (text, moves, defending) = (format!("#{signed}"), signed.unsigned_abs(), signed < 0);
        let (mut keys, mut others) = (Vec::new(), Vec::new());
        for word in moves::words(best_moves) {
            let read = self
                .position(after)
                .map(|position| position.parse_move(word).map(|mv| position.san(mv)));
            match read {
                None => others.push((Test::Impossible, after.into())),
                Some(Err(error)) => others.push((Test::Refuted(error.to_string()), after.into())),
                // The best defence puts the mate off as long as any.
                Some(Ok(san)) if defending => {
                    let test = Test::Mate { moves, defending: false, keys: Vec::new() };
                    others.push((test, format!("{after} {san}").trim().to_owned()));
                }
                Some(Ok(san)) => keys.push(san),
            }
        }
        self.add(&text, Test::Mate { moves, defending, keys }, after);
        others.into_iter().for_each(|(test, after)| self.add(&text, test, &after));
    }

    fn read_puzzle(&mut self, puzzle: &Puzzle) {
        let line: Vec<_> = moves::words(puzzle.line).collect();
        let solver_moves = (line.len() as u32).div_ceil(2);
        let is_longer = puzzle.length == Puzzle::LONGEST_THEME && solver_moves > puzzle.length;
        let length = if is_longer { solver_moves } else { puzzle.length };
        let text = format!("#{length}");
        let Some(position) = self.position("").filter(|_| !line.is_empty()) else {
            return self.add(&text, Test::Impossible, "");
        };
        let (sans, mut fault) = walk(position, &line);
        if solver_moves != length {
            fault.get_or_insert(format!(
                "the line gives the solver {}",
                counted(solver_moves.into(), "move")
            ));
        }
        let first = usize::from(line.len().is_multiple_of(2));
        // The walk has shown whether the last move mates, and a faulty line needs no more searches.
        let steps = if fault.is_some() { 1 } else { length.saturating_sub(1).max(1) };
        for (step, ply) in (0..steps).zip((first..=sans.len()).step_by(2)) {
            let keys = sans.get(ply).cloned().into_iter().collect();
            let test = Test::Mate { moves: (length - step).max(1), defending: false, keys };
            self.add(&text, test, &line[..ply].join(" "));
        }
        fault.into_iter().for_each(|why| self.add(&text, Test::Refuted(why), ""));
    }
}

/// The line in SAN as far as it is legal, and why it is no line to a mate.
fn walk(mut position: Position, line: &[&str]) -> (Vec<String>, Option<String>) {
    let mut sans = Vec::new();
    for (ply, word) in (1..).zip(line) {
        match position.parse_move(word) {
            Ok(mv) => {
                sans.push(position.san(mv));
                position.play_unchecked(mv);
            }
            Err(error) => return (sans, Some(format!("ply {ply}: {error}"))),
        }
    }
    let last = Quoted(line.last().unwrap_or(&""));
    (
        sans,
        (position.verdict() != Verdict::Checkmate)
            .then(|| format!("the last move, {last}, does not mate")),
    )
}
