//! Which subscriptions share which listener.

use std::time::Instant;

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position};

use super::fan_out::Audience;
use super::restore::Rebuild;
use super::resume::{Change, Cursor};
use super::store::{Backing, Journal};
use super::subscriber::Subscriber;
use crate::error::{Error, ErrorKind};
use crate::event::{ListenerId, Signal};
use crate::handlers::Context;
use crate::replica::sink::Update;
use crate::session::Session;

pub struct Stream<S> {
    id: ListenerId,
    url: String,
    mode: Mode,
    cursor: Cursor,
    outlets: Outlets<S>,
}

/// Where a cursor's changes go.
struct Outlets<S> {
    audience: Audience<S>,
    /// With one, the listener is not shared.
    backing: Option<Backing>,
}

impl<S> Outlets<S> {
    /// The store goes first, so that no handler hears of a commit that a restart would bring again.
    #[inline(always)]
    fn apply(&mut self, change: Change<'_>, context: &mut Context<'_, S>) {
        if self.backing.is_some() {
            self.store(|journal| journal.apply(change), context);
        }
        self.audience.apply(change, context);
    }

    #[inline(never)]
    fn store(&mut self, step: impl FnOnce(&mut dyn Journal) -> Result<(), String>, context: &mut Context<'_, S>) {
        if let Some(Err(cause)) = self.backing.as_mut().map(|backing| step(&mut *backing.0)) {
            self.backing = None;
            self.audience.stop_for(ErrorKind::Store, cause, context);
        }
    }
}

impl<S> Stream<S> {
    /// Rebuilds the replicas of its one subscriber, and goes on from where the store ends.
    fn restore(&mut self, backing: Backing, context: &mut Context<'_, S>) {
        let audience = &mut self.outlets.audience;
        let Backing(mut journal) = backing;
        let mut rebuild = Rebuild::default();
        match journal.restore(&self.url, &mut |past| rebuild.take(past, &mut audience.subscribers[0], context)) {
            Ok(position) => self.cursor = Cursor::new(&self.url, self.mode, position),
            Err(cause) => {
                audience.subscribers[0].update_replicas(Update::Reset, context);
                return audience.stop_for(ErrorKind::Store, cause, context);
            }
        }
        if !rebuild.is_whole() {
            self.cursor.give_up_position();
        }
        audience.has_started = rebuild.has_started;
        self.outlets.backing = Some(Backing(journal));
    }

    pub fn open_settings(&mut self) -> String {
        if self.outlets.audience.is_spoilt {
            self.cursor.give_up_position();
        }
        self.cursor.open()
    }

    pub fn must_reopen(&self) -> bool {
        self.cursor.must_reopen() || self.outlets.audience.is_spoilt
    }

    #[inline]
    pub fn event(&mut self, event: Event<'_>, context: &mut Context<'_, S>) {
        if let Err(cause) = self.cursor.event(event, &mut |change| self.outlets.apply(change, context)) {
            self.outlets.audience.stop_for(ErrorKind::Stream, cause, context);
        }
    }

    pub fn signal(&mut self, signal: Signal<'_>, context: &mut Context<'_, S>) {
        match signal {
            Signal::Message(_, Message::Stream(event)) => self.event(event, context),
            Signal::Opened(_, layout) => {
                let tables = layout.tables.iter().map(|table| table.name.as_str());
                if self.cursor.opened(tables, &mut |change| self.outlets.apply(change, context)) {
                    self.outlets.store(|journal| journal.opened(&layout), context);
                    self.outlets.audience.opened(*layout, context);
                }
            }
            Signal::Message(_, Message::Close(why)) => {
                self.cursor.closed(why, &mut |change| self.outlets.apply(change, context));
                self.went_down(context);
            }
            Signal::Failed(_) => {
                if let Err(cause) = self.cursor.failed() {
                    self.outlets.audience.stop_for(ErrorKind::Stream, cause.into(), context);
                }
            }
            Signal::Down(..) => {
                self.cursor.down(&mut |change| self.outlets.apply(change, context));
                self.went_down(context);
            }
            Signal::Stopped(_, error) => self.outlets.audience.stop(&error, context),
            Signal::Message(..) | Signal::Link(_) => {}
        }
    }

