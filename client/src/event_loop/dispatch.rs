//! Takes a session's events to the handlers.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::Instant;

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::stream::Event;

use crate::commands::PublisherDrivers;
use crate::event::{LinkEvent, ListenerId, SessionEvent};
use crate::handle::LinkHook;
use crate::handlers::HandlerRunner;
use crate::handlers::all_online::AllOnlineHook;
use crate::session::Observer;
use crate::streams::Streams;

/// Everything that has handlers for events.
pub struct Receivers<S> {
    pub streams: Streams<S>,
    pub publishers: PublisherDrivers<S>,
    pub on_link: Vec<LinkHook<S>>,
    pub on_all_online: Vec<AllOnlineHook<S>>,
}

impl<S> Receivers<S> {
    /// Tells those who wait for streams, after anything that may have brought one online or offline. True if a handler ran.
    #[inline(never)]
    pub fn note_online_streams(&mut self, runner: &mut HandlerRunner<'_, S>) -> bool {
        let mut has_run = false;
        for hook in &mut self.on_all_online {
            has_run |= hook.run_if_due(runner);
        }
        for (_, publisher) in &mut self.publishers.0 {
            has_run |= publisher.announce_if_ready(runner);
        }
        has_run
    }
}

pub struct Dispatch<'a, S> {
    pub receivers: &'a mut Receivers<S>,
    pub is_connected: &'a Cell<bool>,
    pub runner: HandlerRunner<'a, S>,
}

impl<S> Dispatch<'_, S> {
    pub fn link_event(&mut self, event: &LinkEvent) {
        match event {
            LinkEvent::Connected { .. } => self.is_connected.set(true),
            LinkEvent::Lost { .. } | LinkEvent::Disconnected { .. } => self.is_connected.set(false),
            _ => {}
        }
        for hook in &mut self.receivers.on_link {
            self.runner.run(|state| hook(state, event));
        }
    }

    #[inline(never)]
    fn on_rare_event(&mut self, event: SessionEvent<'_>) {
        match event {
            SessionEvent::Link(event) => self.link_event(&event),
            SessionEvent::Opened(id, _)
            | SessionEvent::Message(id, _)
            | SessionEvent::Down(id, _)
            | SessionEvent::Failed(id)
            | SessionEvent::Stopped(id, _) => {
                if let Some(stream) = self.receivers.streams.get(id) {
                    stream.on_event(event, &mut self.runner);
                    self.receivers.note_online_streams(&mut self.runner);
                } else if let Some(publisher) = self.receivers.publishers.get(id) {
                    publisher.on_event(event, &mut self.runner);
                }
            }
        }
    }
}

impl<S> Observer for Dispatch<'_, S> {
    fn open_settings(&mut self, listener: ListenerId) -> String {
        self.receivers.streams.get(listener).map(|stream| stream.open_settings()).unwrap_or_default()
    }

    fn reopen_at(&mut self, listener: ListenerId, now: Instant) -> Option<Instant> {
        self.receivers.streams.get(listener)?.reopen_at(now)
    }

    /// It breaks after an error or a panic, so that the program hears of that before the next row.
    #[inline]
    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()> {
        match event {
            SessionEvent::Message(id, Message::Stream(ref stream_event)) => {
                if let Some(stream) = self.receivers.streams.get(id) {
                    stream.on_stream_event(stream_event, &mut self.runner);
                }
                if !matches!(stream_event, Event::Begin | Event::Row(_) | Event::Commit) {
                    self.receivers.note_online_streams(&mut self.runner);
                }
                // This variant owns nothing, but the compiler would still call its destructor for each row.
                std::mem::forget(event);
            }
            other => self.on_rare_event(other),
        }
        if self.runner.pending.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
