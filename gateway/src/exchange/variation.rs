//! A seed's choices among the behaviours that the library's documents allow.

use std::collections::HashMap;

pub use schemetool_market::random::Random;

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
        let openings = *openings;
        self.for_part(stream, openings)
    }

    /// The choices of the simulated exchange for a stream or a service, which hold for the whole run.
    pub fn for_run(&self, name: &str) -> Random {
        self.for_part(name, 0)
    }

    fn for_part(&self, name: &str, number: u64) -> Random {
        let mut random = Random::new(self.seed);
        for part in name.bytes().map(u64::from).chain([number]) {
            random = Random::new(random.next_u64() ^ part);
        }
        random
    }
}
