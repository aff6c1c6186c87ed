//! One listener: its tracker, its store and its subscribers.

use std::time::Instant;

use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position, RESTART, Revisions};

use super::fan_out::FanOut;
use super::restore::Restore;
use super::resume::{Change, ResumeTracker, StreamError};
use super::skipped::Skipped;
use super::start::Start;
use super::store::SharedStore;
use super::subscriber::Subscriber;
use crate::error::{Error, ErrorKind};
use crate::event::{FirstOpening, ListenerId, SessionEvent};
use crate::handlers::HandlerRunner;
use crate::replica::sink::SinkEvent;

pub struct Stream<S> {
    pub id: ListenerId,
    pub url: String,
    mode: Mode,
    start: Start,
    first_opening: FirstOpening,
    tracker: ResumeTracker,
    sinks: Sinks<S>,
}

/// Where a tracker's changes go.
struct Sinks<S> {
    fan_out: FanOut<S>,
    /// With one, the listener is not shared.
    store: Option<SharedStore>,
}

impl<S> Sinks<S> {
    /// The store goes first, so that no handler hears of a commit that a restart would bring again.
    #[inline(always)]
    fn apply(&mut self, change: Change<'_>, runner: &mut HandlerRunner<'_, S>) {
        if self.fan_out.ignores(&change) {
            return;
        }
        if let Change::Event(Event::ClearDeleted(table, RESTART)) = change
            && self.fan_out.is_reset_by_restart_of(table)
        {
            // The clear is not stored, or a restart would take the rows that follow it for new ones.
            self.save(Change::Abort, runner);
            return self.fan_out.await_snapshot(runner);
        }
        if self.store.is_some() {
            self.save(change, runner);
        }
        self.fan_out.apply(change, runner);
    }

    #[inline(never)]
    fn save(&mut self, change: Change<'_>, runner: &mut HandlerRunner<'_, S>) {
        let Some(store) = &self.store else { return };
        let saved = store.lock().as_mut().map(|store| store.apply(change));
        if let Some(Err(error)) = saved {
            store.close();
            self.fan_out.fail(Error::of_store(error), runner);
        }
    }
}

impl<S> Stream<S> {
    /// A listener as this subscriber wants it.
    pub fn new(id: ListenerId, subscriber: &Subscriber<S>) -> Self {
        let Subscriber { url, start, .. } = subscriber;
        let mode = subscriber.mode();
        let tracker = match start {
            Start::Snapshot | Start::Anew => ResumeTracker::new(url, mode, Position::default()),
            Start::Online => ResumeTracker::online_only(),
            Start::After { life, revisions } => {
                ResumeTracker::new(url, mode, Position::after(*life, Revisions::from_names(revisions)))
            }
        };
        let mut fan_out =
            FanOut::new(format!("stream {}", Url::address(url)), tracker.can_resume(), Skipped::by(start));
        if let Start::After { .. } = start {
            fan_out.start_after(tracker.position().revisions());
        }
        Self {
            id,
            url: url.clone(),
            mode,
            start: start.clone(),
            first_opening: FirstOpening::Awaited { failures: 0 },
            tracker,
            sinks: Sinks { fan_out, store: None },
        }
    }

    pub fn subscribers(&mut self) -> &mut Vec<Subscriber<S>> {
        &mut self.sinks.fan_out.subscribers
    }

    /// Whether the subscriber would miss nothing here.
    pub fn can_take(&self, subscriber: &Subscriber<S>) -> bool {
        self.url == subscriber.url
            && self.mode == subscriber.mode()
            && self.start == subscriber.start
            && !matches!(self.start, Start::After { .. })
            && !subscriber.has_store()
            && self.sinks.store.is_none()
            && !self.sinks.fan_out.has_started()
    }

    pub fn add(&mut self, subscriber: Subscriber<S>, runner: &mut HandlerRunner<'_, S>) {
        let store = subscriber.store.clone();
        let told_life = self.tracker.position().life().filter(|_| !self.sinks.fan_out.has_started());
        self.sinks.fan_out.add(subscriber, told_life, runner);
        if let Some(store) = store {
            self.sinks.store = Some(store.clone());
            self.restore(&store, runner);
        }
    }

