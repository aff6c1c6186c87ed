//! Which subscriptions share which listener.

use std::time::Instant;

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position};

use super::fan_out::FanOut;
use super::restore::Restore;
use super::resume::{Change, ResumeTracker};
use super::store::{Backing, StreamStore};
use super::subscriber::Subscriber;
use crate::error::{Error, ErrorKind};
use crate::event::{ListenerId, SessionEvent};
use crate::handlers::HandlerRunner;
use crate::replica::sink::SinkEvent;
use crate::session::Session;

pub struct Stream<S> {
    id: ListenerId,
    url: String,
    mode: Mode,
    tracker: ResumeTracker,
    sinks: Sinks<S>,
}

/// Where a tracker's changes go.
struct Sinks<S> {
    fan_out: FanOut<S>,
    /// With one, the listener is not shared.
    backing: Option<Backing>,
}

impl<S> Sinks<S> {
    /// The store goes first, so that no handler hears of a commit that a restart would bring again.
    #[inline(always)]
    fn apply(&mut self, change: Change<'_>, runner: &mut HandlerRunner<'_, S>) {
        if self.backing.is_some() {
            self.store(|store| store.apply(change), runner);
        }
        self.fan_out.apply(change, runner);
    }

    #[inline(never)]
    fn store(
        &mut self,
        step: impl FnOnce(&mut dyn StreamStore) -> Result<(), String>,
        runner: &mut HandlerRunner<'_, S>,
    ) {
        if let Some(Err(cause)) = self.backing.as_mut().map(|backing| step(&mut *backing.0)) {
            self.backing = None;
            self.fan_out.stop_for(ErrorKind::Store, cause, runner);
        }
    }
}

impl<S> Stream<S> {
    /// Rebuilds the replicas of its one subscriber, and goes on from where the store ends.
    fn restore(&mut self, backing: Backing, runner: &mut HandlerRunner<'_, S>) {
        let fan_out = &mut self.sinks.fan_out;
        let Backing(mut store) = backing;
        let mut restore = Restore::default();
        match store.restore(&self.url, &mut |entry| restore.take(entry, &mut fan_out.subscribers[0], runner)) {
            Ok(position) => self.tracker = ResumeTracker::new(&self.url, self.mode, position),
            Err(cause) => {
                fan_out.subscribers[0].update_replicas(SinkEvent::Reset, runner);
                return fan_out.stop_for(ErrorKind::Store, cause, runner);
            }
        }
        if !restore.is_whole() {
            self.tracker.give_up_position();
        }
        fan_out.has_started = restore.has_started;
        self.sinks.backing = Some(Backing(store));
    }

    pub fn open_settings(&mut self) -> String {
        if self.sinks.fan_out.needs_snapshot {
            self.tracker.give_up_position();
        }
        self.tracker.open()
    }

    pub fn must_reopen(&self) -> bool {
        self.tracker.must_reopen() || self.sinks.fan_out.needs_snapshot
    }

    #[inline]
    pub fn event(&mut self, event: Event<'_>, runner: &mut HandlerRunner<'_, S>) {
        if let Err(cause) = self.tracker.event(event, &mut |change| self.sinks.apply(change, runner)) {
            self.sinks.fan_out.stop_for(ErrorKind::Stream, cause, runner);
        }
    }

    pub fn on_event(&mut self, event: SessionEvent<'_>, runner: &mut HandlerRunner<'_, S>) {
        match event {
            SessionEvent::Message(_, Message::Stream(event)) => self.event(event, runner),
            SessionEvent::Opened(_, layout) => {
                let tables = layout.tables.iter().map(|table| table.name.as_str());
                if self.tracker.opened(tables, &mut |change| self.sinks.apply(change, runner)) {
                    self.sinks.store(|store| store.opened(&layout), runner);
                    self.sinks.fan_out.opened(*layout, runner);
                }
            }
            SessionEvent::Message(_, Message::Close(why)) => {
                self.tracker.closed(why, &mut |change| self.sinks.apply(change, runner));
                self.went_down(runner);
            }
            SessionEvent::Failed(_) => {
                if let Err(cause) = self.tracker.failed() {
                    self.sinks.fan_out.stop_for(ErrorKind::Stream, cause.into(), runner);
                }
            }
            SessionEvent::Down(..) => {
                self.tracker.down(&mut |change| self.sinks.apply(change, runner));
                self.went_down(runner);
            }
            SessionEvent::Stopped(_, error) => self.sinks.fan_out.stop(&error, runner),
            SessionEvent::Message(..) | SessionEvent::Link(_) => {}
        }
    }

