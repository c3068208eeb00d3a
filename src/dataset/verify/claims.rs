//! The answers that a row states, as claims that can each be put to one test.

use std::collections::{BTreeMap, BTreeSet};

use crate::ErrorKind;
use crate::base::error::Quoted;
use crate::chess::mate::MAX_MOVES;
use crate::chess::notation::{epd_operations, moves, with_moves};
use crate::chess::{Game, Options, Position, Verdict};
use crate::text::human::counted;

/// What a row's columns state, beside any EPD operations in its board.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stated<'a> {
    pub puzzle: Option<Puzzle<'a>>,
    pub mate_in: &'a str,
    pub best_move: &'a str,
    /// The moves of that mate.
    pub line: &'a str,
}

/// A row with a theme such as `mateIn2`, and the line that solves it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Puzzle<'a> {
    pub length: u32,
    pub line: &'a str,
    /// It starts where the row's game ends, and not at the row's board.
    pub follows_game: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    /// Such as `D3 8902` or `#2`.
    pub text: String,
    pub test: Test,
    /// The position to test, as a FEN with any moves.
    pub board: Vec<u8>,
    /// Those moves.
    pub after: String,
    /// That is the position that the row's other columns describe.
    pub is_own: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Test {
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
    /// It holds with no search.
    Proven,
    /// It fails with no search, for this reason.
    Refuted(String),
    /// It cannot be read, or does not say enough.
    Impossible,
}

/// The claims of a row. `played` is what is played from its board before the row is judged.
pub(crate) fn of_row(board: &str, played: &str, stated: Stated, options: Options) -> Vec<Claim> {
    let (epd, mut claims) = (Epd::read(board), Vec::new());
    let for_mates = options.for_problems();
    let at_board = |options| Start::read(board, "", played, options);
    let at_row = || Start::read(board, played, "", for_mates);

    if !epd.counts.is_empty() {
        let start = at_board(options);
        for (depth, counts) in &epd.counts {
            // Of two different counts, one is false already.
            for nodes in counts.iter().take(2) {
                let test = nodes
                    .parse()
                    .map_or(Test::Impossible, |nodes| Test::Perft { depth: *depth, nodes });
                claims.push(start.claim(&format!("D{depth} {nodes}"), test, &[]));
            }
        }
    }
    if !epd.mates.is_empty() {
        let (start, keys) = (at_board(for_mates), format!("{} {}", stated.best_move, epd.keys));
        let line = epd.line.unwrap_or(if played.is_empty() { stated.line } else { "" });
        // Where the lengths differ, one is false whatever the moves are.
        let mut moves = Some((keys.as_str(), line));
        for (length, text) in &epd.mates {
            let (keys, line) = moves.take_if(|_| length.is_some()).unwrap_or_default();
            claims.extend(start.mate(text, *length, keys, line));
        }
    }
    if let Some(puzzle) = &stated.puzzle {
        claims.extend(
            if puzzle.follows_game { at_row() } else { at_board(for_mates) }.puzzle(puzzle),
        );
    }
    if !stated.mate_in.is_empty() {
        let start = match stated
            .puzzle
            .filter(|puzzle| !puzzle.follows_game)
            .map(|puzzle| puzzle.setting_move())
        {
            Some(setting) if setting != played => {
                Start { own_after: None, ..Start::read(board, setting, "", for_mates) }
            }
            _ => at_row(),
        };
        let length = mate_length(stated.mate_in).filter(|&length| length != 0);
        claims.extend(start.mate(stated.mate_in, length, stated.best_move, stated.line));
    }
    claims
}

/// From a text such as `2`, `#-2`, `+M2` or `2.0`. It is negative where the side to move is mated.
pub(crate) fn mate_length(text: &str) -> Option<i32> {
    let digits = text.replace(['#', 'M'], "");
    digits.strip_suffix(".0").unwrap_or(&digits).parse().ok()
}

/// The EPD standard's score of a mate is this, less its plies.
const MATE_SCORE: u32 = 32_767;
const LONGEST_SCORED_MATE: u32 = 766;

