//! Answers that rows state, and whether ours agree.

use std::fmt;

use crate::chess::MateStatus;
use crate::chess::notation::epd_operations;
use crate::wire::{convert, proto};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Claim {
    Perft {
        depth: u32,
        nodes: u64,
    },
    /// The shortest mate is this long. With `defending`, the side to move suffers it.
    Mate {
        moves: u32,
        defending: bool,
        key: Option<String>,
    },
}

impl Claim {
    /// The claims among an EPD line's operations, shallowest first.
    pub fn in_epd(text: &str) -> Vec<Self> {
        let claim = |(opcode, operand): (&str, &str)| {
            let operand = operand.split_whitespace().next()?.trim_matches('"');
            let signed = match opcode {
                "bm" => operand.strip_prefix('#')?.to_owned(),
                "dm" => operand.to_owned(),
                "ce" if operand.contains('M') => operand.replace('M', ""),
                _ => {
                    return Some(Self::Perft {
                        depth: opcode.strip_prefix('D')?.parse().ok()?,
                        nodes: operand.parse().ok()?,
                    });
                }
            };
            let moves: i32 = signed.parse().ok().filter(|&moves| moves != 0)?;
            Some(Self::Mate { moves: moves.unsigned_abs(), defending: moves < 0, key: None })
        };
        let mut claims: Vec<Self> = epd_operations(text).filter_map(claim).collect();
        claims.sort_by_key(Self::depth);
        claims.dedup();
        claims
    }

    /// A Lichess puzzle's line starts with the opponent's move, and a mate puzzle's ends in mate.
    pub fn in_puzzle<'a>(line: &str, mut cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let is_mate_theme = |word: &str| {
            word.split_at_checked(6).is_some_and(|(name, length)| {
                name.eq_ignore_ascii_case("mateIn") && length.parse::<u8>().is_ok()
            })
        };
        let key = line.split_whitespace().nth(1)?;
        cells.any(|cell| cell.split(|c: char| !c.is_ascii_alphanumeric()).any(is_mate_theme)).then(
            || Self::Mate {
                moves: line.split_whitespace().count() as u32 / 2,
                defending: false,
                key: Some(key.to_owned()),
            },
        )
    }

    pub fn depth(&self) -> u32 {
        match *self {
            Self::Perft { depth, .. } => depth,
            Self::Mate { moves, .. } => moves,
        }
    }

    /// `None` where time ran out.
    pub fn agrees_with(&self, detail: &proto::BoardDetail) -> Option<bool> {
        match self {
            Self::Perft { nodes, .. } => Some(detail.perft_nodes? == *nodes),
            Self::Mate { moves, key, .. } => {
                let mate = detail.mate.as_ref()?;
                let is_key = |key: &String| {
                    mate.keys.iter().any(|ours| ours.uci == *key || ours.san == *key)
                };
                match convert::mate_status(mate.status())? {
                    MateStatus::Found => {
                        Some(mate.mate_in == *moves && key.as_ref().is_none_or(is_key))
                    }
                    MateStatus::None => Some(false),
                    MateStatus::Unknown => None,
                }
            }
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Perft { depth, nodes } => write!(f, "D{depth} {nodes}"),
            Self::Mate { moves, defending, .. } => {
                write!(f, "#{}{moves}", if *defending { "-" } else { "" })
            }
        }
    }
}
