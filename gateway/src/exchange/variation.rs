//! A seed's choices among the behaviours that the library's documents allow.

use std::collections::HashMap;

pub struct Variation {
    seed: u64,
    /// By stream.
    openings: HashMap<String, u64>,
}

impl Variation {
    pub fn new(seed: u64) -> Self {
        Self { seed, openings: HashMap::new() }
    }

    /// Whether an order book's scheme has the snapshot's tables ahead of the log's.
    pub fn puts_snapshot_first(&self) -> bool {
        self.seed % 2 == 1
    }

    /// Whether a stream or service that is refused only goes to ERROR, as at the exchange.
    pub fn hides_causes(&self) -> bool {
        self.seed / 2 % 2 == 1
    }

    /// The choices for one opening of a stream. They do not depend on what other streams do.
    pub fn for_opening(&mut self, stream: &str) -> Random {
        let openings = self.openings.entry(stream.into()).or_default();
        *openings += 1;
        let mut random = Random(self.seed);
        for part in stream.bytes().map(u64::from).chain([*openings]) {
            random = Random(random.next() ^ part);
        }
        random
    }
}

/// SplitMix64. It is written out, so that a seed means the same on every machine and with any dependencies.
#[derive(Default)]
pub struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn one_in(&mut self, chances: u64) -> bool {
        self.next().is_multiple_of(chances)
    }

    pub fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[(self.next() % options.len() as u64) as usize]
    }

    pub fn split(&mut self) -> Self {
        Self(self.next())
    }
}
