//! What outlasts `cg_env_close`: it belongs to the process, or to one gateway inside it.

use std::collections::{HashMap, HashSet};

#[derive(Clone, Default)]
pub struct Memory {
    /// The records delivered while `SCHEMETOOL_DROP_AFTER` was set.
    pub records: u64,
    /// Whether any feed has been played to its end.
    pub has_reached_an_end: bool,
    /// Each `[drop]` that has happened, by its stream and its place among the script's steps.
    pub drops: HashSet<(String, usize)>,
    /// For each order log, the life and revision up to which an order book has followed it.
    pub books: HashMap<String, (u32, i64)>,
    /// For each recording, how many entries there are to the end of its last break that has been played.
    pub recorded_breaks: HashMap<String, u64>,
    posts: HashMap<String, u64>,
}

impl Memory {
    pub fn count_post(&mut self, request: &str) {
        *self.posts.entry(request.into()).or_default() += 1;
    }

    pub fn posts(&self, request: &str) -> u64 {
        self.posts.get(request).copied().unwrap_or(0)
    }
}
