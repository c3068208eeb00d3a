//! The operations that follow an EPD position. Real suites are sloppy, so this is lenient.

use super::setup::Setup;
use super::words::split_moves;
use crate::Error;
use crate::base::error::{Quoted, error};

/// Whether the word is an opcode of the EPD standard, or a perft depth such as `D1`.
pub(crate) fn is_opcode(word: &str) -> bool {
    const NAMED: [&str; 26] = [
        "acd",
        "acn",
        "acs",
        "am",
        "bm",
        "cc",
        "ce",
        "dm",
        "draw",
        "draw_accept",
        "draw_claim",
        "draw_offer",
        "draw_reject",
        "eco",
        "fmvn",
        "hmvc",
        "id",
        "nic",
        "noop",
        "pm",
        "pv",
        "rc",
        "resign",
        "sm",
        "tcgs",
        "tcri",
    ];
    matches!(
        word.as_bytes(),
        [b'c' | b'v' | b'D', b'0'..=b'9'] | [b'D', b'1'..=b'9', b'0'..=b'9'] | b"tcsi"
    ) || NAMED.contains(&word)
}

pub(super) fn is_operations(text: &str) -> bool {
    text.contains(';') || text.split_whitespace().next().is_some_and(is_opcode)
}

/// The text of each operation. A `;` inside quotes does not end one; an unclosed quote runs on.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '"';
        c == ';' && !quoted
    })
}

fn opcode_and_operands(operation: &str) -> (&str, &str) {
    let operation = operation.trim();
    operation
        .split_once(char::is_whitespace)
        .map_or((operation, ""), |(opcode, rest)| (opcode, rest.trim()))
}

/// Whether this text after `startpos` is operations.
pub(super) fn follow_start(text: &str) -> bool {
    text.trim_start().starts_with(';')
        || text.starts_with(' ') && text.split_whitespace().next().is_some_and(is_opcode)
}

/// The opcode and the operands of each operation.
pub(super) fn operations(text: &str) -> impl Iterator<Item = (&str, &str)> {
    split(text).map(opcode_and_operands)
}

/// Takes the clocks from the operations, and the moves that follow them.
pub(super) fn apply<'a>(text: &'a str, setup: &mut Setup<'a>) -> Result<(), Error> {
    let mut offset = 0;
    for operation in split(text) {
        let (start, is_last) = (offset, offset + operation.len() == text.len());
        offset += operation.len() + 1;
        let mut without_moves = operation;
        if opcode_and_operands(operation).0.eq_ignore_ascii_case("moves") {
            setup.moves = split_moves(text[start..].trim_end_matches(';')).1;
            break;
        } else if is_last && operation.matches('"').count() % 2 == 0 {
            // With no `;` to end it, the operation ends at a `moves` outside its quotes.
            let unquoted = operation.rfind('"').map_or(0, |quote| quote + 1);
            let (operands, moves) = split_moves(&operation[unquoted..]);
            (without_moves, setup.moves) = (&operation[..unquoted + operands.len()], moves);
        }
        match opcode_and_operands(without_moves) {
            ("hmvc", number) => read_halfmoves(number, setup)?,
            ("fmvn", number) => read_move_number(number, setup)?,
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn read_halfmoves(word: &str, setup: &mut Setup) -> Result<(), Error> {
    setup.clocks.halfmoves = read_clock(word, "halfmove clock")?;
    Ok(())
}

pub(super) fn read_move_number(word: &str, setup: &mut Setup) -> Result<(), Error> {
    setup.clocks.move_number = read_clock(word, "move number")?.max(1);
    Ok(())
}

fn read_clock(word: &str, name: &str) -> Result<u32, Error> {
    word.parse().map_err(|_| {
        error!(
            Malformed,
            "the {name} is {}, expected a number from 0 to {}",
            Quoted(word),
            u32::MAX
        )
    })
}
