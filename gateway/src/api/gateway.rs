use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use schemetool_client::Library;
use schemetool_recording::instant::{from_nanos, to_nanos};
use schemetool_runtime::Message;
use schemetool_runtime::stream::Event;

use crate::exchange::sent::Sent;
use crate::ffi::InProcess;
use crate::objects::environment::Environment;

/// The gateway inside this process. Two of them share nothing; a clone is the same one.
///
/// A reference to it converts into the client's [`Library`].
#[derive(Clone)]
pub struct Gateway(pub(super) Arc<Environment>);

impl Gateway {
    /// Every command that has been posted, in order; also those that flood control refused.
    pub fn sent(&self) -> Vec<Sent> {
        self.0.lock().exchange.sent.all().collect()
    }

    /// Those of them that are an `M`.
    pub fn sent_of<M: Message>(&self) -> Vec<M> {
        self.0.lock().exchange.sent.all().filter_map(|sent| sent.read()).collect()
    }

    /// Whether a backtest is over: every stream that a client has asked for has been played to its end, and no
    /// reply is on its way. The client's `run_to_end` also waits for its queues, and fails if a script can never go on.
    pub fn is_played_out(&self) -> bool {
        self.0.lock().is_played_out(self.0.real_time.now())
    }

    /// The feeds' time, as far as they have been played: in a handler, when its row arrived.
    pub fn time(&self) -> Option<SystemTime> {
        self.0.lock().time().map(from_nanos)
    }

    /// Adds events to a stream's log. Its open listeners get them in their turn.
    #[doc(hidden)]
    pub fn append(&self, stream: &str, time: SystemTime, events: &[Event<'_>]) -> Result<(), String> {
        let mut state = self.0.lock_to_change();
        let log = state.exchange.catalog.stream(stream).map_err(|fault| fault.0)?;
        log.append(to_nanos(time), events).map_err(|fault| fault.0)
    }

    /// Lets a test pass real time without waiting.
    #[doc(hidden)]
    pub fn skip_real_time(&self, duration: Duration) {
        self.0.real_time.skip(duration);
    }

    /// How many connections, listeners and publishers there are.
    #[doc(hidden)]
    pub fn objects(&self) -> usize {
        self.0.lock().objects()
    }
}

impl From<&Gateway> for Library {
    fn from(gateway: &Gateway) -> Self {
        Self::embedded(Arc::new(InProcess(Arc::clone(&gateway.0))))
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway").finish_non_exhaustive()
    }
}
