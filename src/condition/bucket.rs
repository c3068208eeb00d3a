//! `bucket(value, n)`. People split datasets by it, so it must never change: it is 64-bit FNV-1a of the
//! value's text, mixed by SplitMix64's finaliser, modulo `n`.

use std::num::NonZeroU64;

use super::scalar::Scalar;

/// A number goes by its digits, so that it is in the same bucket whether a format has it as text or not.
pub(super) fn bucket(value: Scalar, buckets: NonZeroU64) -> Option<u64> {
    let text = match value {
        Scalar::Truth(truth) => truth.to_string().into(),
        Scalar::Number(number) if number.as_whole().is_none() => {
            number.to_float().to_string().into()
        }
        other => other.into_text()?,
    };
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    let hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    Some((hash ^ hash >> 31) % buckets)
}
