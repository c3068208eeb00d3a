//! Reads an ordinary move, in SAN or UCI, with no branch on its form or its piece.
//!
//! Those vary too much to be predicted. So all that stands before the target square, such as `Nbx`,
//! is looked up at once, as a role and the squares that the move may start from. A second table
//! gives the squares that reach the target on an empty board.

use std::sync::LazyLock;

use crate::chess::notation::moves::Wing;
use crate::chess::notation::write;
use crate::chess::position::attacks;
use crate::chess::position::board::{Board, planes_of};
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};

/// What the text of a move says, with no look at the board.
#[derive(Clone, Copy)]
pub(super) struct Word {
    /// Where the move can start, if nothing is in its way. A promotion starts nowhere.
    pub origins: Bitboard,
    /// From where a pawn might then take en passant.
    pub en_passant: Bitboard,
    pub to: Square,
    /// Unknown in UCI.
    pub role: Option<Role>,
    pub demands: Demands,
}

/// What a move asks of the board, as flags: what may stand on its target, and the planes that its piece is in.
#[derive(Clone, Copy, Default)]
pub(super) struct Demands(pub u8);

impl Demands {
    /// No flag between these two, since a move never lands on its own side.
    pub const MAY_LAND_ON_EMPTY: u8 = 1;
    pub const MAY_CAPTURE: u8 = 1 << 2;
    /// The first of three.
    pub const PLANE: u8 = 1 << 3;

    /// Only a pawn's move is held to whether it says that it captures.
    #[inline(always)]
    pub fn of(role: Role, captures: bool) -> Self {
        let landing = match (role, captures) {
            (Role::Pawn, false) => Self::MAY_LAND_ON_EMPTY,
            (Role::Pawn, true) => Self::MAY_CAPTURE,
            _ => Self::MAY_LAND_ON_EMPTY | Self::MAY_CAPTURE,
        };
        Self(landing | (Self::PLANE * planes_of(Piece { color: Color::White, role })))
    }

    #[inline(always)]
    pub fn allows_target(self, is_occupied: bool, is_enemy: bool) -> bool {
        self.0 >> (u8::from(is_occupied) + u8::from(is_enemy)) & 1 == 1
    }
}

/// The length of a word with the space after it.
pub(super) type Length = usize;

/// The castling that starts the text.
pub(super) fn castling(text: &[u8]) -> Option<(Wing, Length)> {
    let (word, length) = first_word(text);
    let wing = match &word.to_le_bytes()[..length] {
        b"O-O" | b"O-O+" => Wing::King,
        b"O-O-O" | b"O-O-O+" => Wing::Queen,
        _ => return None,
    };
    Some((wing, text.len().min(length + 1)))
}

/// Whether the piece's move that starts the text is such as `Nf3` or `Nxf3`.
#[inline(always)]
pub(super) fn names_no_origin(text: &[u8], to: Square) -> bool {
    let &[_, second, third, ..] = text else { return false };
    (second == b'x') | ([second, third] == write::square(to))
}

/// Whether it is `+` or `#`, which differ in one bit.
#[inline(always)]
pub(super) fn is_mark(byte: u8) -> bool {
    byte | (b'+' ^ b'#') == b'+'
}

/// The first eight bytes, and how many of them come before a space.
#[inline(always)]
pub(super) fn first_word(text: &[u8]) -> (u64, usize) {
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
    role: Option<Role>,
    kind: u8,
    demands: Demands,
    origins: Bitboard,
}

impl Prefix {
    #[inline(always)]
    fn of(role: Role, captures: bool, origins: Bitboard) -> Self {
        let kind = if role == Role::Pawn && !captures { PAWN_STEP } else { role as u8 };
        Self { key: 0, role: Some(role), kind, demands: Demands::of(role, captures), origins }
    }
}

/// The kinds of move are the roles, where the pawn's is its capture, and then these.
const PAWN_STEP: u8 = 6;
const UNKNOWN: u8 = 7;
const KINDS: usize = 8;
const SLOT_BITS: u32 = 10;

/// A set of squares for each colour, kind of move and target.
type ByTarget = [[[Bitboard; 64]; KINDS]; 2];

pub(super) struct Lexicon {
    prefixes: [Prefix; 1 << SLOT_BITS],
    /// The parts of a [`Word`] that its kind and its target settle.
    origins: ByTarget,
    en_passant: ByTarget,
}

pub(super) static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::new);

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

