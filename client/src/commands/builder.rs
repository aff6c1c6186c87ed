use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use schemetool_runtime::Request;
use schemetool_runtime::cgate::url::{Settings, Url};

use super::driver::{Heartbeat, PublisherDriver};
use super::publisher::Publisher;
use super::requests::{CommandType, RequestTracker};
use crate::clock::Clock;
use crate::error::{Error, ErrorKind, HandlerResult};
use crate::handlers::queue::Queue;
use crate::status::{Statuses, StreamSet};

/// The settings of a [`Publisher`].
#[must_use = "it does nothing until `open`"]
pub struct PublisherBuilder<S> {
    driver: PublisherDriver<S>,
    requests: Queue<PublisherDriver<S>>,
}

impl<S: 'static> PublisherBuilder<S> {
    pub(crate) fn new(url: String, requests: Queue<PublisherDriver<S>>, statuses: Statuses, clock: Clock) -> Self {
        let publisher = Publisher(Rc::new(RefCell::new(RequestTracker::new(StreamSet::new(statuses), clock))));
        Self { driver: PublisherDriver::new(url, publisher), requests }
    }

    fn setting(mut self, key: &str, value: impl fmt::Display) -> Self {
        self.driver.url = Settings(&self.driver.url).with(key, value);
        self
    }

    /// The generated module's `SCHEME_STRING`. It is required, since only then are replies sure to
    /// have the layout that was compiled.
    pub fn scheme(self, scheme: &str) -> Self {
        self.setting("scheme", scheme)
    }

    /// The commands' category, such as `FORTS_MSG`.
    pub fn category(self, category: &str) -> Self {
        self.setting("category", category)
    }

    /// How long a reply may take. The default is a minute, as the exchange advises.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.setting("timeout", timeout.as_millis().clamp(1, i32::MAX as u128))
    }

    /// Sends at most so many commands in any second, and refuses or queues the rest.
    pub fn rate_limit(self, per_second: usize) -> Self {
        self.driver.publisher.0.borrow_mut().limiter.limit = Some(per_second);
        self
    }

    /// Lets up to `capacity` requests wait, in order, while the link is down or throttled. One that
    /// has waited for `expiry` is never sent, since a late order is dangerous.
    pub fn queue(self, capacity: usize, expiry: Duration) -> Self {
        self.driver.publisher.0.borrow_mut().queueing = Some((capacity, expiry));
        self
    }

    /// It is ready only while these streams are [all online](crate::Handle::are_online), so that nothing is sent on old
    /// data. Until then its queue and `on_ready` wait, and a request that cannot be queued is refused. A heartbeat goes on.
    pub fn wait_for_streams<T: AsRef<str>>(self, streams: impl IntoIterator<Item = T>) -> Self {
        self.driver.publisher.0.borrow_mut().awaited.extend(streams);
        self
    }

    /// Sends `command`, with no reply, whenever the publisher has opened, and then each `period`.
    pub fn heartbeat<R: Request>(mut self, command: R, period: Duration) -> Self {
        let data = command.as_bytes().into();
        let period = self.driver.publisher.0.borrow().clock.period(period);
        self.driver.heartbeat = Some(Heartbeat { kind: CommandType::of::<R>(), data, period, due: None });
        self
    }

    /// Runs whenever the publisher becomes ready: at first, and after each break.
    pub fn on_ready(mut self, handler: impl FnMut(&mut S, &Publisher<S>) -> HandlerResult + 'static) -> Self {
        self.driver.on_ready.push(Box::new(handler));
        self
    }

    /// Runs when a penalty of flood control is over, after the queue has sent what it may.
    pub fn on_penalty_end(mut self, handler: impl FnMut(&mut S, &Publisher<S>) -> HandlerResult + 'static) -> Self {
        self.driver.on_penalty_end.push(Box::new(handler));
        self
    }

    /// Keeps the publisher open from now on, across any break.
    ///
    /// # Errors
    /// If it has no scheme, a setting is impossible, or the client is gone.
    pub fn open(self) -> Result<Publisher<S>, Error> {
        if Settings(&self.driver.url).get("scheme").is_none() {
            return Err(self
                .refusal("it has no scheme")
                .with_help("give it the `SCHEME_STRING` of its generated module"));
        }
        self.open_with_any_scheme()
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::new(ErrorKind::Settings, cause).at(format_args!("publisher {}", Url::address(&self.driver.url)))
    }

    /// For a caller that reads the publisher's layout, and has compiled none.
    #[doc(hidden)]
    pub fn open_with_any_scheme(self) -> Result<Publisher<S>, Error> {
        let refuse = |cause: &str| self.refusal(cause);
        let settings = Settings(&self.driver.url);
        let publisher = self.driver.publisher.clone();
        if publisher.0.borrow().limiter.limit == Some(0) {
            return Err(refuse("a rate limit must be at least 1"));
        }
        let millis = settings.number::<u32>("timeout").map_err(|cause| refuse(&cause))?;
        let timeout = millis.map_or(publisher.0.borrow().timeout, |millis| Duration::from_millis(millis.into()));
        publisher.0.borrow_mut().timeout = timeout;
        let Self { driver, requests } = self.timeout(timeout);
        requests.push(driver).map(|()| publisher)
    }
}

impl<S> fmt::Debug for PublisherBuilder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PublisherBuilder").field(&Url::address(&self.driver.url)).finish_non_exhaustive()
    }
}
