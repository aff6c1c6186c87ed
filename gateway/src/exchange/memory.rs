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
    posts: Counts,
}

impl Memory {
    pub fn count_post(&mut self, request: &str) {
        self.posts.add(request);
    }

    pub fn posts(&self, request: &str) -> u64 {
        self.posts.of(request)
    }
}

/// How often each name has come. There are few, and each post looks one up.
#[derive(Clone, Default)]
pub struct Counts(Vec<(String, u64)>);

impl Counts {
    pub fn of(&self, name: &str) -> u64 {
        self.0.iter().find(|(known, _)| known == name).map_or(0, |&(_, count)| count)
    }

    /// Gives the count before it.
    pub fn add(&mut self, name: &str) -> u64 {
        let Some((_, count)) = self.0.iter_mut().find(|(known, _)| known == name) else {
            self.0.push((name.into(), 1));
            return 0;
        };
        *count += 1;
        *count - 1
    }
}
