//! Verdicts from text: the kernel for ordinary FENs, and the careful reader for the rest.

use std::sync::{Arc, LazyLock};

use arrayvec::ArrayVec;

use super::batch::Columns;
use super::column::Needs;
use super::facts::{Facts, RowContext};
use super::findings::Findings;
use super::outcomes::sides_for;
use super::run::Run;
use crate::Error;
use crate::base::search::{Search, without_pausing};
use crate::chess::endgame::Endgame;
use crate::chess::game::Variant;
use crate::chess::game::history::GameState;
use crate::chess::game::reader::GameReader;
use crate::chess::helpmate::{HelpmateSearch, Proof};
use crate::chess::kernel::{Reports, Verdicts, ordinary_clocks};
use crate::chess::notation::result::GameResult;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{
    Audit, Column, Flags, Game, Options, Position, Report, Size, StatedResult, Tablebase,
};

const BLOCK: usize = 64;

/// Judges one board, in any notation. For many boards, [`evaluate_all`] is faster.
pub fn evaluate(board: impl AsRef<[u8]>, options: &Options) -> Result<Report, Error> {
    let mut verdicts = Verdicts::<8>::new();
    if options.size == Size::STANDARD {
        verdicts.judge(&[board.as_ref()], &mut [], options.kernel);
    }
    verdicts.report(0).map_or_else(|| Game::read(board, options).map(|game| game.report()), Ok)
}

/// Judges each board, in order, several at a time on the calling thread.
pub fn evaluate_all<T: AsRef<[u8]>>(
    boards: &[T],
    options: &Options,
) -> impl ExactSizeIterator<Item = Result<Report, Error>> {
    let (mut verdicts, mut reader) = (Verdicts::<BLOCK>::new(), GameReader::default());
    (0..boards.len()).map(move |index| {
        if index % BLOCK == 0 && options.size == Size::STANDARD {
            let block: ArrayVec<_, BLOCK> =
                boards[index..].iter().take(BLOCK).map(T::as_ref).collect();
            verdicts.judge(&block, &mut [], options.kernel);
        }
        verdicts
            .report(index % BLOCK)
            .map_or_else(|| carefully(&mut reader, boards, index, options), Ok)
    })
}

/// Judges each board, and fills these columns with a row for each, on the calling thread. `Input` stays
/// empty, and so do the columns that need a played move, a mate search or perft.
///
/// `CanMate` and the other columns about helpmates are searches, which in a rare position take seconds. `Wdl`,
/// `Dtm` and `BestMoves` build endgame tables of up to four pieces, which stay for as long as the process.
///
/// ```
/// use queenside::chess::{self, Column, Options, Value};
///
/// let wanted = [Column::Epd, Column::Moves].into_iter().collect();
/// let boards = ["7k/8/8/8/8/8/8/K5R1 b", "junk"];
/// let (reports, columns) = chess::evaluate_columns(&boards, &Options::default(), wanted);
/// let Some(Value::Words(moves)) = columns.get(Column::Moves, 0) else { panic!() };
/// assert!(moves.iter().eq(["h8h7"]));
/// assert!(reports[1].is_err() && columns.get(Column::Epd, 1).is_none());
/// ```
pub fn evaluate_columns<T: AsRef<[u8]>>(
    boards: &[T],
    options: &Options,
    wanted: Flags<Column>,
) -> (Vec<Result<Report, Error>>, Columns) {
    let boards: Vec<_> = boards.iter().map(AsRef::as_ref).collect();
    let mut run = Run::new(0, boards.len(), wanted);
    let reports = read_all(&boards, options).zip(&boards).map(|(board, text)| {
        let audit = || Audit::of(text, options);
        let (game, report) = board.inspect_err(|error| {
            let audit = wanted.contains(Column::PliesPlayed).then(audit).flatten();
            run.push_failed(error, audit.map(|audit| audit.plies_played), false);
        })?;
        let result =
            wanted.contains(Column::ResultAgrees).then(|| GameResult::at_end_of(text)).flatten();
        let result = result.map(|result| StatedResult::new(result, &game, audit));
        let count_marks = || Audit::false_marks_of(&game, audit);
        let false_marks = wanted.contains(Column::FalseMarks).then(count_marks).flatten();
        let context = &RowContext { result, false_marks, ..RowContext::default() };
        let (helpmates, endgame) = (helpmates(&game, wanted, result), endgame(&game, wanted));
        let findings = &Findings { helpmates, endgame, ..Findings::default() };
        run.columns.push(&Facts { game: &game, context, findings, text, line: None, options });
        run.push(report);
        Ok(report)
    });
    let reports = reports.collect();
    (reports, Columns::of_arrays(run.len(), run.take_columns(wanted)))
}

