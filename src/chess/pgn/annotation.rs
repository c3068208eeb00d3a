//! What the comments of a game say about its positions and its moves.

use arrayvec::ArrayVec;

use super::clock::{Clock, TimeControl};
use crate::simd::first_place;

/// Stands between the entries of [`Comments`].
pub(crate) const END: char = '\0';

/// [`Comments`] start with one of these letters, which gives the unit of an evaluation that is a whole number.
pub(super) const IN_PAWNS: &str = "p";
const IN_CENTIPAWNS: &str = "c";

/// A game's comments in one string, which is empty if it has none. After the letter for its unit, its entries
/// are the time control, the comment before the first move, and the comment after each move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Comments<'a>(pub &'a str);

/// Where the comments of one position are in [`Comments`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    ply: u32,
    /// The start of the comment that follows the move to this position.
    start: u32,
    /// The game's next move can be played, so its comment counts.
    is_played: bool,
}

impl Place {
    pub fn with_move(self, is_played: bool) -> Self {
        Self { is_played, ..self }
    }
}

/// The comments around one position.
#[derive(Clone, Copy)]
pub(crate) struct Annotated<'a> {
    pub comments: Comments<'a>,
    pub place: Place,
}

/// Sets the unit of a whole game's [`Comments`], which then holds for any part of the game.
pub(super) fn settle_unit(comments: &mut String) {
    if Comments(comments).has_whole_evals() {
        comments.replace_range(..IN_PAWNS.len(), IN_CENTIPAWNS);
    }
}

/// Gives a time control to [`Comments`] that have none.
pub(crate) fn fill_missing_time_control(
    comments: &mut String,
    time_control: impl FnOnce() -> String,
) {
    if !comments.is_empty() && Comments(comments).time_control().0.is_empty() {
        comments.insert_str(IN_PAWNS.len(), &time_control());
    }
}

impl<'a> Comments<'a> {
    /// For each position of the game, from its start.
    pub fn places(self) -> impl Iterator<Item = Place> {
        let starts = memchr::memchr_iter(END as u8, self.0.as_bytes()).map(|end| end as u32 + 1);
        (0..).zip(starts).map(|(ply, start)| Place { ply, start, is_played: true })
    }

    /// Those of the game's last position.
    pub fn at_end(self) -> Option<Annotated<'a>> {
        Some(Annotated { comments: self, place: self.places().last()? })
    }

    /// Those of a game that stops after this many plies.
    pub fn cut(self, plies: usize) -> Self {
        self.places().nth(plies + 1).map_or(self, |next| Self(&self.0[..next.start as usize - 1]))
    }

    /// The one before the first move, and then the one after each move.
    pub fn each(self) -> impl Iterator<Item = &'a str> {
        std::iter::successors(split_at(self.0, END as u8).1, |rest| split_at(rest, END as u8).1)
            .map(first_entry)
    }

    /// The mover's clock after each move.
    pub fn clocks(self) -> impl Iterator<Item = Option<f64>> {
        self.each().skip(1).map(move |comment| self.clock_in(comment))
    }

    /// Whether the game's first eight evaluations are whole numbers, and not all equal. Evaluations in
    /// pawns hardly ever are.
    fn has_whole_evals(self) -> bool {
        // Most games have no evaluation, and this finds that out without splitting their comments.
        if !self.0.contains("%eval") {
            return false;
        }
        let evals = self.each().filter_map(|comment| Comment(comment).eval());
        let numbers = evals.filter(|eval| !eval.starts_with('#')).take(8);
        let whole: Option<ArrayVec<_, 8>> =
            numbers.map(|eval| (!eval.contains('.')).then_some(eval)).collect();
        whole.is_some_and(|whole| whole.iter().any(|eval| *eval != whole[0]))
    }

    fn time_control(self) -> TimeControl<'a> {
        TimeControl(first_entry(self.0.get(IN_PAWNS.len()..).unwrap_or_default()))
    }

    fn clock_in(self, comment: &'a str) -> Option<f64> {
        let clock = |text| Clock::read(command(text, "%clk")?);
        Some(clock(comment)?.seconds(self.time_control(), || clock(self.0)))
    }
}

