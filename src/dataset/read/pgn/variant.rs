//! The rules that a game is played by, from its `Variant` tag or column.

use crate::Error;
use crate::error::{Quoted, error};

/// Names of standard chess, once the word "chess" is taken out. Some exports put the speed here.
const STANDARD: &str = "standard std normal regular classic classical orthodox traditional default \
    fide fromposition odds thematic none nan null ultrabullet bullet blitz rapid daily \
    correspondence";

/// An error for any variant but standard chess and Chess960.
pub(crate) fn is_chess960(variant: &str) -> Result<bool, Error> {
    if variant.is_empty() {
        return Ok(false);
    }
    let letters = variant.chars().filter(|c| c.is_alphanumeric());
    let name = letters.map(|c| c.to_ascii_lowercase()).collect::<String>().replace("chess", "");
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
