//! The exchange's side of the gateway. All connections share it, and it outlasts each of them.

pub mod flood_control;
pub mod memory;
pub mod reply_queue;
pub mod sent;
pub mod variation;

use std::collections::{BTreeSet, HashMap};
use std::ffi::CString;
use std::num::NonZeroU64;
use std::time::Instant;

use self::flood_control::FloodControl;
use self::memory::Memory;
use self::sent::SentLog;
use self::variation::Variation;
use crate::error::FeedError;
use crate::feeds::catalog::Catalog;
use crate::log::{self, Host};
use crate::options::Options;
use crate::schedule::{Clock, Outage};
use crate::strict::rules::Strictness;

pub struct Exchange {
    pub catalog: Catalog,
    pub memory: Memory,
    /// By name.
    pub services: HashMap<String, ServiceState>,
    /// The router's, if it is logged in.
    pub login: Option<Vec<u8>>,
    /// Until a connection has opened after it.
    pub outage: Option<Outage>,
    /// The run's first time, and the first that is no longer played.
    pub start: Option<i64>,
    pub stop: Option<i64>,
    /// The streams that have yet to come online before the clock starts.
    pub hold: Vec<String>,
    pub sent: SentLog,
    /// The messages of every publisher that has been made.
    pub requests: BTreeSet<String>,
    pub variation: Option<Variation>,
    host: Host,
    drop_after: Option<NonZeroU64>,
}

/// What a listener or a service works with, during one call of the library.
pub struct Context<'a> {
    pub exchange: &'a mut Exchange,
    /// That of its connection.
    pub clock: &'a mut Clock,
    pub strictness: Strictness,
    pub now: Instant,
}

/// What a service has been sent, through any publisher.
#[derive(Default)]
pub struct ServiceState {
    pub flood_control: FloodControl,
    /// By request.
    answers: HashMap<String, usize>,
}

impl ServiceState {
    /// How many answers the request has had before this one.
    pub fn next_answer(&mut self, request: &str) -> usize {
        let count = self.answers.entry(request.into()).or_default();
        std::mem::replace(count, *count + 1)
    }
}

impl Exchange {
    pub fn new(options: Options, host: Host, memory: Memory) -> Result<Self, String> {
        if options.start.zip(options.stop).is_some_and(|(start, stop)| stop <= start) {
            return Err("the run must stop later than it starts".into());
        }
        let catalog = Catalog::new(options.feeds, options.files, options.recordings, options.encoding)?;
        if let Some(unknown) = options.hold.iter().find(|stream| !catalog.has_stream(stream)) {
            return Err(format!("the clock is to be held until `{unknown}` is online, but that stream has no feed"));
        }
        if let Some(seed) = options.seed {
            host.announce(&format!("its guesses vary by the seed {seed}"));
        }
        Ok(Self {
            catalog,
            start: options.start,
            stop: options.stop,
            hold: options.hold,
            memory,
            services: HashMap::new(),
            login: None,
            outage: None,
            sent: SentLog::open(options.sent.as_deref(), host)?,
            requests: BTreeSet::new(),
            variation: options.seed.map(Variation::new),
            host,
            drop_after: options.drop_after,
        })
    }

    pub fn hides_causes(&self) -> bool {
        self.variation.as_ref().is_some_and(Variation::hides_causes)
    }

    /// A feed's fault, as a program may ask for it. It is logged unless a client in process will ask and be told.
    #[cold]
    pub fn report(&self, FeedError(fault): &FeedError) -> CString {
        if self.host != Host::InProcess || self.hides_causes() {
            log::own(fault);
        }
        CString::new(fault.replace('\0', "")).unwrap_or_default()
    }

    pub fn note_online(&mut self, stream: &str) {
        self.hold.retain(|awaited| awaited != stream);
    }

    /// Counts a record. True once, for the one after which the connection is to break.
    #[inline]
    pub fn is_last_before_drop(&mut self) -> bool {
        let Some(limit) = self.drop_after else { return false };
        self.memory.records += 1;
        self.memory.records == limit.get()
    }
}
