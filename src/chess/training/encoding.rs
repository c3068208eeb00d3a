//! The encodings, and what each one makes of a position.

use arrayvec::ArrayVec;

use super::actions::{Action, Actions};
use super::planes;
use super::sample::{Sample, Samples};
use crate::Kernel;
use crate::base::spelling::named_enum;
use crate::chess::kernel::MoveSets;
use crate::chess::{Bitboard, Color, Move, Role, Square};
use crate::simd::stores::Stores;
use crate::simd::with_bit_instructions;

named_enum! {
    pub(crate) Encoding, "an encoding" {
        /// 18 planes of bytes from White's side, and the 1,968 moves of UCI.
        Simple = "simple",
        /// The same from the mover's side.
        Relative = "relative",
        /// AlphaZero's 119 planes of floats and its 4,672 actions, as pgx has them.
        AlphaZero = "alphazero",
    }
}

impl Encoding {
    pub fn has_history(self) -> bool {
        self == Self::AlphaZero
    }

    /// The shape of one position's planes, and NumPy's name for their type.
    pub fn planes(self) -> ([usize; 3], &'static str) {
        match self {
            Self::Simple | Self::Relative => ([planes::SIMPLE, 8, 8], "uint8"),
            Self::AlphaZero => ([8, 8, planes::ALPHAZERO], "float32"),
        }
    }

    /// The size of one position's planes.
    pub(super) fn plane_bytes(self) -> usize {
        match self {
            Self::Simple | Self::Relative => size_of::<planes::Simple>(),
            Self::AlphaZero => size_of::<planes::AlphaZero>(),
        }
    }

    pub fn actions(self) -> &'static Actions {
        match self {
            Self::Simple | Self::Relative => Actions::uci(),
            Self::AlphaZero => Actions::alphazero(),
        }
    }

    /// Writes the planes of each sample. For floats, `out` must be aligned.
    pub fn write_planes(self, samples: Samples, out: &mut [u8], stores: Stores) {
        let (mut positions, mut histories) = (samples.positions(), samples.histories());
        with_bit_instructions(
            #[inline(always)]
            || {
                stores.write_rows(
                    out,
                    self.plane_bytes(),
                    #[inline(always)]
                    |out| {
                        let position = positions.next().expect("each row has a sample").position;
                        let turn = position.turn();
                        let seen =
                            if self.is_mirrored(turn) { position.mirror() } else { position };
                        if self.has_history() {
                            let history =
                                histories.next().expect("the samples are of this encoding");
                            planes::write_alphazero(
                                &seen,
                                turn,
                                &history,
                                bytemuck::from_bytes_mut(out),
                            );
                        } else {
                            planes::write_simple(&seen, turn, bytemuck::from_bytes_mut(out));
                        }
                    },
                )
            },
        );
    }

    /// Writes a byte for each action of each sample, which is 1 where the action is legal.
    /// `has_no_move` is told the place of each sample that has none.
    pub fn write_masks(
        self,
        samples: Samples,
        out: &mut [u8],
        stores: Stores,
        mut has_no_move: impl FnMut(usize),
    ) {
        let (width, mut samples) = (self.actions().len(), samples.positions());
        for (block, masks) in out.chunks_mut(MoveSets::MOST * width).enumerate() {
            let some: ArrayVec<_, { MoveSets::MOST }> =
                samples.by_ref().take(MoveSets::MOST).collect();
            let sets = MoveSets::of(some.iter().map(|sample| &sample.position), Kernel::default());
            let mut index = 0;
            stores.write_rows(masks, width, |mask| {
                mask.fill(0);
                if !self.mark_legal(&some[index], (&sets, index), mask) {
                    has_no_move(block * MoveSets::MOST + index);
                }
                index += 1;
            });
        }
    }

    /// Returns whether the sample has a legal move. Its place in the sets is given with them.
    fn mark_legal(
        self,
        sample: &Sample,
        (sets, index): (&MoveSets, usize),
        mask: &mut [u8],
    ) -> bool {
        let (actions, turn, mut can_move) = (self.actions(), sample.position.turn(), false);
        let mut mark = |action: Action| (mask[action.index()], can_move) = (1, true);
        let mover = if self.is_mirrored(turn) { Color::White } else { turn };
        with_bit_instructions(
            #[inline(always)]
            || {
                let is_listed = sets.for_each(
                    index,
                    mover,
                    #[inline(always)]
                    |from, to| mark(actions.of_legal(from, to, None)),
                );
                if !is_listed {
                    sample.position.for_each_move(
                        #[inline(always)]
                        |mv| mark(self.action(sample, mv)),
                    );
                }
            },
        );
        can_move
    }

    /// The action of a move that was generated in the sample's position.
    #[inline(always)]
    pub fn action(self, sample: &Sample, mv: Move) -> Action {
        let seen = |square| self.seen_by(sample.position.turn(), square);
        self.actions().of_legal(seen(mv.from), seen(sample.style.target(mv)), mv.promotion())
    }

    /// The reverse. `None` unless the number is that of a legal action.
    #[inline]
    pub fn legal_move(self, sample: &Sample, number: i64) -> Option<Move> {
        let (position, index) = (&sample.position, usize::try_from(number).ok()?);
        let seen = self.actions().move_of(index)?;
        let [from, to] = [seen.from, seen.to].map(|square| self.seen_by(position.turn(), square));
        // AlphaZero's action for a promotion to a queen is that of the pawn's plain move.
        let promotes = position.board.pawns().contains(from) && Bitboard::BACK_RANKS.contains(to);
        let promotion = seen.promotion().or(promotes.then_some(Role::Queen));
        let mv = position.generated(Move::new(from, to, promotion)).ok()?;
        (self.action(sample, mv).index() == index).then_some(mv)
    }

    #[inline(always)]
    fn is_mirrored(self, turn: Color) -> bool {
        (self != Self::Simple) & (turn == Color::Black)
    }

    #[inline(always)]
    fn seen_by(self, turn: Color, square: Square) -> Square {
        Square(square.0 ^ (56 * u8::from(self.is_mirrored(turn))))
    }
}