impl Game {
    /// One row of these columns. Those that need a search, a played move or the game's text stay empty.
    ///
    /// ```
    /// use queenside::chess::{Column, Game, Options, Value};
    ///
    /// let game = Game::read("7k/8/8/8/8/8/8/K5R1 b", &Options::default())?;
    /// let row = game.columns([Column::Material].into_iter().collect());
    /// assert_eq!(row.get(Column::Material, 0), Some(Value::Text("KRvK")));
    /// # Ok::<(), queenside::Error>(())
    /// ```
    pub fn columns(&self, wanted: Flags<Column>) -> Columns {
        let (mut run, options) = (Run::new(0, 1, wanted), &Options::default());
        let (context, findings) = (&RowContext::default(), Findings::NONE);
        run.columns.push(&Facts { game: self, context, findings, text: b"", line: None, options });
        run.push(self.report());
        Columns::of_arrays(1, run.take_columns(wanted))
    }
}

fn endgame(game: &Game, wanted: Flags<Column>) -> Option<Endgame> {
    static TABLES: LazyLock<Tablebase> = LazyLock::new(Tablebase::default);
    let mut inquiry =
        TABLES.inquiry(game.standard_position()?).filter(|_| wanted.any_needs(Needs::Endgame))?;
    if wanted.contains(Column::BestMoves) {
        inquiry.ask_best_moves();
    }
    without_pausing(TABLES.answer(inquiry)).ok()
}

fn helpmates(
    game: &Game,
    wanted: Flags<Column>,
    result: Option<StatedResult>,
) -> Option<[Proof; 2]> {
    let sides = Some(sides_for(|column| wanted.contains(column), game, result))
        .filter(|sides| sides.contains(&true))?;
    let search = game.helpmate_search(sides, HelpmateSearch::MEMORY).ok()?;
    without_pausing(Arc::clone(&search).fiber().into_future());
    Some(search.proofs())
}

/// Like [`evaluate_all`], by runs of ordinary boards. A run may end in a board that is not.
pub(crate) fn for_each_run(
    boards: &[&[u8]],
    options: &Options,
    mut visit: impl FnMut(Reports, Option<Result<Report, Error>>),
) {
    let (mut verdicts, mut reader) = (Verdicts::<BLOCK>::new(), GameReader::default());
    for (first, block) in (0..).step_by(BLOCK).zip(boards.chunks(BLOCK)) {
        if options.size == Size::STANDARD {
            verdicts.judge(block, &mut [], options.kernel);
        }
        let mut start = 0;
        while start < block.len() {
            let reports = verdicts.reports(start..block.len());
            let end = start + reports.iter().len();
            visit(
                reports,
                (end < block.len()).then(|| carefully(&mut reader, boards, first + end, options)),
            );
            start = end + 1;
        }
    }
}

/// The same with the runs' positions. A run is empty where the next board is not ordinary. `visit` returns
/// how many boards it has dealt with, which is at least one, or else `None` to stop.
pub(crate) fn for_each_run_of_positions(
    boards: &[&[u8]],
    options: &Options,
    mut visit: impl FnMut(Reports, &[Position]) -> Option<usize>,
) -> Option<()> {
    let (mut verdicts, mut positions) = (Verdicts::<BLOCK>::new(), [Position::EMPTY; BLOCK]);
    for block in boards.chunks(BLOCK) {
        if options.size == Size::STANDARD {
            verdicts.judge(block, &mut positions, options.kernel);
        }
        let mut start = 0;
        while start < block.len() {
            let reports = verdicts.reports(start..block.len());
            start += visit(reports, &positions[start..][..reports.iter().len()])?;
        }
    }
    Some(())
}

