use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use schemetool_runtime::{Layout, Reply, Request};

use super::failure::{Failure, MaybeExecuted, NotExecuted};
use super::requests::{Callback, CommandType, PublisherState, RequestTracker, SharedCallback};
use crate::error::HandlerResult;

/// Posts commands to one service, also from inside a handler. A clone is cheap.
///
/// It closes when the last clone is gone and every command has had its outcome. It stays on its client's thread:
///
/// ```compile_fail,E0277
/// fn elsewhere(publisher: schemetool_client::Publisher<()>) {
///     std::thread::spawn(move || drop(publisher));
/// }
/// ```
pub struct Publisher<S>(pub(super) Rc<RefCell<RequestTracker<S>>>);

impl<S> Publisher<S> {
    /// Sends a request, once. Unless this fails, `on_outcome` runs exactly once, from inside `poll`.
    ///
    /// A request that has no reply does not compile here; see [`send`](Self::send):
    ///
    /// ```compile_fail,E0080
    /// # schemetool_runtime::doc_example!();
    /// impl schemetool_runtime::Request for Quote {
    ///     type Reply = schemetool_runtime::NoReply;
    /// }
    /// # let client = schemetool_client::Client::<()>::builder().open().unwrap();
    /// # let exchange = client.publisher("ORDERS").open().unwrap();
    /// exchange.post(&Quote::default(), |_, _| Ok(())).unwrap();
    /// ```
    ///
    /// # Errors
    /// If nothing was sent, as while the link is down. Then `on_outcome` never runs.
    #[inline]
    pub fn post<R: Request>(
        &self,
        request: &R,
        on_outcome: impl FnOnce(&mut S, Result<R::Reply, Failure>) -> HandlerResult + 'static,
    ) -> Result<(), NotExecuted> {
        const { assert!(R::EXPECTS_REPLY, "this request has no reply: use `send`") };
        let mut tracker = self.0.borrow_mut();
        let sent = tracker.post(CommandType::of::<R>(), request.as_bytes())?;
        let decode = |(id, bytes): (u32, &[u8])| {
            R::Reply::decode(id, bytes).map_err(|cause| MaybeExecuted::Unreadable(cause.to_string()).into())
        };
        let callback = Callback::Own(Box::new(move |state, reply| on_outcome(state, reply.and_then(decode))));
        match sent {
            Some(sent) => tracker.await_reply(sent, callback),
            None => tracker.enqueue(CommandType::of::<R>(), request.as_bytes(), callback),
        }
        Ok(())
    }

    /// Sends a command, once, and asks for no reply. It is never queued.
    ///
    /// # Errors
    /// If it was not sent, or the library failed on the way.
    pub fn send<R: Request>(&self, command: &R) -> Result<(), Failure> {
        self.0.borrow_mut().transmit(CommandType::of::<R>(), command.as_bytes(), None, false)
    }

    /// Whether it is open, with its reply listener, and the streams that it waits for are online.
    pub fn is_ready(&self) -> bool {
        self.0.borrow().is_ready()
    }

    /// Its timeout, if it has never been ready.
    pub(crate) fn time_to_start(&self) -> Option<Duration> {
        let tracker = self.0.borrow();
        (!tracker.has_been_ready && tracker.state != PublisherState::Closed).then_some(tracker.timeout)
    }
}

/// For a caller that fills commands by field name. A `table` is an index in the layout, which holds until the next break.
#[doc(hidden)]
impl<S> Publisher<S> {
    pub fn layout(&self) -> Layout {
        self.0.borrow().layout.clone()
    }

    /// Whether a command would leave now.
    #[inline]
    pub fn check(&self) -> Result<(), NotExecuted> {
        self.0.borrow().check(false)
    }

    /// It is never queued.
    #[inline]
    pub fn post_table(
        &self,
        table: usize,
        data: &[u8],
        on_outcome: &SharedCallback<S>,
        number: u64,
    ) -> Result<(), NotExecuted> {
        let mut tracker = self.0.borrow_mut();
        let sent = tracker.request(CommandType::Table(table), data)?;
        tracker.await_reply(sent, Callback::Shared(Rc::clone(on_outcome), number));
        Ok(())
    }

    pub fn send_table(&self, table: usize, data: &[u8]) -> Result<(), Failure> {
        self.0.borrow_mut().transmit(CommandType::Table(table), data, None, false)
    }
}

impl<S> Clone for Publisher<S> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<S> fmt::Debug for Publisher<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Publisher").field("is_ready", &self.is_ready()).finish_non_exhaustive()
    }
}
