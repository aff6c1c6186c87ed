/// SplitMix64. It is written out, so that a seed means the same on every machine and with any dependencies.
#[derive(Default)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From 0, and below `end`.
    pub fn below(&mut self, end: i64) -> i64 {
        (self.next_u64() % end as u64) as i64
    }

    pub fn one_in(&mut self, chances: u64) -> bool {
        self.next_u64().is_multiple_of(chances)
    }

    pub fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as i64) as usize]
    }

    pub fn split(&mut self) -> Self {
        Self(self.next_u64())
    }
}
