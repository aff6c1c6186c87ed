//! How far a feed has been read.

use std::sync::Arc;

use schemetool_model::Scheme;
use schemetool_recording::file::Entry;
use schemetool_runtime::stream::Event;

use super::stream_log::LogCursor;
use crate::error::FeedError;

/// The life number of a feed that has none.
const FIRST_LIFE: u32 = 1;

#[derive(Clone, Default)]
pub struct FeedPosition {
    pub entries: u64,
    life: Option<u32>,
    pub server: Option<Arc<Scheme>>,
    pub is_past_snapshot: bool,
    pub in_transaction: bool,
}

impl FeedPosition {
    /// Reads from the start, past the first scheme and until `is_far_enough`. `on_entry` sees what is passed.
    pub fn seek(
        cursor: &mut LogCursor,
        is_far_enough: impl Fn(&Self) -> bool,
        mut on_entry: impl FnMut(&Entry<'_>),
    ) -> Result<Self, FeedError> {
        cursor.rewind()?;
        let mut position = Self::default();
        while position.server.is_none() || !is_far_enough(&position) {
            let Some((_, entry)) = cursor.next_entry()? else { break };
            position.pass(&entry);
            on_entry(&entry);
        }
        Ok(position)
    }

    #[inline]
    pub fn pass(&mut self, entry: &Entry<'_>) {
        self.entries += 1;
        match entry {
            Entry::Scheme(scheme) => self.server = Some(Arc::clone(scheme)),
            Entry::Event(Event::Life(life, _)) if self.life != Some(*life) => {
                self.life = Some(*life);
                self.is_past_snapshot = false;
            }
            Entry::Event(Event::Online) => self.is_past_snapshot = true,
            Entry::Event(Event::Begin) => self.in_transaction = true,
            Entry::Event(Event::Commit) => self.in_transaction = false,
            Entry::Event(_) => {}
        }
    }

    pub fn life(&self) -> u32 {
        self.life.unwrap_or(FIRST_LIFE)
    }

    /// Whether a listener could start here.
    pub fn is_settled(&self) -> bool {
        self.server.is_some() && !self.in_transaction
    }
}
