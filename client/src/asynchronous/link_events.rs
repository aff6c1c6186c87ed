//! The readers of link events, who share one handler.

use std::cell::RefCell;
use std::rc::Rc;

use super::channel::UpdateSender;
use crate::event::LinkEvent;

/// A clone is the same list.
#[derive(Clone, Default)]
pub(super) struct LinkReaders(Rc<RefCell<Vec<UpdateSender<LinkEvent>>>>);

impl LinkReaders {
    pub fn add(&self, sender: UpdateSender<LinkEvent>) {
        let mut senders = self.0.borrow_mut();
        senders.retain(|sender| !sender.is_closed());
        senders.push(sender);
    }

    pub fn send(&self, event: &LinkEvent) {
        for sender in self.0.borrow().iter() {
            sender.push(event.clone());
        }
    }
}

#[test]
fn readers_that_are_gone_do_not_pile_up() {
    let readers = LinkReaders::default();
    let read = || {
        let (sender, updates) = UpdateSender::new(1, Default::default(), ());
        readers.add(sender);
        updates
    };
    let _kept = read();
    for _ in 0..100 {
        drop(read());
    }
    assert_eq!(readers.0.borrow().len(), 2);
}