    fn went_down(&mut self, context: &mut Context<'_, S>) {
        if self.cursor.can_resume() {
            self.outlets.audience.go_offline(context)
        } else {
            self.outlets.audience.reset(context)
        }
    }

    /// Whether the two would deliver the same from here on.
    fn is_level_with(&self, other: &Self) -> bool {
        let own = self.cursor.position();
        let others = other.cursor.position();
        [self, other]
            .iter()
            .all(|stream| stream.mode == Mode::Both && stream.cursor.is_online() && stream.outlets.backing.is_none())
            && self.url == other.url
            && own.life() == others.life()
            && own.revisions().iter().eq(others.revisions().iter())
            && self.outlets.audience.is_level_with(&other.outlets.audience)
    }
}

pub struct Streams<S>(pub Vec<Stream<S>>);

impl<S> Streams<S> {
    #[inline]
    pub fn get(&mut self, id: ListenerId) -> Option<&mut Stream<S>> {
        self.0.iter_mut().find(|stream| stream.id == id)
    }

    /// It joins a listener that has delivered nothing yet, or else gets one for its own snapshot.
    pub fn admit(&mut self, mut subscriber: Subscriber<S>, session: &mut Session, context: &mut Context<'_, S>) {
        let mode = if subscriber.deadline.is_some() { Mode::Snapshot } else { Mode::Both };
        let backing = subscriber.backing.take();
        let url = &subscriber.url;
        let can_join = |stream: &Stream<S>| {
            let can_share = backing.is_none() && stream.outlets.backing.is_none();
            can_share && stream.url == *url && stream.mode == mode && !stream.outlets.audience.has_started
        };
        let at = self.0.iter().position(can_join).unwrap_or_else(|| {
            let cursor = Cursor::new(url, mode, Position::default());
            let audience = Audience::new(format!("stream {}", Url::address(url)));
            self.0.push(Stream {
                id: session.listen(url),
                url: url.clone(),
                mode,
                cursor,
                outlets: Outlets { audience, backing: None },
            });
            self.0.len() - 1
        });
        self.0[at].outlets.audience.add(subscriber, context);
        if let Some(backing) = backing {
            self.0[at].restore(backing, context);
        }
    }

    /// Ends snapshot requests that are overdue, and closes listeners that nobody needs.
    pub fn upkeep(&mut self, now: Instant, session: &mut Session, context: &mut Context<'_, S>) {
        self.0.retain_mut(|stream| {
            stream.outlets.audience.subscribers.retain_mut(|subscriber| {
                if let Some((_, timeout)) = subscriber.deadline.filter(|&(deadline, _)| now >= deadline) {
                    let cause =
                        format!("stream {}: the snapshot did not end in {timeout:?}", Url::address(&stream.url));
                    subscriber.end(Err(Error::new(ErrorKind::Timeout, cause)), context);
                }
                subscriber.status.is_active()
            });
            if stream.outlets.audience.subscribers.is_empty() {
                session.forget(stream.id);
            }
            !stream.outlets.audience.subscribers.is_empty()
        });
    }

    /// Moves late joiners that have caught up to the older listener. It is for a time when nothing is on its way.
    pub fn merge(&mut self) {
        for later in 1..self.0.len() {
            let (earlier, rest) = self.0.split_at_mut(later);
            let late = &mut rest[0];
            for early in earlier
                .iter_mut()
                .filter(|early| early.url == late.url && !early.outlets.audience.subscribers.is_empty())
            {
                early.outlets.audience.note_position(early.cursor.position().revisions());
                late.outlets.audience.note_position(late.cursor.position().revisions());
                if early.is_level_with(late) {
                    early.outlets.audience.subscribers.append(&mut late.outlets.audience.subscribers);
                }
            }
        }
    }

    pub fn dismiss(&mut self, context: &mut Context<'_, S>) {
        self.0
            .drain(..)
            .flat_map(|stream| stream.outlets.audience.subscribers)
            .for_each(|mut subscriber| subscriber.dismiss(context));
    }
}
