//! Where callbacks deliver.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;

use crate::event::{OwnedEvent, SessionEvent};

/// It breaks to take no more for now.
type Receiver<'a> = dyn FnMut(SessionEvent<'_>) -> ControlFlow<()> + 'a;

/// Hands events to a receiver while one is lent, and otherwise keeps them in order.
#[derive(Default)]
pub struct Inbox {
    receiver: Cell<Option<NonNull<Receiver<'static>>>>,
    backlog: RefCell<VecDeque<OwnedEvent>>,
    /// On its way around the library's frames, through which it must not unwind.
    panic: Cell<Option<Box<dyn Any + Send>>>,
}

impl Inbox {
    pub fn deliver(&self, event: SessionEvent<'_>) {
        self.deliver_made(|| event);
    }

    /// The event is made where it is needed, since copying one costs as much as delivering it.
    #[inline(always)]
    pub fn deliver_made<'a>(&self, event: impl FnOnce() -> SessionEvent<'a>) {
        let Some(mut receiver) = self.receiver.take() else {
            return self.backlog.borrow_mut().push_back(OwnedEvent::new(event()));
        };
        // SAFETY: `lend` holds the receiver's unique borrow while it is set, and it is taken out for the call.
        match catch_unwind(AssertUnwindSafe(|| unsafe { receiver.as_mut() }(event()))) {
            Ok(ControlFlow::Continue(())) if self.is_empty() => self.receiver.set(Some(receiver)),
            Ok(_) => {}
            Err(panic) => self.panic.set(Some(panic)),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.backlog.borrow().is_empty()
    }

    /// Between two callbacks: whether the next event would go straight to a receiver.
    #[inline]
    pub fn is_lent(&self) -> bool {
        self.receiver.get().is_some()
    }

    /// Gives the receiver what was kept, until it breaks.
    pub fn drain(&self, receiver: &mut Receiver<'_>) -> ControlFlow<()> {
        let next = || self.backlog.borrow_mut().pop_front();
        while let Some(event) = next() {
            event.lend(&mut *receiver)?;
        }
        ControlFlow::Continue(())
    }

    /// Runs a call of the library, whose callbacks reach the receiver directly unless older events wait.
    pub fn lend<T>(&self, receiver: &mut Receiver<'_>, call: impl FnOnce() -> T) -> T {
        struct Lent<'a>(&'a Inbox);
        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                self.0.receiver.set(None);
            }
        }
        // SAFETY: only the lifetime changes, and `Lent` takes the pointer back before that ends.
        let pointer =
            unsafe { std::mem::transmute::<NonNull<Receiver<'_>>, NonNull<Receiver<'static>>>(receiver.into()) };
        let lent = Lent(self);
        self.receiver.set(self.is_empty().then_some(pointer));
        let result = call();
        drop(lent);
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
        result
    }
}