impl<'a> Annotated<'a> {
    /// The comment that follows the move to this position.
    pub fn here(self) -> Comment<'a> {
        Comment(first_entry(&self.comments.0[self.place.start as usize..]))
    }

    /// The comment that follows the played move.
    pub fn played(self) -> Comment<'a> {
        let later = split_at(&self.comments.0[self.place.start as usize..], END as u8).1;
        Comment(later.filter(|_| self.place.is_played).map_or("", first_entry))
    }

    /// The mover's clock after the played move.
    pub fn clock(self) -> Option<f64> {
        self.comments.clock_in(self.played().0)
    }

    /// `None` for a side's first move, at which some sites start its clock and others do not.
    pub fn time_spent(self) -> Option<f64> {
        let (Self { comments, place }, ply) = (self, self.place.ply as usize);
        let (after, control) = (self.clock().filter(|_| ply >= 2)?, comments.time_control());
        let before = comments.0[..place.start as usize - 1].rsplit([END]).next()?;
        let increment = control.increment(ply / 2 + 1)?;
        // In Lichess's arenas, a player who goes berserk gives up half the clock and the increment.
        let is_berserk = || {
            let first = comments.clocks().nth(ply % 2).flatten();
            first.is_some_and(|first| control.start() == Some(2.0 * first))
        };
        let gained = if increment > 0.0 && !is_berserk() { increment } else { 0.0 };
        let microseconds = (1e6 * (comments.clock_in(before)? + gained - after)).round();
        // A clock that rose has been given time, and nothing says how much.
        (microseconds >= 0.0).then_some(microseconds.abs() / 1e6)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Comment<'a>(pub &'a str);

impl<'a> Comment<'a> {
    /// As it is written, without the depth that may follow a comma.
    pub fn eval(self) -> Option<&'a str> {
        self.eval_and_depth().map(|(eval, _)| eval)
    }

    fn eval_and_depth(self) -> Option<(&'a str, Option<&'a str>)> {
        let (eval, depth) = split_at(command(self.0, "%eval")?, b',');
        Some((eval.trim_end(), depth)).filter(|(eval, _)| !eval.is_empty())
    }

    /// The evaluation in centipawns, whichever unit it is written in. Most programs write pawns, some with
    /// no decimal point in a whole number. ChessBase writes centipawns and a depth.
    pub fn centipawns(self, game: Comments) -> Option<i64> {
        /// ChessBase writes a mate as a number of at least this size.
        const LEAST_MATE_CODE: u64 = 30_000;
        let (eval, depth) = self.eval_and_depth()?;
        if let Ok(whole) = eval.parse::<i64>()
            && (depth.is_some() || game.0.starts_with(IN_CENTIPAWNS))
        {
            return Some(whole).filter(|whole| whole.unsigned_abs() < LEAST_MATE_CODE);
        }
        let pawns = eval.parse::<f64>().ok().filter(|pawns| pawns.abs() < 1e12)?;
        Some((100.0 * pawns).round() as i64)
    }

    pub fn moves_to_mate(self) -> Option<i64> {
        self.eval()?.strip_prefix('#')?.parse().ok()
    }
}

/// The text before an ASCII sign, and the text after it. The texts are too short for a general search.
#[inline]
fn split_at(text: &str, sign: u8) -> (&str, Option<&str>) {
    first_place(text.as_bytes(), sign)
        .map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

#[inline]
fn first_entry(entries: &str) -> &str {
    split_at(entries, END as u8).0
}

/// The argument of a command such as `[%eval 0.17,20]`.
#[inline]
fn command<'a>(mut comment: &'a str, name: &str) -> Option<&'a str> {
    loop {
        comment = split_at(comment, b'[').1?;
        if let Some(rest) =
            comment.strip_prefix(name).filter(|rest| rest.starts_with(char::is_whitespace))
        {
            return Some(split_at(rest, b']').0.trim());
        }
    }
}
