//! What is known of one row, and each column's value from that.

use super::findings::Findings;
use super::layers::{Entries, Strings};
use super::lists::MoveTable;
use super::patterns;
use crate::chess::game::Variant;
use crate::chess::game::main_line::MainLine;
use crate::chess::notation::nags::Nags;
use crate::chess::notation::write;
use crate::chess::pgn::annotation::{Annotated, Comments};
use crate::chess::pgn::game::PgnGame;
use crate::chess::{
    Effects, Fault, Game, Mate, MoveStatus, NamedMove, Options, Report, Square, StatedResult, Turn,
    Verdict,
};
use crate::simd::with_bit_instructions;

pub(crate) struct Facts<'a> {
    pub game: &'a Game,
    pub context: &'a RowContext,
    pub findings: &'a Findings,
    /// The caller's own text: a board, or a whole game.
    pub text: &'a [u8],
    /// Where it was noted as the text was read.
    pub line: Option<&'a MainLine>,
    pub options: &'a Options,
}

/// What a row's text says beside its position: its move, and the game's result.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowContext {
    /// The row is one of several for its game.
    pub is_ply: bool,
    /// The length of that game, unless it has a bad move.
    pub game_plies: Option<u32>,
    /// The game's next move, or the claimed one if it is legal.
    pub played: Option<Turn>,
    /// After that move, where it is known already.
    pub verdict_after: Option<Verdict>,
    /// That move's name, where it is known already.
    pub san: Option<write::ShortText>,
    /// Where a move was claimed.
    pub status: Option<MoveStatus>,
    pub fault: Option<Fault>,
    /// Where the claim has an answer key.
    pub plies_right: Option<u32>,
    /// Of the played move, or where none is asked about, of the whole game.
    pub false_marks: Option<u32>,
    /// Of the played move.
    pub nags: Nags,
    /// What the game that ends here claims.
    pub result: Option<StatedResult>,
}

impl<'a> Facts<'a> {
    pub fn mate(&self) -> Option<&'a Mate> {
        self.findings.mate.as_ref()
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a NamedMove> {
        self.mate().into_iter().flat_map(|mate| &mate.keys)
    }

    pub fn line(&self) -> impl Iterator<Item = &'a NamedMove> {
        self.mate().into_iter().flat_map(|mate| &mate.line)
    }

    /// Calls `read` with the comments around the position, if its game has any.
    pub fn with_comments<T>(&self, read: impl FnOnce(Option<Annotated>) -> T) -> T {
        if self.context.is_ply {
            return read(self.findings.annotated());
        }
        let may_have_any = memchr::memchr2(b'{', b';', self.text).is_some();
        let game = may_have_any.then(|| PgnGame::read(self.text, true)?.ok()).flatten();
        read(game.as_ref().and_then(|game| Comments(&game.comments).at_end()))
    }

    pub fn divide(&self, out: &mut Strings) {
        for (mv, nodes) in &self.findings.divide {
            out.push(|out| {
                out.extend(mv.uci.bytes().chain([b':']));
                write::number(*nodes, out);
            });
        }
    }

    pub fn fen(&self, out: &mut Vec<u8>) {
        self.game.write_fen(self.options.kernel, out);
    }

    pub fn epd(&self, out: &mut Vec<u8>) {
        self.game.write_epd(self.options.kernel, out);
    }

    pub fn moves(&self, out: &mut Strings) {
        match &self.game.0 {
            Variant::Standard(..) => self.with_moves(
                #[inline(always)]
                |moves| moves.write_uci(out),
            ),
            Variant::Sized(_) => self
                .game
                .legal_moves()
                .iter()
                .for_each(|mv| _ = out.push(|out| out.extend(mv.uci.bytes()))),
        }
    }

    pub fn moves_san(&self, out: &mut Strings) {
        self.with_moves(
            #[inline(always)]
            |moves| moves.write_san(out),
        );
    }

    pub fn move_ids(&self, out: &mut Vec<u16>) {
        self.with_moves(
            #[inline(always)]
            |moves| moves.write_ids(out),
        );
    }

    /// It does nothing unless the board is 8 by 8.
    #[inline(always)]
    fn with_moves(&self, write: impl FnOnce(&MoveTable)) {
        if let Variant::Standard(state, style) = &self.game.0 {
            with_bit_instructions(
                #[inline(always)]
                || write(&MoveTable::new(&state.position, *style)),
            );
        }
    }

    pub fn attacks(&self, out: &mut Entries) {
        with_bit_instructions(
            #[inline(always)]
            || {
                self.game.for_each_attacker(
                    #[inline(always)]
                    |from, _, targets| {
                        out.keys.push(
                            #[inline(always)]
                            |key| write::coord(from, key),
                        );
                        out.lists.push(
                            #[inline(always)]
                            |list| targets.write(list),
                        );
                    },
                )
            },
        );
    }

    pub fn zobrist(&self) -> Option<u64> {
        let Variant::Standard(state, _) = &self.game.0 else { return None };
        Some(state.position.zobrist(state.stepped_over.map(Square::at)))
    }

    pub fn mate_patterns(&self, out: &mut Strings) {
        let Variant::Standard(state, _) = &self.game.0 else { return };
        let mut end = state.position;
        if self.line().flat_map(|named| named.generated).all(|mv| end.play(mv).is_ok()) {
            out.push_all(patterns::of(&end));
        }
    }

    pub fn effects(&self) -> Option<Effects> {
        self.context.played?.effects(self.game)
    }

    pub fn report_after(&self) -> Option<Report> {
        Some(self.context.played?.report(self.game))
    }

    pub fn played(&self, out: &mut Vec<u8>) {
        self.context.played.inspect(|played| played.write_uci(self.game, out));
    }

    pub fn played_san(&self, out: &mut Vec<u8>) {
        match self.context.san {
            Some(san) => san.write(out),
            None => _ = self.context.played.inspect(|played| played.write_san(self.game, out)),
        }
    }

    pub fn played_fen(&self, out: &mut Vec<u8>) {
        self.context.played.inspect(|played| played.write_fen(self.game, self.options.kernel, out));
    }

    pub fn played_fault(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.context.fault.map_or("", Fault::name).as_bytes());
    }

    pub fn played_status(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.context.status.map_or("", MoveStatus::name).as_bytes());
    }

    pub fn played_verdict(&self, out: &mut Vec<u8>) {
        let verdict =
            self.context.verdict_after.or_else(|| Some(self.context.played?.verdict(self.game)));
        out.extend_from_slice(verdict.map_or("", Verdict::name).as_bytes());
    }
}