/// What the operations of an EPD line state. A claim that is repeated counts once.
#[derive(Default)]
struct Epd<'a> {
    /// By their depth.
    counts: BTreeMap<u32, BTreeSet<&'a str>>,
    /// Each length with its text. 0 is a mate on the board, and `None` cannot be read.
    mates: BTreeMap<Option<i32>, &'a str>,
    keys: String,
    line: Option<&'a str>,
}

impl<'a> Epd<'a> {
    fn read(text: &'a str) -> Self {
        let mut epd = Self::default();
        for (opcode, operands) in epd_operations(text) {
            let mut words = operands.split_whitespace().map(|word| word.trim_matches('"'));
            let first = words.clone().next().unwrap_or_default();
            match opcode {
                "bm" => words.by_ref().for_each(|word| {
                    if word.starts_with('#') {
                        epd.add_mate(word)
                    } else {
                        epd.keys.extend([" ", word])
                    }
                }),
                "dm" => epd.add_mate(first),
                "ce" if first.contains(['M', '#']) => epd.add_mate(first),
                "ce" => epd.add_score(first),
                "pv" | "pv:" | "PV" | "PV:" => epd.line = Some(operands.trim_matches('"')),
                _ => {
                    if let Some(depth) =
                        opcode.strip_prefix('D').and_then(|depth| depth.parse().ok())
                    {
                        epd.counts.entry(depth).or_default().insert(first);
                    }
                }
            }
        }
        epd
    }

    fn add_mate(&mut self, text: &'a str) {
        self.mates.insert(mate_length(text).filter(|&length| length != 0), text);
    }

    /// The side that mates makes the last ply, so its plies are odd, and those of the other side even.
    fn add_score(&mut self, text: &'a str) {
        let Ok(score) = text.parse::<i32>() else { return };
        if let Some(plies @ ..=LONGEST_SCORED_MATE) = MATE_SCORE.checked_sub(score.unsigned_abs()) {
            let moves = score.signum() * plies.div_ceil(2) as i32;
            self.mates.insert((plies % 2 == u32::from(score > 0)).then_some(moves), text);
        }
    }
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

/// The position that some claims start from.
struct Start<'a> {
    /// Only this travels with each test, and not the row's text, which may be long. It is empty if the
    /// board cannot be read.
    fen: String,
    position: Option<Position>,
    /// The moves from here to the position that the row describes.
    own_after: Option<&'a str>,
}

impl<'a> Start<'a> {
    fn read(board: &str, moves: &str, own_after: &'a str, options: Options) -> Self {
        let game = Game::read(with_moves(board.as_bytes(), moves), &options).ok();
        let position = game.as_ref().and_then(|game| game.position().ok());
        Self {
            fen: game.map_or(String::new(), |game| game.fen()),
            position,
            own_after: Some(own_after),
        }
    }

    fn claim(&self, text: &str, test: Test, after: &[&str]) -> Claim {
        let (after, test) =
            (after.join(" "), if self.fen.is_empty() { Test::Impossible } else { test });
        let is_own = self.own_after == Some(&after);
        let board = with_moves(self.fen.as_bytes(), &after).into();
        Claim { text: text.into(), test, board, after, is_own }
    }

    /// A mate of this length, which each of the `keys` starts and the `line` plays.
    fn mate(&self, text: &str, length: Option<i32>, keys: &str, line: &str) -> Vec<Claim> {
        let (Some(signed), Some(position)) = (length, self.position) else {
            return vec![self.claim(text, Test::Impossible, &[])];
        };
        let (text, moves, defending) = (&format!("#{signed}"), signed.unsigned_abs(), signed < 0);
        if moves == 0 {
            let is_mate = position.verdict() == Verdict::Checkmate;
            let test =
                if is_mate { Test::Proven } else { Test::Refuted("it is not checkmate".into()) };
            return vec![self.claim(text, test, &[])];
        }
        let (keys, fault) = read_keys(&position, keys);
        let mut claims = if defending {
            // The best defence puts the mate off as long as any.
            let after = |key: &String| self.claim(text, mate_in(moves, None), &[key]);
            let of_position =
                self.claim(text, Test::Mate { moves, defending, keys: Vec::new() }, &[]);
            std::iter::once(of_position).chain(keys.iter().map(after)).collect()
        } else {
            vec![self.claim(text, Test::Mate { moves, defending, keys }, &[])]
        };
        claims.extend(fault.map(|test| self.claim(text, test, &[])));
        let line: Vec<_> = moves::words(line).collect();
        if !line.iter().all(|word| moves::is_move(word)) {
            claims.push(self.claim(text, Test::Impossible, &[]));
        } else if !line.is_empty() {
            // A line may stop before the mate.
            let is_whole = line.len() + usize::from(!defending) >= 2 * moves as usize;
            claims.extend(self.line(text, moves, &line, usize::from(defending), is_whole));
        }
        claims
    }

