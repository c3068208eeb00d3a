pub const POISON: &str = "poison";
