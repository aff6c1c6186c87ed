//! Which subscriptions share which listener.

use std::time::Instant;

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position};

use super::audience::Audience;
use super::subscriber::Subscriber;
use crate::context::Context;
use crate::cursor::Cursor;
use crate::error::{Error, ErrorKind};
use crate::session::Session;
use crate::signal::{ListenerId, Signal};

pub struct Stream<S> {
    id: ListenerId,
    url: String,
    mode: Mode,
    cursor: Cursor,
    audience: Audience<S>,
}

impl<S> Stream<S> {
    pub fn open_settings(&mut self) -> String {
        if self.audience.is_spoilt {
            self.cursor.give_up_position();
        }
        self.cursor.open()
    }

    pub fn must_reopen(&self) -> bool {
        self.cursor.must_reopen() || self.audience.is_spoilt
    }

    #[inline]
    pub fn event(&mut self, event: Event<'_>, context: &mut Context<'_, S>) {
        if let Err(cause) = self.cursor.event(event, &mut |change| self.audience.apply(change, context)) {
            self.audience.stop_for(ErrorKind::Stream, cause, context);
        }
    }

    pub fn signal(&mut self, signal: Signal<'_>, context: &mut Context<'_, S>) {
        match signal {
            Signal::Message(_, Message::Stream(event)) => self.event(event, context),
            Signal::Opened(_, layout) => {
                let tables = layout.tables.iter().map(|table| table.name.as_str());
                if self.cursor.opened(tables, &mut |change| self.audience.apply(change, context)) {
                    self.audience.opened(*layout, context);
                }
            }
            Signal::Message(_, Message::Close(why)) => {
                self.cursor.closed(why, &mut |change| self.audience.apply(change, context));
                self.went_down(context);
            }
            Signal::Failed(_) => {
                if let Err(cause) = self.cursor.failed() {
                    self.audience.stop_for(ErrorKind::Stream, cause.into(), context);
                }
            }
            Signal::Down(..) => {
                self.cursor.down(&mut |change| self.audience.apply(change, context));
                self.went_down(context);
            }
            Signal::Stopped(_, error) => self.audience.stop(&error, context),
            Signal::Message(..) | Signal::Link(_) => {}
        }
    }

    fn went_down(&mut self, context: &mut Context<'_, S>) {
        if self.cursor.can_resume() { self.audience.go_offline(context) } else { self.audience.reset(context) }
    }

    /// Whether the two would deliver the same from here on.
    fn is_level_with(&self, other: &Self) -> bool {
        let own = self.cursor.position();
        let others = other.cursor.position();
        [self, other].iter().all(|stream| stream.mode == Mode::Both && stream.cursor.is_online())
            && self.url == other.url
            && own.life() == others.life()
            && own.revisions().iter().eq(others.revisions().iter())
            && self.audience.is_level_with(&other.audience)
    }
}

pub struct Streams<S>(pub Vec<Stream<S>>);

impl<S> Streams<S> {
    #[inline]
    pub fn get(&mut self, id: ListenerId) -> Option<&mut Stream<S>> {
        self.0.iter_mut().find(|stream| stream.id == id)
    }

    /// It joins a listener that has delivered nothing yet, or else gets one for its own snapshot.
    pub fn admit(&mut self, subscriber: Subscriber<S>, session: &mut Session, context: &mut Context<'_, S>) {
        let mode = if subscriber.deadline.is_some() { Mode::Snapshot } else { Mode::Both };
        let url = &subscriber.url;
        let can_join = |stream: &Stream<S>| stream.url == *url && stream.mode == mode && !stream.audience.has_started;
        let at = self.0.iter().position(can_join).unwrap_or_else(|| {
            let cursor = Cursor::new(url, mode, Position::default());
            let audience = Audience::new(format!("stream {}", Url::address(url)));
            self.0.push(Stream { id: session.listen(url), url: url.clone(), mode, cursor, audience });
            self.0.len() - 1
        });
        self.0[at].audience.add(subscriber, context);
    }

    /// Ends snapshot requests that are overdue, and closes listeners that nobody needs.
    pub fn upkeep(&mut self, now: Instant, session: &mut Session, context: &mut Context<'_, S>) {
        self.0.retain_mut(|stream| {
            stream.audience.subscribers.retain_mut(|subscriber| {
                if let Some((_, timeout)) = subscriber.deadline.filter(|&(deadline, _)| now >= deadline) {
                    let cause =
                        format!("stream {}: the snapshot did not end in {timeout:?}", Url::address(&stream.url));
                    subscriber.end(Err(Error::new(ErrorKind::Timeout, cause)), context);
                }
                subscriber.status.is_active()
            });
            if stream.audience.subscribers.is_empty() {
                session.forget(stream.id);
            }
            !stream.audience.subscribers.is_empty()
        });
    }

    /// Moves late joiners that have caught up to the older listener. It is for a time when nothing is on its way.
    pub fn merge(&mut self) {
        for later in 1..self.0.len() {
            let (earlier, rest) = self.0.split_at_mut(later);
            let late = &mut rest[0];
            for early in
                earlier.iter_mut().filter(|early| early.url == late.url && !early.audience.subscribers.is_empty())
            {
                early.audience.note_position(early.cursor.position().revisions());
                late.audience.note_position(late.cursor.position().revisions());
                if early.is_level_with(late) {
                    early.audience.subscribers.append(&mut late.audience.subscribers);
                }
            }
        }
    }

    pub fn dismiss(&mut self, context: &mut Context<'_, S>) {
        self.0
            .drain(..)
            .flat_map(|stream| stream.audience.subscribers)
            .for_each(|mut subscriber| subscriber.dismiss(context));
    }
}
