//! What the best-first search believes about a position. None of it is ever taken for a proof.

/// Proof numbers: how much work it looks like to prove a mate, and to refute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Numbers {
    pub proof: u32,
    pub disproof: u32,
}

impl Numbers {
    /// The numbers have 24 bits.
    pub const INFINITE: u32 = (1 << 24) - 1;
    pub const PROVEN: Self = Self { proof: 0, disproof: Self::INFINITE };
    pub const REFUTED: Self = Self { proof: Self::INFINITE, disproof: 0 };
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    /// Of the latest search that decided nothing. The proof number is zero if there was none.
    pub numbers: Numbers,
    pub mate_within: u8,
    /// There is no mate in fewer moves than this.
    pub needs: u8,
    /// The place of the attacker's mating move among the legal ones.
    pub key: u8,
    /// The logarithm of the positions that it took.
    pub work: u8,
}

impl Estimate {
    pub const BLANK: Self =
        Self { numbers: Numbers::PROVEN, mate_within: u8::MAX, needs: 0, key: 0, work: 0 };

    /// Two bytes, and a word.
    pub fn pack(self) -> ([u8; 2], u64) {
        let Self { numbers: Numbers { proof, disproof }, mate_within, needs, key, work } = self;
        let bounds = u64::from(u16::from_le_bytes([mate_within, needs]));
        ([key, work], u64::from(proof) | u64::from(disproof) << 24 | bounds << 48)
    }

    #[inline(always)]
    pub fn unpack([key, work]: [u8; 2], word: u64) -> Self {
        let [proof, disproof] = [word, word >> 24].map(|bits| bits as u32 & Numbers::INFINITE);
        let [.., mate_within, needs] = word.to_le_bytes();
        Self { numbers: Numbers { proof, disproof }, mate_within, needs, key, work }
    }
}
