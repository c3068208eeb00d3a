//! Small random numbers, by xorshift. Every search starts with the same, so its answer can be repeated.

pub(super) struct Dice(u64);

impl Dice {
    pub const fn new() -> Self {
        Self(0x9e37_79b9_7f4a_7c15)
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 ^= self.0 << 7;
        self.0 ^= self.0 >> 9;
        self.0
    }

    /// From 0.
    #[inline]
    pub fn below(&mut self, sides: i32) -> i32 {
        (((self.bits() & 0xffff_ffff) * sides as u64) >> 32) as i32
    }
}
