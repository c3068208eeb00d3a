//! Holds a position and plays a move. It needs no feature.
//!
//! `cargo run --no-default-features --example position`

use queenside::chess::{Move, Position, Verdict};

fn main() -> Result<(), queenside::Error> {
    let mut position: Position = "startpos moves f3 e5 g4".parse()?;
    for mv in position.legal_moves() {
        print!("{} ", position.san(mv));
    }

    let mate: Move = position.parse_move("Qh4")?;
    position.play(mate)?;
    assert_eq!(position.verdict(), Verdict::Checkmate);
    println!("\nAfter {mate}: {position}");
    Ok(())
}
