//! Positions and moves as the numbers that a neural network takes, and games that play themselves.

mod actions;
mod encoding;
mod planes;
mod sample;
mod self_play;
mod timeline;

pub(crate) use actions::{Action, Actions};
pub(crate) use encoding::Encoding;
pub(crate) use sample::{Sample, Samples};
pub(crate) use self_play::{End, Observations, SelfPlay};
pub(crate) use timeline::Timeline;
