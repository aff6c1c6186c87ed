//! What outlasts `cg_env_close`: it belongs to the process, or to one gateway inside it.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::error::lock;

#[derive(Default)]
pub struct Memory {
    /// The records delivered while `SCHEMETOOL_DROP_AFTER` was set.
    pub records: AtomicU64,
    /// Whether any feed has been played to its end.
    pub has_reached_an_end: AtomicBool,
    pub warnings: Mutex<HashSet<String>>,
    /// Each `[drop]` that has happened, by its stream and its place among the steps.
    pub drops: Mutex<HashSet<(String, usize)>>,
    /// For each order log, the life and revision up to which an order book has followed it.
    pub books: Mutex<HashMap<String, (u32, i64)>>,
    posts: Mutex<HashMap<String, u64>>,
}

impl Memory {
    pub fn count_post(&self, request: &str) {
        *lock(&self.posts).entry(request.into()).or_default() += 1;
    }

    pub fn posts(&self, request: &str) -> u64 {
        lock(&self.posts).get(request).copied().unwrap_or(0)
    }
}
