//! Hands each of a session's events to the listener that it is for, and tells the supervisor how far they have come.

use std::ops::ControlFlow;
use std::time::Instant;

use schemetool_client::LinkEvent;
use schemetool_client::internal::{ListenerId, Observer, SessionEvent};

use super::supervisor::{Stage, Supervisor};

pub(super) struct Listener<C> {
    pub id: ListenerId,
    pub address: String,
    pub consumer: C,
    /// Since when it has been trying to open on this connection.
    pub waiting_since: Option<Instant>,
    /// Why no retry would help.
    pub refusal: Option<schemetool_client::Error>,
}

impl<C> Listener<C> {
    fn stage(&self) -> Stage {
        Stage::Stream(self.address.clone())
    }
}

pub(super) struct Listeners<'a, C> {
    pub supervisor: &'a Supervisor,
    pub all: Vec<Listener<C>>,
}

impl<C: Observer> Listeners<'_, C> {
    #[inline]
    fn find(&mut self, id: ListenerId) -> Option<&mut Listener<C>> {
        self.all.iter_mut().find(|listener| listener.id == id)
    }

    fn on_link_event(&mut self, event: &LinkEvent) {
        match event {
            LinkEvent::Failed { router, cause } | LinkEvent::Lost { router, cause } => {
                for listener in &mut self.all {
                    listener.waiting_since = None;
                }
                self.supervisor.enter(Stage::Connection(router.clone()));
                self.supervisor.note(Stage::Connection(router.clone()), cause);
            }
            LinkEvent::Connecting { router } => self.supervisor.enter(Stage::Connection(router.clone())),
            _ => {}
        }
        for listener in &mut self.all {
            _ = listener.consumer.on_event(SessionEvent::Link(event.clone()));
        }
    }

    /// A timeout is to name a stream that has not opened.
    fn show_first_waiting(&self) {
        if let Some(listener) = self.all.iter().find(|listener| listener.waiting_since.is_some()) {
            self.supervisor.enter(listener.stage());
        }
    }
}

impl<C: Observer> Observer for Listeners<'_, C> {
    fn open_settings(&mut self, id: ListenerId) -> String {
        let Some(listener) = self.find(id) else { return String::new() };
        listener.waiting_since.get_or_insert_with(Instant::now);
        let settings = listener.consumer.open_settings(id);
        self.show_first_waiting();
        settings
    }

    fn reopen_at(&mut self, id: ListenerId, now: Instant) -> Option<Instant> {
        self.find(id)?.consumer.reopen_at(id, now)
    }

    #[inline]
    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()> {
        let id = match &event {
            SessionEvent::Link(event) => {
                self.on_link_event(event);
                return ControlFlow::Continue(());
            }
            SessionEvent::Opened(id, _)
            | SessionEvent::Message(id, _)
            | SessionEvent::Down(id, _)
            | SessionEvent::Failed(id)
            | SessionEvent::Stopped(id, _) => *id,
        };
        let supervisor = self.supervisor;
        let Some(listener) = self.find(id) else { return ControlFlow::Continue(()) };
        match event {
            SessionEvent::Stopped(_, error) => listener.refusal = Some(*error),
            SessionEvent::Opened(..) => {
                listener.waiting_since = None;
                _ = listener.consumer.on_event(event);
                self.show_first_waiting();
            }
            SessionEvent::Down(_, ref cause) => {
                supervisor.note(listener.stage(), cause);
                _ = listener.consumer.on_event(event);
            }
            _ => _ = listener.consumer.on_event(event),
        }
        ControlFlow::Continue(())
    }
}