impl Lexicon {
    fn new() -> Self {
        let mut prefixes = [Prefix::default(); 1 << SLOT_BITS];
        let mut add = |text: String, prefix| {
            let key = key(first_word(text.as_bytes()).0, text.len());
            assert_eq!(prefixes[slot(key)].key, 0, "{text} has no slot of its own");
            prefixes[slot(key)] = Prefix { key, ..prefix };
        };
        let files = ('a'..='h').zip((0..8).map(Bitboard::file));
        let ranks = ('1'..='8').zip((0..8).map(Bitboard::rank));
        add(String::new(), Prefix::of(Role::Pawn, false, Bitboard::ALL));
        for (file, on_file) in files.clone() {
            add(format!("{file}x"), Prefix::of(Role::Pawn, true, on_file));
            for (rank, on_rank) in ranks.clone() {
                let origins = on_file & on_rank;
                add(
                    format!("{file}{rank}"),
                    Prefix { kind: UNKNOWN, origins, ..Prefix::default() },
                );
            }
        }
        for (&role, mark) in Role::ALL[1..].iter().flat_map(|role| [(role, ""), (role, "x")]) {
            add(format!("{}{mark}", role.letter()), Prefix::of(role, false, Bitboard::ALL));
            for (line, on_line) in files.clone().chain(ranks.clone()) {
                add(format!("{}{line}{mark}", role.letter()), Prefix::of(role, false, on_line));
            }
        }

        let [mut origins, mut en_passant] = [[[[Bitboard::EMPTY; 64]; KINDS]; 2]; 2];
        for (turn, to) in Bitboard::ALL.flat_map(|to| Color::ALL.map(|turn| (turn, to))) {
            let by_kind = &mut origins[turn as usize];
            let promotes = Bitboard::BACK_RANKS.contains(to);
            for role in Role::ALL {
                let origins = attacks::of(Piece { color: !turn, role }, to, Bitboard::EMPTY);
                by_kind[role as usize][to.index()] =
                    origins.only_if(role != Role::Pawn || !promotes);
            }
            let behind = Position { turn, ..Position::EMPTY }.pawn_step_origins(to);
            by_kind[usize::from(PAWN_STEP)][to.index()] = behind.only_if(!promotes);
            by_kind[usize::from(UNKNOWN)][to.index()] = Bitboard::ALL;
            en_passant[turn as usize][usize::from(PAWN_STEP)][to.index()] =
                (to.bit().east() | to.bit().west()).only_if(behind.is_many());
        }
        Self { prefixes, origins, en_passant }
    }

    /// The move that starts the text. It may end in `+` or `#`.
    #[inline(always)]
    pub fn read(&self, text: &[u8], turn: Color) -> Option<(Word, Length)> {
        let (word, length) = first_word(text);
        let byte = |index: usize| (word >> (8 * (index % 8))) as u8;
        let marks = usize::from(is_mark(byte(length.wrapping_sub(1))));
        let word = self.parse(word, length.wrapping_sub(marks), turn)?;
        Some((word, text.len().min(length + 1)))
    }

    /// The move in the first `length` bytes of `text`, which end with its target square.
    #[inline(always)]
    pub fn parse(&self, text: u64, length: Length, turn: Color) -> Option<Word> {
        let before = Some(length.wrapping_sub(2)).filter(|&before| before <= 3)?;
        let target = ((text >> (8 * before)) as u16).wrapping_sub(u16::from_le_bytes(*b"a1"));
        let key = key(text, before);
        let prefix = &self.prefixes[slot(key)];
        if prefix.key != key || target & !0x0707 != 0 {
            return None;
        }
        let [file, rank] = target.to_le_bytes();
        Some(self.word(prefix, Square::new(file.into(), rank.into()), turn))
    }

    /// The same move with its role, for one in UCI.
    #[inline(always)]
    pub fn with_role(&self, word: &Word, board: &Board, turn: Color) -> Option<Word> {
        let role = board.role_at(word.origins.first()?)?;
        let prefix = Prefix::of(role, board.occupied().contains(word.to), word.origins);
        Some(self.word(&prefix, word.to, turn))
    }

    #[inline(always)]
    fn word(
        &self,
        &Prefix { role, kind, demands, origins, .. }: &Prefix,
        to: Square,
        turn: Color,
    ) -> Word {
        let (turn, kind) = (turn as usize, usize::from(kind) % KINDS);
        let origins = origins & self.origins[turn][kind][to.index()];
        let en_passant = self.en_passant[turn][kind][to.index()];
        Word { origins, en_passant, to, role, demands }
    }
}