    /// Rebuilds the replicas of its one subscriber, and goes on from where the store ends.
    fn restore(&mut self, shared: &SharedStore, runner: &mut HandlerRunner<'_, S>) {
        let Some(mut store) = shared.lock().take() else { return };
        let fan_out = &mut self.sinks.fan_out;
        let mut restore = Restore::default();
        fan_out.subscribers[0].begin_restore();
        match store.restore(&self.url, &mut |entry| restore.take(entry, &mut fan_out.subscribers[0], runner)) {
            Ok(position) => self.tracker = ResumeTracker::of_store(&self.url, self.mode, position),
            Err(error) => {
                fan_out.subscribers[0].update_replicas(SinkEvent::Reset, runner);
                return fan_out.fail(Error::of_store(error), runner);
            }
        }
        fan_out.subscribers[0].end_restore(runner);
        if !restore.is_whole() {
            self.tracker.give_up_position();
        }
        if !restore.is_empty() {
            fan_out.start_after(self.tracker.position().revisions());
        }
        let mut slot = shared.lock();
        // The subscription may have been dropped while the store was taken out.
        *slot = fan_out.subscribers[0].status.is_active().then_some(store);
    }

    pub fn open_settings(&mut self) -> String {
        if self.sinks.fan_out.needs_snapshot() || self.start == Start::Anew {
            self.tracker.give_up_position();
        }
        self.tracker.open(|life, revisions| self.sinks.store.as_ref()?.lock().as_mut()?.stored_after(life, revisions))
    }

    pub fn reopen_at(&mut self, now: Instant) -> Option<Instant> {
        if self.sinks.fan_out.needs_snapshot() && self.tracker.is_open() {
            return Some(now);
        }
        self.tracker.reopen_at(now)
    }

    /// The usual events go straight to the subscribers, by reference: copying one costs as much as delivering it.
    #[inline]
    pub fn on_stream_event(&mut self, event: &Event<'_>, runner: &mut HandlerRunner<'_, S>) {
        let Sinks { fan_out, store } = &mut self.sinks;
        if store.is_some() || fan_out.needs_snapshot() || !self.tracker.pass_if_usual(event) {
            return self.track(*event, runner);
        }
        fan_out.apply_event(event, runner);
    }

    #[inline(never)]
    fn track(&mut self, event: Event<'_>, runner: &mut HandlerRunner<'_, S>) {
        if let Err(error) = self.tracker.on_stream_event(event, &mut |change| self.sinks.apply(change, runner)) {
            self.stop(error, runner);
        }
    }

    pub fn on_event(&mut self, event: SessionEvent<'_>, runner: &mut HandlerRunner<'_, S>) {
        match event {
            SessionEvent::Opened(..) => self.first_opening = FirstOpening::Done,
            SessionEvent::Failed(_) if self.first_opening.count_failure() => self.sinks.fan_out.report_refusal(runner),
            _ => {}
        }
        if let Err(error) = self.tracker.on_event(event, &mut |change| self.sinks.apply(change, runner)) {
            self.stop(error, runner);
        }
    }

    #[cold]
    fn stop(&mut self, error: StreamError, runner: &mut HandlerRunner<'_, S>) {
        let fan_out = &mut self.sinks.fan_out;
        match error {
            StreamError::Stopped(error) => fan_out.stop(&error, runner),
            StreamError::Store(error) => fan_out.fail(Error::of_store(*error), runner),
            other => fan_out.fail(Error::new(ErrorKind::Stream, other.to_string()), runner),
        }
    }

    /// Takes over the subscribers of a later listener, if the two would deliver the same from here on.
    pub fn merge_if_in_step(&mut self, late: &mut Self) {
        if self.url != late.url || self.start != late.start || self.subscribers().is_empty() {
            return;
        }
        for stream in [&mut *self, late] {
            stream.sinks.fan_out.note_position(stream.tracker.position().revisions());
        }
        let own = self.tracker.position();
        let others = late.tracker.position();
        if self.can_merge()
            && late.can_merge()
            && own.life() == others.life()
            && own.revisions().iter().eq(others.revisions().iter())
            && self.sinks.fan_out.is_in_step_with(&late.sinks.fan_out)
        {
            self.subscribers().append(late.subscribers());
        }
    }

    fn can_merge(&self) -> bool {
        let is_whole = matches!(self.start, Start::Snapshot | Start::Anew);
        is_whole && self.mode == Mode::Both && self.tracker.is_online() && self.sinks.store.is_none()
    }
}
