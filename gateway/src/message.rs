use std::sync::Arc;
use std::time::Instant;

use crate::descriptors::Descriptors;

/// A message on its way to a callback. It lives on the stack of the call that delivers it, so it
/// outlasts a listener that its own callback destroys.
#[derive(Default)]
pub struct Message {
    pub kind: u32,
    /// From `malloc`, and so aligned for any record.
    pub data: Vec<u8>,
    pub nulls: Vec<u8>,
    pub index: usize,
    pub id: u32,
    pub rev: i64,
    pub user_id: u32,
    /// Keeps the table's name alive.
    pub descriptors: Option<Arc<Descriptors>>,
}

impl Message {
    pub fn set(&mut self, kind: u32, parts: &[&[u8]]) -> Step {
        self.kind = kind;
        self.data.clear();
        parts.iter().for_each(|part| self.data.extend_from_slice(part));
        Step::Deliver
    }

    #[inline]
    pub fn set_table(&mut self, descriptors: &Arc<Descriptors>, index: usize) {
        (self.index, self.id) = (index, descriptors.tables.get(index).map_or(0, |&(id, _)| id));
        if !self.descriptors.as_ref().is_some_and(|held| Arc::ptr_eq(held, descriptors)) {
            self.descriptors = Some(Arc::clone(descriptors));
        }
    }
}

/// What a listener does next.
pub enum Step {
    /// The message is filled in.
    Deliver,
    /// Nothing is due before this, or ever.
    Wait(Option<Instant>),
    /// It closes, for this reason.
    Close(u32),
}
