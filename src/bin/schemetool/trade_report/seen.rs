//! Tells new ids from those that a stream sends again, in bounded memory.

use std::collections::VecDeque;

/// Ids rise within an instrument. One that comes late is still known to be new, unless so many have passed it.
const KEPT: usize = 1024;

/// The highest ids so far, in order, each after its session.
#[derive(Default)]
pub struct Seen(VecDeque<(i32, i64)>);

impl Seen {
    pub fn is_new(&mut self, session: i32, id: i64) -> bool {
        let Err(at) = self.0.binary_search(&(session, id)) else { return false };
        if self.0.len() < KEPT {
            self.0.insert(at, (session, id));
        } else if at == 0 {
            return false;
        } else {
            self.0.pop_front();
            self.0.insert(at - 1, (session, id));
        }
        true
    }
}

#[test]
fn a_long_log_is_new_only_once() {
    let mut seen = Seen::default();
    assert!((0..5000).all(|id| seen.is_new(1, id * 2)));
    assert!((0..5000).all(|id| !seen.is_new(1, id * 2)));
    assert!(seen.is_new(1, 9001) && !seen.is_new(1, 9001) && seen.is_new(2, 0));
    assert_eq!(seen.0.len(), KEPT);
}
