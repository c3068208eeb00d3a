//! Plays the ordinary moves of a game, in SAN or UCI, with no branch on a move's form or piece.
//!
//! Those vary too much to be predicted. So all that stands before the target square, such as `Nbx`,
//! is looked up at once, as a role and the squares that the move may start from. A second table
//! gives the squares that reach the target on an empty board, and at most two pieces are left to
//! test. Castling, promotion, en passant and every fault are left to the careful code.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use crate::chess::game::rules::{CoordMove, History, Played};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};

/// Plays the ordinary moves that start the text, each with a space after it, and returns their length.
/// It makes no move from a position that `stops` it.
#[inline(always)]
pub(crate) fn replay(
    position: &mut Position,
    text: &[u8],
    history: &mut History<Position>,
    stops: impl Fn(&Position) -> bool,
) -> usize {
    let mut game = Replay { position: *position, text, tables: &TABLES, history, stops };
    // Each colour gets code of its own, in which the colour is a constant.
    if game.position.turn == Color::White || game.play(Color::Black).is_some() {
        while game.play(Color::White).is_some() && game.play(Color::Black).is_some() {}
    }
    *position = game.position;
    text.len() - game.text.len()
}

/// Plays the first move of the text if it is an ordinary one, and returns its length too.
#[inline(always)]
pub(crate) fn replay_one(position: &Position, text: &[u8]) -> Option<(Played<Position>, usize)> {
    TABLES.play(position, text)
}

struct Replay<'a, F> {
    position: Position,
    text: &'a [u8],
    tables: &'a Tables,
    history: &'a mut History<Position>,
    stops: F,
}

impl<F: Fn(&Position) -> bool> Replay<'_, F> {
    #[inline(always)]
    fn play(&mut self, turn: Color) -> Option<()> {
        let position = Position { turn, ..self.position };
        if (self.stops)(&position) {
            return None;
        }
        let (Played { after, resets_clock, .. }, length) =
            self.tables.play(&position, self.text)?;
        self.history.note(position, resets_clock);
        (self.position, self.text) = (after, &self.text[length..]);
        Some(())
    }
}

impl Tables {
    #[inline(always)]
    fn play(&self, position: &Position, text: &[u8]) -> Option<(Played<Position>, usize)> {
        let ((word, length), turn) = (first_word(text), position.turn);
        let (prefix, to) = self.read(word, length)?;
        let (board, occupied) = (&position.board, position.board.occupied());
        let mut origins = prefix.origins & position.ours();
        let role = prefix.role.or_else(|| board.role_at(origins.first()?))?;
        let captures = occupied.contains(to);
        let kind = select_unpredictable((role == Role::Pawn) & !captures, PAWN_STEP, role as usize);
        origins &= board.role(role) & self.origins[turn as usize][kind][to.index()];

        let first = origins.first()?;
        let others = origins ^ first.bit();
        let second = select_unpredictable(others.is_any(), others, origins).first()?;
        let if_open =
            |from: Square| from.bit().only_if((attacks::between(from, to) & occupied).is_empty());
        let open = if_open(first) | if_open(second);
        let is_left = (prefix.captures == Some(!captures))
            | others.is_many()
            | open.is_many()
            | (position.ours() | position.special_targets(role)).contains(to);
        let from = open.only_if(!is_left).first()?;
        let after = position.lift(role, from).put_down(position.our(role), to);
        if is_in_check(&after, turn) {
            return None;
        }
        let mv = CoordMove { from: from.into(), to: to.into(), promotion: None };
        let resets_clock = captures | (role == Role::Pawn);
        Some((Played { mv, after, resets_clock }, text.len().min(length + 1)))
    }
}

/// Cheaper than `checkers`, which looks up both kinds of slider: a king seldom has one on its
/// lines, and then for several moves on end.
#[inline(always)]
fn is_in_check(position: &Position, color: Color) -> bool {
    let board = &position.board;
    board.king(color).is_some_and(|king| {
        let is_open = |sniper| (attacks::between(king, sniper) & board.occupied()).is_empty();
        let near = attacks::knight(king) & board.role(Role::Knight)
            | attacks::pawn(color, king) & board.pawns()
            | attacks::king(king) & board.kings();
        (near & position.ours()).is_any() || board.snipers(king, !color).any(is_open)
    })
}

