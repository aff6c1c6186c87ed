//! The exchange's side of the gateway. All connections share it, and it outlasts each of them.

pub mod flood_control;
pub mod memory;
pub mod reply_queue;
pub mod sent;
pub mod trading;
pub mod variation;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CString;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Instant;

use schemetool_market::spectra::streams::Stream;

use self::flood_control::FloodControl;
use self::memory::{Counts, Memory};
use self::sent::SentLog;
use self::trading::Trading;
use self::variation::Variation;
use crate::error::FeedError;
use crate::feeds::catalog::Catalog;
use crate::feeds::stream_log::StreamLog;
use crate::feeds::view::View;
use crate::log::{self, Host};
use crate::options::Options;
use crate::schedule::{Clock, Outage};
use crate::simulation::Simulation;
use crate::strict::rules::Strictness;

pub struct Exchange {
    pub catalog: Catalog,
    /// If the feeds have an `exchange.ini`.
    pub trading: Option<Box<Trading>>,
    pub memory: Memory,
    /// By name.
    services: BTreeMap<String, ServiceState>,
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

impl Context<'_> {
    /// The log from which a listener with this view is served.
    pub fn stream(&mut self, name: &str, view: &View) -> Result<Arc<StreamLog>, FeedError> {
        let Exchange { catalog, trading, variation, .. } = &mut *self.exchange;
        let (Some(trading), Some(stream)) = (trading, Stream::named(name)) else { return catalog.stream(name) };
        trading.catch_up(self.clock, self.now);
        let random = variation.as_ref().map(|variation| variation.for_run(name));
        trading.simulation.open(stream, name, view, random, catalog)
    }
}

/// What a service has been sent, through any publisher.
#[derive(Default)]
pub struct ServiceState {
    pub flood_control: FloodControl,
    /// By request.
    answers: Counts,
}

impl ServiceState {
    /// How many answers the request has had before this one.
    pub fn next_answer(&mut self, request: &str) -> usize {
        self.answers.add(request) as usize
    }
}

impl Exchange {
    pub fn new(options: Options, host: Host, memory: Memory) -> Result<Self, String> {
        if options.start.zip(options.stop).is_some_and(|(start, stop)| stop <= start) {
            return Err("the run must stop later than it starts".into());
        }
        let mut catalog = Catalog::new(options.feeds, options.files, options.recordings, options.encoding)?;
        let mut simulation =
            Simulation::new(&mut catalog, options.start, options.stop, host).map_err(|fault| fault.0)?;
        let is_simulated = |stream: &str| simulation.is_some() && Stream::named(stream).is_some();
        if let Some(unknown) = options.hold.iter().find(|stream| !catalog.has_stream(stream) && !is_simulated(stream)) {
            return Err(format!("the clock is to be held until `{unknown}` is online, but that stream has no feed"));
        }
        if let Some(seed) = options.seed {
            host.announce(&format!("where the exchange's behaviour is unconfirmed, the seed {seed} chooses it"));
        }
        if let Some(folder) = &options.record {
            let simulation = simulation
                .as_mut()
                .ok_or("only the simulated exchange can write recordings, and the feeds have no exchange.ini")?;
            simulation.record(folder, &mut catalog).map_err(|fault| fault.0)?;
        }
        let variation = options.seed.map(Variation::new);
        Ok(Self {
            catalog,
            trading: simulation.map(|simulation| Box::new(Trading::new(simulation, variation.as_ref()))),
            start: options.start,
            stop: options.stop,
            hold: options.hold,
            memory,
            services: BTreeMap::new(),
            login: None,
            outage: None,
            sent: SentLog::open(options.sent.as_deref(), host)?,
            requests: BTreeSet::new(),
            variation,
            host,
            drop_after: options.drop_after,
        })
    }

    pub fn service(&mut self, name: &str) -> &mut ServiceState {
        if !self.services.contains_key(name) {
            self.services.insert(name.into(), ServiceState::default());
        }
        self.services.get_mut(name).expect("it has just been added")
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

    pub fn save_recordings(&mut self) {
        if let Some(trading) = &mut self.trading {
            trading.simulation.save_recordings();
        }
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
