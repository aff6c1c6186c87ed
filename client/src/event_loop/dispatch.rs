//! Takes a session's signals to the handlers.

use std::cell::Cell;
use std::ops::ControlFlow;

use schemetool_runtime::cgate::api::Message;

use crate::commands::Services;
use crate::event::{LinkEvent, ListenerId, Signal};
use crate::handle::LinkHook;
use crate::handlers::Context;
use crate::session::Observer;
use crate::streams::Streams;

/// Everything that has handlers for signals.
pub struct Receivers<S> {
    pub streams: Streams<S>,
    pub services: Services<S>,
    pub on_link: Vec<LinkHook<S>>,
}

pub struct Dispatch<'a, S> {
    pub receivers: &'a mut Receivers<S>,
    pub is_connected: &'a Cell<bool>,
    pub context: Context<'a, S>,
}

impl<S> Dispatch<'_, S> {
    pub fn link_event(&mut self, event: &LinkEvent) {
        match event {
            LinkEvent::Connected { .. } => self.is_connected.set(true),
            LinkEvent::Lost { .. } | LinkEvent::Disconnected { .. } => self.is_connected.set(false),
            _ => {}
        }
        self.receivers.on_link.iter_mut().for_each(|hook| self.context.run(|state| hook(state, event)));
    }

    #[inline(never)]
    fn rare_signal(&mut self, signal: Signal<'_>) {
        match signal {
            Signal::Link(event) => self.link_event(&event),
            Signal::Opened(id, _)
            | Signal::Message(id, _)
            | Signal::Down(id, _)
            | Signal::Failed(id)
            | Signal::Stopped(id, _) => {
                if let Some(stream) = self.receivers.streams.get(id) {
                    stream.signal(signal, &mut self.context);
                } else if let Some(service) = self.receivers.services.get(id) {
                    service.signal(signal, &mut self.context);
                }
            }
        }
    }
}

impl<S> Observer for Dispatch<'_, S> {
    fn open_settings(&mut self, listener: ListenerId) -> String {
        self.receivers.streams.get(listener).map(|stream| stream.open_settings()).unwrap_or_default()
    }

    fn must_reopen(&mut self, listener: ListenerId) -> bool {
        self.receivers.streams.get(listener).is_some_and(|stream| stream.must_reopen())
    }

    /// It breaks after a mishap, so that the program hears of that before the next row.
    #[inline]
    fn on_signal(&mut self, signal: Signal<'_>) -> ControlFlow<()> {
        match signal {
            Signal::Message(id, Message::Stream(event)) => {
                if let Some(stream) = self.receivers.streams.get(id) {
                    stream.event(event, &mut self.context);
                }
            }
            other => self.rare_signal(other),
        }
        if self.context.mishaps.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