/// The first eight bytes, and how many of them come before a space.
#[inline(always)]
fn first_word(text: &[u8]) -> (u64, usize) {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let padded = || std::array::from_fn(|index| text.get(index).copied().unwrap_or(b' '));
    let word = u64::from_le_bytes(text.first_chunk().copied().unwrap_or_else(padded));
    // The first space becomes the first zero, which is the first byte to borrow.
    let zeros = word ^ (ONES * u64::from(b' '));
    let spaces = zeros.wrapping_sub(ONES) & !zeros & (ONES << 7);
    (word, spaces.trailing_zeros() as usize / 8)
}

/// What stands before a move's target square.
#[derive(Clone, Copy, Default)]
struct Prefix {
    key: u32,
    /// Unknown in UCI.
    role: Option<Role>,
    /// Only a pawn's move in SAN is held to what it says.
    captures: Option<bool>,
    origins: Bitboard,
}

/// The kinds of move are the roles, where the pawn's is its capture, and then this.
const PAWN_STEP: usize = Role::ALL.len();
const SLOT_BITS: u32 = 10;

struct Tables {
    prefixes: [Prefix; 1 << SLOT_BITS],
    /// By colour, kind of move and target: where the move can start, if nothing is in its way.
    origins: [[[Bitboard; 64]; PAWN_STEP + 1]; 2],
}

static TABLES: LazyLock<Tables> = LazyLock::new(Tables::new);

/// A prefix of up to three bytes, under a bit that marks its length.
#[inline(always)]
fn key(word: u64, length: usize) -> u32 {
    let mark = 1 << (8 * length);
    word as u32 & (mark - 1) | mark
}

/// The factor was found by trial: it gives each prefix a slot of its own.
#[inline(always)]
fn slot(key: u32) -> usize {
    (key.wrapping_mul(0x029b_cabb) >> (32 - SLOT_BITS)) as usize
}

impl Tables {
    fn new() -> Self {
        let mut prefixes = [Prefix::default(); 1 << SLOT_BITS];
        let mut add = |text: String, role, captures, origins| {
            let key = key(first_word(text.as_bytes()).0, text.len());
            assert_eq!(prefixes[slot(key)].key, 0, "{text} has no slot of its own");
            prefixes[slot(key)] = Prefix { key, role, captures, origins };
        };
        let files = ('a'..='h').zip((0..8).map(Bitboard::file));
        let ranks = ('1'..='8').zip((0..8).map(Bitboard::rank));
        add(String::new(), Some(Role::Pawn), Some(false), Bitboard::ALL);
        for (file, on_file) in files.clone() {
            add(format!("{file}x"), Some(Role::Pawn), Some(true), on_file);
            for (rank, on_rank) in ranks.clone() {
                add(format!("{file}{rank}"), None, None, on_file & on_rank);
            }
        }
        for (&role, mark) in Role::ALL[1..].iter().flat_map(|role| [(role, ""), (role, "x")]) {
            add(format!("{}{mark}", role.letter()), Some(role), None, Bitboard::ALL);
            for (line, on_line) in files.clone().chain(ranks.clone()) {
                add(format!("{}{line}{mark}", role.letter()), Some(role), None, on_line);
            }
        }

        let mut origins = [[[Bitboard::EMPTY; 64]; PAWN_STEP + 1]; 2];
        for (turn, to) in Bitboard::ALL.flat_map(|to| Color::ALL.map(|turn| (turn, to))) {
            let by_kind = &mut origins[turn as usize];
            for role in Role::ALL {
                by_kind[role as usize][to.index()] =
                    attacks::of(Piece { color: !turn, role }, to, Bitboard::EMPTY);
            }
            by_kind[PAWN_STEP][to.index()] =
                Position { turn, ..Position::EMPTY }.pawn_step_origins(to);
        }
        Self { prefixes, origins }
    }

    /// The prefix and the target of a move, which may end in `+` or `#`.
    #[inline(always)]
    fn read(&self, word: u64, length: usize) -> Option<(&Prefix, Square)> {
        let byte = |index: usize| (word >> (8 * (index % 8))) as u8;
        let marks = usize::from(matches!(byte(length.wrapping_sub(1)), b'+' | b'#'));
        let before = length.checked_sub(marks + 2).filter(|&before| before <= 3)?;
        let (file, rank) = (byte(before).wrapping_sub(b'a'), byte(before + 1).wrapping_sub(b'1'));
        let key = key(word, before);
        let prefix = &self.prefixes[slot(key)];
        (prefix.key == key && file | rank < 8)
            .then(|| (prefix, Square::new(file.into(), rank.into())))
    }
}