    fn went_down(&mut self, runner: &mut HandlerRunner<'_, S>) {
        if self.tracker.can_resume() { self.sinks.fan_out.go_offline(runner) } else { self.sinks.fan_out.reset(runner) }
    }

    /// Whether the two would deliver the same from here on.
    fn is_in_step_with(&self, other: &Self) -> bool {
        let own = self.tracker.position();
        let others = other.tracker.position();
        [self, other]
            .iter()
            .all(|stream| stream.mode == Mode::Both && stream.tracker.is_online() && stream.sinks.backing.is_none())
            && self.url == other.url
            && own.life() == others.life()
            && own.revisions().iter().eq(others.revisions().iter())
            && self.sinks.fan_out.is_in_step_with(&other.sinks.fan_out)
    }
}

pub struct Streams<S>(pub Vec<Stream<S>>);

impl<S> Streams<S> {
    #[inline]
    pub fn get(&mut self, id: ListenerId) -> Option<&mut Stream<S>> {
        self.0.iter_mut().find(|stream| stream.id == id)
    }

    /// It joins a listener that has delivered nothing yet, or else gets one for its own snapshot.
    pub fn add(&mut self, mut subscriber: Subscriber<S>, session: &mut Session, runner: &mut HandlerRunner<'_, S>) {
        let mode = if subscriber.deadline.is_some() { Mode::Snapshot } else { Mode::Both };
        let backing = subscriber.backing.take();
        let url = &subscriber.url;
        let can_join = |stream: &Stream<S>| {
            let can_share = backing.is_none() && stream.sinks.backing.is_none();
            can_share && stream.url == *url && stream.mode == mode && !stream.sinks.fan_out.has_started
        };
        let at = self.0.iter().position(can_join).unwrap_or_else(|| {
            let tracker = ResumeTracker::new(url, mode, Position::default());
            let fan_out = FanOut::new(format!("stream {}", Url::address(url)));
            self.0.push(Stream {
                id: session.listen(url),
                url: url.clone(),
                mode,
                tracker,
                sinks: Sinks { fan_out, backing: None },
            });
            self.0.len() - 1
        });
        self.0[at].sinks.fan_out.add(subscriber, runner);
        if let Some(backing) = backing {
            self.0[at].restore(backing, runner);
        }
    }

    /// Ends snapshot requests that are overdue, and closes listeners that nobody needs.
    pub fn maintain(&mut self, now: Instant, session: &mut Session, runner: &mut HandlerRunner<'_, S>) {
        self.0.retain_mut(|stream| {
            stream.sinks.fan_out.subscribers.retain_mut(|subscriber| {
                if let Some((_, timeout)) = subscriber.deadline.filter(|&(deadline, _)| now >= deadline) {
                    let cause =
                        format!("stream {}: the snapshot did not end in {timeout:?}", Url::address(&stream.url));
                    subscriber.end(Err(Error::new(ErrorKind::Timeout, cause)), runner);
                }
                subscriber.status.is_active()
            });
            if stream.sinks.fan_out.subscribers.is_empty() {
                session.remove(stream.id);
            }
            !stream.sinks.fan_out.subscribers.is_empty()
        });
    }

    /// Moves late joiners that have caught up to the older listener. It is for a time when nothing is on its way.
    pub fn merge(&mut self) {
        for later in 1..self.0.len() {
            let (earlier, rest) = self.0.split_at_mut(later);
            let late = &mut rest[0];
            for early in
                earlier.iter_mut().filter(|early| early.url == late.url && !early.sinks.fan_out.subscribers.is_empty())
            {
                early.sinks.fan_out.note_position(early.tracker.position().revisions());
                late.sinks.fan_out.note_position(late.tracker.position().revisions());
                if early.is_in_step_with(late) {
                    early.sinks.fan_out.subscribers.append(&mut late.sinks.fan_out.subscribers);
                }
            }
        }
    }

    pub fn close(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.0
            .drain(..)
            .flat_map(|stream| stream.sinks.fan_out.subscribers)
            .for_each(|mut subscriber| subscriber.close(runner));
    }
}
