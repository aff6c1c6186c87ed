//! One's own part of a public book. The two come in different streams, so a change counts only once the book has reached its time.

use std::collections::VecDeque;

use super::tracked::Resting;
use crate::depth::Depth;
use crate::price::Price;
use crate::side::Side;

#[derive(Default)]
pub(super) struct Shown {
    pub depth: Depth,
    /// Each with its time.
    waiting: VecDeque<(i64, Side, Price, i64)>,
}

impl Shown {
    pub fn replace(&mut self, time: i64, side: Side, old: Option<Resting>, new: Option<Resting>) {
        self.waiting.extend(new.map(|new| (time, side, new.price, new.visible)));
        self.waiting.extend(old.map(|old| (time, side, old.price, -old.visible)));
    }

    /// Several steps may have one time, so a change of the book's own time counts only if the book has changed that level at that time.
    /// Tells whether any change still waits.
    #[inline]
    pub fn follow_book(&mut self, book_time: i64, has_changed: impl Fn(Side, Price) -> bool) -> bool {
        let mut at = 0;
        while let Some(&(time, side, price, change)) = self.waiting.get(at).filter(|change| change.0 <= book_time) {
            if time < book_time || has_changed(side, price) {
                self.depth.change(side, price, change);
                self.waiting.remove(at);
            } else {
                at += 1;
            }
        }
        !self.waiting.is_empty()
    }
}
