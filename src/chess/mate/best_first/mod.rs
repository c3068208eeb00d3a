//! The best-first search, which suggests deep mates, and the certifier that proves them.

pub(super) mod certifier;
pub(super) mod dfpn;
pub(super) mod estimate;
pub(super) mod prospects;