    fn puzzle(&self, puzzle: &Puzzle) -> Vec<Claim> {
        let line: Vec<_> = moves::words(puzzle.line).collect();
        let solver_moves = (line.len() as u32).div_ceil(2);
        let is_longer = puzzle.length == Puzzle::LONGEST_THEME && solver_moves > puzzle.length;
        let length = if is_longer { solver_moves } else { puzzle.length };
        self.line(
            &format!("#{length}"),
            length,
            &line,
            usize::from(line.len().is_multiple_of(2)),
            true,
        )
    }

    /// Each move of the side that mates, from the ply `first` on, starts a mate that is one shorter.
    fn line(
        &self,
        text: &str,
        length: u32,
        line: &[&str],
        first: usize,
        is_whole: bool,
    ) -> Vec<Claim> {
        let Some(position) = self.position.filter(|_| !line.is_empty() && length <= MAX_MOVES)
        else {
            return vec![self.claim(text, Test::Impossible, &[])];
        };
        let (sans, end) = walk(position, line);
        let attacks = (line.len() - first).div_ceil(2) as u32;
        let fault = match end {
            Err(why) => Some(why),
            Ok(Verdict::Checkmate) if attacks == length && (line.len() - first) % 2 == 1 => None,
            Ok(Verdict::Checkmate) => {
                Some(format!("the line gives the solver {}", counted(attacks.into(), "move")))
            }
            Ok(_) if is_whole => {
                Some(format!("the last move, {}, does not mate", Quoted(line[line.len() - 1])))
            }
            Ok(_) => None,
        };
        // The walk has shown whether the last move mates, and a faulty line needs no more searches.
        let steps = if fault.is_some() {
            1
        } else {
            length.saturating_sub(1).max(1) + u32::from(!is_whole)
        };
        let steps = (0..steps.min(length.max(1))).zip((first..=sans.len()).step_by(2));
        let step = |(step, ply): (u32, usize)| {
            self.claim(text, mate_in((length - step).max(1), sans.get(ply)), &line[..ply])
        };
        steps.map(step).chain(fault.map(|why| self.claim(text, Test::Refuted(why), &[]))).collect()
    }
}

fn mate_in(moves: u32, key: Option<&String>) -> Test {
    Test::Mate { moves, defending: false, keys: key.into_iter().cloned().collect() }
}

/// The keys in SAN, and what is wrong with any. One word that is no move puts them all in doubt.
fn read_keys(position: &Position, text: &str) -> (Vec<String>, Option<Test>) {
    let (mut keys, mut fault) = (Vec::new(), None);
    for word in moves::words(text) {
        match position.parse_move(word).map(|mv| position.san(mv)) {
            Ok(san) if keys.contains(&san) => {}
            Ok(san) => keys.push(san),
            Err(error) if error.kind() == ErrorKind::IllegalMove => {
                fault.get_or_insert(Test::Refuted(error.to_string()));
            }
            Err(_) => return (Vec::new(), Some(Test::Impossible)),
        }
    }
    (keys, fault)
}

/// The line in SAN as far as it is legal, and the verdict at its end or else its fault.
fn walk(mut position: Position, line: &[&str]) -> (Vec<String>, Result<Verdict, String>) {
    let mut sans = Vec::new();
    for (ply, word) in (1..).zip(line) {
        match position.parse_move(word) {
            Ok(mv) => {
                sans.push(position.san(mv));
                position.play_unchecked(mv);
            }
            Err(error) => return (sans, Err(format!("ply {ply}: {error}"))),
        }
    }
    (sans, Ok(position.verdict()))
}
