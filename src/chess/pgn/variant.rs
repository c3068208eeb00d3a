//! The rules that a game is played by, from its `Variant` tag or column.

use crate::Error;
use crate::base::error::{Quoted, error};

/// Names of standard chess, once the word "chess" is taken out. Some exports put the speed here.
const STANDARD: &str = "standard std normal regular classic classical orthodox traditional default \
    fide fromposition odds thematic none nan null ultrabullet bullet blitz rapid daily \
    correspondence";

/// Other variants, as servers and engines name them.
const OTHERS: &str = "atomic anti crazyhouse bughouse horde kingofthehill koth racingkings threecheck \
    3check fivecheck 5check suicide giveaway losers losing duck fogofwar dark kriegspiel wild \
    wildcastle shatranj makruk sittuyin shogi xiangqi janggi capablanca gothic seirawan grand \
    placement extinction nocastle nocastling fairy fourplayer 4player spell torpedo setup knightmate \
    berolina losalamos shuffle";

fn simplified(variant: &str) -> String {
    let letters = variant.chars().filter(|c| c.is_alphanumeric());
    letters.map(|c| c.to_ascii_lowercase()).collect::<String>().replace("chess", "")
}

/// Whether it is the name of any variant that we know of, be it one that we answer or not.
pub(crate) fn is_known_variant(variant: &str) -> bool {
    let name = simplified(variant);
    // Such as `atomic960` or `wild/5`.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    is_chess960(variant).is_ok() || OTHERS.split_whitespace().any(|other| other == name)
}

/// An error for any variant but standard chess and Chess960.
pub(crate) fn is_chess960(variant: &str) -> Result<bool, Error> {
    if variant.is_empty() {
        return Ok(false);
    }
    let name = simplified(variant);
    match name.as_str() {
        "" => Ok(false),
        "960" | "frc" | "freestyle" | "wildfr" | "full" | "9lx" => Ok(true),
        _ if name.starts_with("fischer") || name.starts_with("fisher") => Ok(true),
        _ if STANDARD.split(' ').any(|known| known == name) => Ok(false),
        _ => Err(error!(
            Unsupported,
            "the variant {} is neither standard chess nor Chess960",
            Quoted(variant)
        )),
    }
}

/// Refuses to assume the usual start for a game whose variant has starts of its own.
pub(crate) fn check_usual_start(variant: &str) -> Result<(), Error> {
    if !variant.is_empty() && (is_chess960(variant)? || simplified(variant) == "fromposition") {
        return Err(error!(
            Malformed,
            "the game is of the variant {}, but has no FEN to start from",
            Quoted(variant)
        ));
    }
    Ok(())
}