/// Each board, with its position and its report if the kernel answers it.
#[inline]
fn ordinary<'a>(
    boards: &'a [&'a [u8]],
    options: &Options,
) -> impl Iterator<Item = (&'a [u8], Option<(Position, Report)>)> {
    let (mut verdicts, mut positions) = (Verdicts::<BLOCK>::new(), [Position::EMPTY; BLOCK]);
    (0..boards.len()).map(
        #[inline(always)]
        move |index| {
            if index % BLOCK == 0 && options.size == Size::STANDARD {
                let block = &boards[index..boards.len().min(index + BLOCK)];
                verdicts.judge(block, &mut positions, options.kernel);
            }
            (
                boards[index],
                verdicts.report(index % BLOCK).map(|report| (positions[index % BLOCK], report)),
            )
        },
    )
}

/// Like [`evaluate_all`], for a caller that has more to ask of each game.
#[inline]
pub(crate) fn read_all(
    boards: &[&[u8]],
    options: &Options,
) -> impl Iterator<Item = Result<(Game, Report), Error>> {
    let mut reader = GameReader::default();
    ordinary(boards, options).enumerate().map(
        #[inline(always)]
        move |(index, (board, ordinary))| {
            let Some((position, report)) = ordinary else {
                return read_carefully(&mut reader, boards, index, options);
            };
            let state = GameState::ordinary(position, ordinary_clocks(board));
            Ok((Game(Variant::Standard(state, CastlingStyle::of(options.chess960))), report))
        },
    )
}

/// Each board's report and its FEN, which is mostly the board's own text.
pub(crate) fn for_each_fen(
    boards: &[&[u8]],
    options: &Options,
    mut visit: impl FnMut(Result<(Report, &[u8]), Error>),
) {
    let (mut fen, mut reader) = (Vec::new(), GameReader::default());
    for (index, (board, ordinary)) in ordinary(boards, options).enumerate() {
        fen.clear();
        visit(match ordinary {
            Some((position, report)) if !options.chess960 && is_canonical(board, &position) => {
                Ok((report, board))
            }
            Some((position, report)) => {
                write::epd(
                    &position,
                    CastlingStyle::of(options.chess960),
                    options.kernel,
                    &mut fen,
                );
                write::clocks(ordinary_clocks(board), &mut fen);
                Ok((report, &fen))
            }
            None => reader.read(boards, index, options).map(|game| {
                game.write_fen(options.kernel, &mut fen);
                (game.report(), &fen[..])
            }),
        });
    }
}

/// Whether a FEN that the kernel has read is the one that we would write. It is not if it has a gap in
/// two digits, an idle en passant square, no clocks, or a number that starts with a needless zero.
#[inline(always)]
fn is_canonical(fen: &[u8], position: &Position) -> bool {
    let empty = !position.occupied();
    let pieces_end = 7 + (position.occupied() | empty & !empty.east()).len() as usize;
    let rights_end = pieces_end + 3 + position.castling.len().max(1) as usize;
    let clocks = fen.get(rights_end + 2 + usize::from(position.en_passant.is_some())..);
    let Some(clocks @ &[space, first, second, ..]) = clocks else { return false };
    let has_two_digits = second != b' ';
    (fen[pieces_end] == b' ')
        & (space == b' ')
        & !(has_two_digits & (first == b'0'))
        & clocks.get(3 + usize::from(has_two_digits)).is_some_and(|&digit| digit != b'0')
}

#[inline(never)]
fn carefully<T: AsRef<[u8]>>(
    reader: &mut GameReader,
    boards: &[T],
    index: usize,
    options: &Options,
) -> Result<Report, Error> {
    reader.read(boards, index, options).map(|game| game.report())
}

#[inline(never)]
fn read_carefully(
    reader: &mut GameReader,
    boards: &[&[u8]],
    index: usize,
    options: &Options,
) -> Result<(Game, Report), Error> {
    let game = reader.read(boards, index, options)?;
    let report = game.report();
    Ok((game, report))
}
