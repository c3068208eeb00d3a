//! The one table of columns. Conditions, writers, `--help`, OpenAPI, the reference page and Python all
//! read it.
//!
//! A column's type follows from the function that fills it. Its number on the wire is that of the
//! value with the same name in the proto file.

use super::array::{ColumnType, Values};
use super::facts::Facts;
use super::layers::{Entries, Strings};
use super::patterns;
use super::run::RowBasics;
use super::value::{Scratch, Value, Words};
use crate::ErrorKind;
use crate::chess::pgn::annotation::Annotated;
use crate::chess::types::flags::{flag, sealed};
use crate::chess::{
    CastlingSide, Color, Draw, Fault, Flag, Flags, MoveStatus, Oddity, Outcome, Role, Verdict, Wdl,
};

macro_rules! columns {
    ($($(#[doc = $meaning:literal])+ $column:ident = $name:literal, $needs:ident, $domain:ident $(($words:expr))?, $bytes:literal, $fill:ident $(($($how:expr),+))?;)*) => {
        flag! {
            /// An answer about a position, or about a move from it, that can be had for many rows at once.
            Column, "a column" { $($(#[doc = $meaning])+ $column = $name,)* }
        }

        static DECLARATIONS: &[Declaration] = &[$(Declaration {
            needs: Needs::$needs,
            domain: Domain::$domain $(($words))?,
            usual_bytes: $bytes,
            fill: Fill::$fill $(($($how),+))?,
            meaning: concat!($($meaning),+),
        }),*];
    };
}

// Each entry has the fields of a `Declaration`, in their order.
columns! {
    /// The number of the board or the input's row, from 1.
    Row = "row", Nothing, Any, 8,
        Derived(ColumnType::Number, |basics| Some(Value::Number(basics.row as i64)));
    /// The board as it was given.
    Input = "input", Nothing, Any, 72, Input;
    /// The position's place in its game, from 0.
    Ply = "ply", Plies, Any, 8,
        Derived(ColumnType::Number, |basics| Some(Value::Number(basics.ply?.into())));
    /// The state of the side to move.
    Verdict = "verdict", Nothing, Words(|| names(&Verdict::ALL, Verdict::name)), 8,
        Word(|verdict, _| verdict.name());
    /// The side that the verdict is about.
    SideToMove = "side_to_move", Nothing, Words(|| names(&Color::ALL, Color::name)), 8,
        Word(|_, side| side.name());
    /// The number of legal moves.
    LegalMoves = "legal_moves", Nothing, Any, 8,
        Derived(ColumnType::Number, |basics| Some(Value::Number(basics.report?.legal_moves.into())));
    /// The rules for a draw that already hold.
    Draws = "draws", Nothing, Words(|| names(Draw::ALL, Draw::name)), 8,
        Remark(ColumnType::Words, |basics| Words::of_draws(basics.report?.draws).map(Value::Words));
    /// The reasons why no game could reach the position.
    Oddities = "oddities", Nothing, Words(|| names(Oddity::ALL, Oddity::name)), 8,
        Remark(ColumnType::Words, |basics| Words::of_oddities(basics.report?.oddities).map(Value::Words));
    /// True if the board was read as the lone-king puzzle.
    LoneKing = "lone_king", Nothing, Any, 8,
        Remark(ColumnType::Flag, |basics| basics.report?.lone_king.then_some(Value::Flag(true)));
    /// Why the game is over here, with no claim. It is the first of these that holds.
    Outcome = "outcome", Nothing, Words(outcomes), 8,
        Derived(ColumnType::Text, |basics| Value::text(basics.report?.outcome()?.name()));
    /// The result of a game that is over.
    OutcomeResult = "outcome_result", Nothing, Words(results), 8,
        Derived(ColumnType::Text, |basics| Value::text(basics.report?.outcome_result()?));
    /// The position as FEN, after any moves.
    Fen = "fen", Nothing, Fen(6), 72, Text(|facts, out| facts.fen(out));
    /// The first four fields of the FEN, which are equal where positions repeat.
    Epd = "epd", Nothing, Fen(4), 72, Text(|facts, out| facts.epd(out));
    /// The squares of the pieces that give check.
    Checkers = "checkers", Nothing, Square, 8, Words(|facts, out| facts.game.checkers().write(out));
    /// The neighbouring squares that the king may step to.
    KingEscapes = "king_escapes", Nothing, Square, 16,
        Words(|facts, out| facts.game.king_escapes().write(out));
    /// The squares of the mover's pieces that are pinned to its king.
    Pinned = "pinned", Nothing, Square, 8, Words(|facts, out| facts.game.pinned().write(out));
    /// The legal moves in UCI, sorted.
    Moves = "moves", Nothing, Uci, 320, Words(|facts, out| facts.moves(out));
    /// The legal moves in SAN, in the order of their UCI names.
    MovesSan = "moves_san", Nothing, San, 320, Words(|facts, out| facts.moves_san(out));
    /// The legal moves as ascending numbers: from + 64 × to + 4096 × promotion.
    MoveIds = "move_ids", Nothing, Any, 96,
        Numbers(ColumnType::MoveIds, |facts, out| facts.move_ids(out));
    /// Each piece's square, with the squares that the piece attacks.
    Attacks = "attacks", Nothing, Square, 1024, Attacks(|facts, out| facts.attacks(out));
    /// White's pieces and then Black's, each in the order KQRBNP, such as KRPvKR.
    Material = "material", Nothing, Material, 32,
        Text(|facts, out| facts.game.census().write_material(out));
    /// The number of pieces on the board, including kings and pawns.
    PieceCount = "piece_count", Nothing, Any, 8, Number(|facts| Some(facts.game.census().pieces().into()));
    /// The position's key in a Polyglot opening book. As text it is 16 hex digits.
    Zobrist = "zobrist", Nothing, Any, 16, Other(ColumnType::Key, |facts| facts.zobrist().map(Value::Key));
    /// The number of moves that were played, up to the first bad one.
    PliesPlayed = "plies_played", Nothing, Any, 8, Number(|facts| Some(facts.game.plies_played()));
    /// The number of untrue marks x, + and # on the played move, or else in the whole game.
    FalseMarks = "false_marks", Nothing, Any, 8, Number(|facts| facts.context.false_marks);
    /// The named patterns of a checkmate, or else of the checkmate that ends the mating line.
    MatePatterns = "mate_patterns", MateIfAsked, Words(patterns::names), 8,
        Words(|facts, out| facts.mate_patterns(out));

    /// How the mate search ended.
    MateStatus = "mate_status", Mate, Words(|| vec!["found", "proven", "none", "unknown"]), 8,
        Text(|facts, out| out.extend(facts.findings.mate_status().unwrap_or_default().bytes()));
    /// The length of the shortest mate, in moves.
    MateIn = "mate_in", Mate, Any, 8, Number(|facts| facts.mate()?.mate_in);
    /// A mate in this many moves or fewer is proven.
    MateWithin = "mate_within", Mate, Any, 8, Number(|facts| facts.mate()?.mate_within);
    /// It is proven that there is no mate in this many moves or fewer.
    NoneWithin = "none_within", Mate, Any, 8, Number(|facts| Some(facts.mate()?.none_within));
    /// The first moves of the mate, in UCI.
    Keys = "keys", Mate, Uci, 8, Words(|facts, out| out.push_all(facts.keys().map(|key| &key.uci)));
    /// The first moves of the mate, in SAN.
    KeysSan = "keys_san", Mate, San, 8, Words(|facts, out| out.push_all(facts.keys().map(|key| &key.san)));
    /// The mating line against the longest defence, in UCI.
    Line = "line", Mate, Uci, 40, Words(|facts, out| out.push_all(facts.line().map(|mv| &mv.uci)));
    /// The mating line against the longest defence, in SAN.
    LineSan = "line_san", Mate, San, 40, Words(|facts, out| out.push_all(facts.line().map(|mv| &mv.san)));
    /// Every variation of the mate, as PGN movetext.
    Solution = "solution", Solution, Any, 1024,
        Other(ColumnType::FreeText, |facts| Value::text(facts.mate()?.solution.as_deref()?));
    /// The other moves that mate as fast later in the mating line, such as 2:g5h6, or else unknown.
    Duals = "duals", Duals, Any, 32, Words(|facts, out| facts.duals(out));
    /// The move number of the first dual in the mating line.
    FirstDual = "first_dual", Duals, Any, 8, Number(|facts| facts.first_dual());

    /// What a graded move turns out to be.
    PlayedStatus = "played_status", Grade, Words(|| names(&MoveStatus::ALL, MoveStatus::name)), 8,
        Text(|facts, out| facts.played_status(out));
    /// Why a graded move is illegal.
    PlayedFault = "played_fault", Grade, Words(|| names(&Fault::ALL, Fault::name)), 8,
        Text(|facts, out| facts.played_fault(out));
    /// Whether the claimed move is the answer key's, or mates at once.
    PlayedRight = "played_right", AnswerKey, Any, 8,
        Other(ColumnType::Flag, |facts| Some(Value::Flag(facts.context.plies_right? > 0)));
    /// How many plies of a claimed line are right by that rule, up to the first that is not.
    PliesRight = "plies_right", AnswerKey, Any, 8, Number(|facts| facts.context.plies_right);
    /// The game's next move, or the graded move if that is legal, in UCI. A pass is 0000.
    Played = "played", Move, Uci, 8, Text(|facts, out| facts.played(out));
    /// The played move in SAN. A pass is --.
    PlayedSan = "played_san", Move, San, 8, Text(|facts, out| facts.played_san(out));
    /// The verdict after the played move.
    PlayedVerdict = "played_verdict", Move, Words(|| names(&Verdict::ALL, Verdict::name)), 8,
        Text(|facts, out| facts.played_verdict(out));
    /// The position after the played move, as FEN.
    PlayedFen = "played_fen", Move, Fen(6), 72, Text(|facts, out| facts.played_fen(out));
    /// Why the game is over after the played move.
    PlayedOutcome = "played_outcome", Move, Words(outcomes), 8,
        Other(ColumnType::Text, |facts| Value::text(facts.report_after()?.outcome()?.name()));
    /// The rules for a draw that hold after the played move.
    PlayedDraws = "played_draws", Move, Words(|| names(Draw::ALL, Draw::name)), 8,
        Other(ColumnType::Words, |facts| Words::of_draws(facts.report_after()?.draws).map(Value::Words));
    /// The piece that the played move moves. In castling it is the king.
    PlayedPiece = "played_piece", Move, Words(roles), 8,
        Other(ColumnType::Text, |facts| Value::text(facts.effects()?.role.name()));
    /// The piece that the played move captures.
    PlayedCapture = "played_capture", Move, Words(roles), 8,
        Other(ColumnType::Text, |facts| Value::text(facts.effects()?.capture?.name()));
    /// The piece that the played move promotes to.
    PlayedPromotion = "played_promotion", Move, Words(|| names(&Role::PROMOTIONS, Role::name)), 8,
        Other(ColumnType::Text, |facts| Value::text(facts.effects()?.promotion?.name()));
    /// The side that the played move castles to.
    PlayedCastling = "played_castling", Move, Words(|| names(&CastlingSide::ALL, CastlingSide::name)), 8,
        Other(ColumnType::Text, |facts| Value::text(facts.effects()?.castling?.name()));
    /// Whether the played move captures en passant.
    PlayedEnPassant = "played_en_passant", Move, Any, 8,
        Other(ColumnType::Flag, |facts| Some(Value::Flag(facts.effects()?.is_en_passant)));
    /// The length of the shortest mate that starts with the played move, within the depth of the search.
    PlayedMateIn = "played_mate_in", MateAfterMove, Any, 8, Number(|facts| facts.findings.played_mate_in);
    /// The played move's numeric annotation glyphs, ascending. They include ! as 1, ? as 2 and the like.
    Nags = "nags", Move, Any, 8, Numbers(ColumnType::Nags, |facts, out| out.extend(facts.context.nags.iter()));

    /// The comment after the played move.
    Comment = "comment", Plies, Any, 40, Comments(ColumnType::FreeText, |at, _| Value::text(at.played().0));
    /// The clock in that comment, in seconds.
    Clock = "clock", Plies, Any, 8, Comments(ColumnType::Seconds, |at, _| at.clock().map(Value::seconds));
    /// The evaluation in that comment, as it is written. It is of the position after the move.
    Eval = "eval", Plies, Any, 8, Comments(ColumnType::FreeText, |at, _| Value::text(at.played().eval()?));
    /// The seconds that the played move took, from the mover's clocks and the increment.
    TimeSpent = "time_spent", Move, Any, 8,
        Comments(ColumnType::Seconds, |at, _| at.time_spent().map(Value::seconds));
    /// The evaluation of the row's own position in the game's comments, in centipawns for White.
    Score = "score", Move, Any, 8,
        Comments(ColumnType::Number, |at, _| at.here().centipawns(at.comments).map(Value::Number));
    /// That evaluation where it is a mate, in moves. It is negative if Black mates.
    ScoreMate = "score_mate", Move, Any, 8,
        Comments(ColumnType::Number, |at, _| at.here().moves_to_mate().map(Value::Number));
    /// The score after the played move.
    PlayedScore = "played_score", Move, Any, 8,
        Comments(ColumnType::Number, |at, _| at.played().centipawns(at.comments).map(Value::Number));
    /// The score_mate after the played move.
    PlayedScoreMate = "played_score_mate", Move, Any, 8,
        Comments(ColumnType::Number, |at, _| at.played().moves_to_mate().map(Value::Number));

    /// The moves of the game in UCI.
    GameUci = "game_uci", WholeGame, Uci, 72, Words(|facts, out| facts.game_uci(out));
    /// The moves of the game in SAN.
    GameSan = "game_san", WholeGame, San, 72, Words(|facts, out| facts.game_san(out));
    /// The moves of the game with their numbers, such as 1. e4 e5 2. Nf3.
    GameMovetext = "game_movetext", WholeGame, Any, 72, Text(|facts, out| facts.game_movetext(out));
    /// The mover's clock after each move, in seconds. An item is null where the move has no clock.
    GameClocks = "game_clocks", WholeGame, Any, 72,
        Comments(ColumnType::Times, |at, scratch| scratch.times(at.comments.clocks()));
    /// The length of the whole game in plies, also where each of its positions has a row.
    GamePlies = "game_plies", Nothing, Any, 8, Number(|facts| facts.game_plies());

    /// Who can still mate by some series of legal moves.
    CanMate = "can_mate", Helpmate, Words(|| vec!["both", "white", "black", "neither", "unknown"]), 8,
        Text(|facts, out| facts.can_mate(out));
    /// Legal moves after which White has mated.
    WhiteHelpmate = "white_helpmate", Helpmate, Uci, 72, Words(|facts, out| facts.helpmate(Color::White, out));
    /// Legal moves after which Black has mated.
    BlackHelpmate = "black_helpmate", Helpmate, Uci, 72, Words(|facts, out| facts.helpmate(Color::Black, out));
    /// Whether the result that a game states fits its moves.
    ResultAgrees = "result_agrees", Helpmate, Any, 8,
        Other(ColumnType::Flag, |facts| facts.result_agrees().map(Value::Flag));

    /// The result if the side to move runs out of time now. It is a draw where the opponent cannot mate.
    TimeoutResult = "timeout_result", Helpmate, Words(results), 8,
        Other(ColumnType::Text, |facts| Value::text(facts.timeout_result()?));

    /// The result for the side to move with best play, where an endgame table has the position.
    Wdl = "wdl", Endgame, Words(|| names(&Wdl::ALL, Wdl::name)), 8, Text(|facts, out| facts.wdl(out));
    /// Plies to mate with best play. It is negative if the side to move is mated, and empty for a draw.
    Dtm = "dtm", Endgame, Any, 8, Other(ColumnType::Number, |facts| facts.dtm().map(Value::Number));
    /// Every move that keeps wdl and dtm, in UCI, sorted.
    BestMoves = "best_moves", Endgame, Uci, 40, Words(|facts, out| facts.best_moves(out));
    /// The wdl of the same side after the played move.
    PlayedWdl = "played_wdl", EndgameAfterMove, Words(|| names(&Wdl::ALL, Wdl::name)), 8,
        Text(|facts, out| facts.played_wdl(out));

    /// The number of move sequences of the given length.
    Perft = "perft", Perft, Any, 8, Other(ColumnType::Count, |facts| facts.findings.perft.map(Value::Count));
    /// Each legal move with its part of the perft count, such as e2e4:600.
    Divide = "divide", Divide, Any, 320, Words(|facts, out| facts.divide(out));

    /// Why the row has no answer, or only part of one.
    Error = "error", Nothing, Any, 40,
        Remark(ColumnType::FreeText, |basics| Value::text(basics.error?.message()));
    /// The kind of that error.
    ErrorCode = "error_code", Nothing, Words(|| names(&ErrorKind::ALL, ErrorKind::name)), 8,
        Remark(ColumnType::Text, |basics| Value::text(basics.error?.kind().name()));
}

pub(crate) struct Declaration {
    pub needs: Needs,
    pub domain: Domain,
    /// About how large a row's value is. The time to compute it is taken to be in proportion.
    pub usual_bytes: usize,
    pub fill: Fill,
    meaning: &'static str,
}

/// What a query must give or run for a column to have values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    /// A row for each position of a game.
    Plies,
    /// One row for each game. On every ply, a long game would take gigabytes.
    WholeGame,
    /// A claimed move for each board.
    Grade,
    /// A claimed move and an answer key for each board.
    AnswerKey,
    /// Either a game's next move or a claimed move.
    Move,
    Mate,
    /// Only a board, but the column has more to say after a mate search.
    MateIfAsked,
    /// A mate search that keeps every variation.
    Solution,
    /// A search for the shortest mate, and more searches along its line.
    Duals,
    /// A move, and a mate search after it.
    MateAfterMove,
    /// A search for helpmates, which has no parameter.
    Helpmate,
    /// An endgame table, which has no parameter.
    Endgame,
    /// A move, and an endgame table.
    EndgameAfterMove,
    Perft,
    Divide,
}

/// The values that a column can have. For a list, it describes the items.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Domain {
    Any,
    Words(fn() -> Vec<&'static str>),
    Material,
    Square,
    Uci,
    San,
    /// This many fields of a FEN.
    Fen(usize),
}

/// How a column gets a row's value.
#[derive(Clone, Copy)]
pub(crate) enum Fill {
    // These four are derived: a run does not store them, since they follow from what it always has.
    /// A word that depends only on the verdict and the side to move.
    Word(fn(Verdict, Color) -> &'static str),
    Derived(ColumnType, for<'a> fn(&RowBasics<'a>) -> Option<Value<'a>>),
    /// Like `Derived`, but it is empty in every row that has no [remark](super::run::Remark).
    Remark(ColumnType, for<'a> fn(&RowBasics<'a>) -> Option<Value<'a>>),
    /// The caller's own text.
    Input,
    /// From the game's comments. A file's reader keeps those, and does not send them to a worker.
    Comments(ColumnType, for<'a> fn(Annotated<'a>, &'a mut Scratch) -> Option<Value<'a>>),
    // The rest are computed from the position. One that appends nothing leaves the row with no value.
    Text(fn(&Facts, &mut Vec<u8>)),
    Number(fn(&Facts) -> Option<u32>),
    Words(fn(&Facts, &mut Strings)),
    Numbers(ColumnType, fn(&Facts, &mut Vec<u16>)),
    Attacks(fn(&Facts, &mut Entries)),
    Other(ColumnType, for<'a> fn(&Facts<'a>) -> Option<Value<'a>>),
}

fn names<T: Copy>(all: &[T], name: fn(T) -> &'static str) -> Vec<&'static str> {
    all.iter().copied().map(name).collect()
}

fn outcomes() -> Vec<&'static str> {
    names(&Outcome::ALL, Outcome::name)
}

fn results() -> Vec<&'static str> {
    vec!["1-0", "0-1", "1/2-1/2"]
}

fn roles() -> Vec<&'static str> {
    names(&Role::ALL, Role::name)
}

impl Needs {
    /// Whether the column has no value without a mate search.
    pub fn has_mate_search(self) -> bool {
        matches!(self, Self::Mate | Self::Solution | Self::Duals | Self::MateAfterMove)
    }

    pub fn has_endgame_table(self) -> bool {
        matches!(self, Self::Endgame | Self::EndgameAfterMove)
    }

    /// Whether the column starts an analysis that no parameter asks for. That decides what kind of task a
    /// board is, so it counts as asked for even where only a condition names it.
    pub fn starts_analysis(self) -> bool {
        matches!(self, Self::Duals | Self::Helpmate) || self.has_endgame_table()
    }
}

impl Column {
    /// One line that says what it holds.
    pub fn meaning(self) -> &'static str {
        self.declaration().meaning.trim()
    }

    /// The same with the column's words, if it has a fixed set of them.
    pub(crate) fn description(self) -> String {
        match self.declaration().domain {
            Domain::Words(words) => {
                format!("{}: {}.", self.meaning().trim_end_matches('.'), words().join(", "))
            }
            _ => self.meaning().into(),
        }
    }

    /// The column of exactly this name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|column| column.name() == name)
    }

    #[inline(always)]
    pub(crate) fn declaration(self) -> &'static Declaration {
        &DECLARATIONS[self as usize]
    }

    #[inline(always)]
    pub(crate) fn needs(self) -> Needs {
        self.declaration().needs
    }

    pub(crate) fn is_derived(self) -> bool {
        matches!(
            self.declaration().fill,
            Fill::Word(_) | Fill::Derived(..) | Fill::Remark(..) | Fill::Input
        )
    }

    #[inline(always)]
    pub(crate) fn is_remark(self) -> bool {
        matches!(self.declaration().fill, Fill::Remark(..))
    }

    #[inline(always)]
    pub(crate) fn is_of_comments(self) -> bool {
        matches!(self.declaration().fill, Fill::Comments(..))
    }

    /// Whether a game must be read with its comments and NAGs.
    pub(crate) fn needs_annotations(self) -> bool {
        self.is_of_comments() || self == Self::Nags
    }

    pub(crate) fn is_error(self) -> bool {
        matches!(self, Self::Error | Self::ErrorCode)
    }

    /// Whether the column depends on all the moves that led to the position.
    pub(crate) fn needs_history(self) -> bool {
        matches!(self, Self::PliesPlayed | Self::FalseMarks | Self::ResultAgrees | Self::GamePlies)
            || self.needs() == Needs::WholeGame
    }

    /// Whether the column depends on the positions that the played move could repeat.
    pub(crate) fn needs_repetitions(self) -> bool {
        matches!(self, Self::PlayedOutcome | Self::PlayedDraws)
    }

    /// Whether a value may take kilobytes, so that fewer boards should travel together.
    pub(crate) fn is_large(self) -> bool {
        self.declaration().usual_bytes > Self::Fen.declaration().usual_bytes
    }

    pub(crate) fn kind(self) -> ColumnType {
        match self.declaration().fill {
            Fill::Derived(kind, _)
            | Fill::Remark(kind, _)
            | Fill::Comments(kind, _)
            | Fill::Numbers(kind, _)
            | Fill::Other(kind, _) => kind,
            Fill::Input => ColumnType::FreeText,
            Fill::Word(_) | Fill::Text(_) => ColumnType::Text,
            Fill::Number(_) => ColumnType::Number,
            Fill::Words(_) => ColumnType::Words,
            Fill::Attacks(_) => ColumnType::Attacks,
        }
    }

    /// The value of a derived column.
    #[inline]
    pub(crate) fn derive<'a>(self, basics: &RowBasics<'a>) -> Option<Value<'a>> {
        match self.declaration().fill {
            Fill::Word(word) => {
                basics.report.map(|report| Value::Text(word(report.verdict, report.side_to_move)))
            }
            Fill::Derived(_, get) | Fill::Remark(_, get) => get(basics),
            _ => None,
        }
    }

    /// Appends a computed column's value to values of its type. False where the row has none.
    #[inline(always)]
    pub(crate) fn fill(self, facts: &Facts, values: &mut Values) -> bool {
        match (self.declaration().fill, values) {
            (Fill::Text(fill), Values::Text(out)) => out.push(|out| fill(facts, out)),
            (Fill::Number(get), Values::Number(out)) => {
                let number = get(facts);
                out.push(number.unwrap_or(0).into());
                number.is_some()
            }
            (Fill::Words(fill), Values::Words(out)) => out.push(|out| fill(facts, out)),
            (Fill::Numbers(_, fill), Values::Numbers(out)) => out.push(|out| fill(facts, out)),
            (Fill::Attacks(fill), Values::Attacks(out)) => out.push(|out| fill(facts, out)),
            (Fill::Comments(_, get), values) => facts.with_comments(|annotated| {
                let scratch = &mut Scratch::default();
                values.push(annotated.and_then(|annotated| get(annotated, scratch)))
            }),
            (Fill::Other(_, get), values) => values.push(get(facts)),
            _ => unreachable!("an array has the type of its column, which is not derived"),
        }
    }
}

impl Flags<Column> {
    /// Those that a worker computes and stores, without the derived ones.
    pub(crate) fn computed(self) -> Self {
        self.iter().filter(|column| !column.is_derived()).collect()
    }

    pub(crate) fn any_needs(self, needs: Needs) -> bool {
        self.iter().any(|column| column.needs() == needs)
    }
}
