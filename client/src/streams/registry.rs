//! Which subscriptions share which listener.

use std::time::Instant;

use super::stream::Stream;
use super::subscriber::Subscriber;
use crate::event::ListenerId;
use crate::handlers::HandlerRunner;
use crate::session::Session;

pub struct Streams<S>(pub Vec<Stream<S>>);

impl<S> Streams<S> {
    #[inline]
    pub fn get(&mut self, id: ListenerId) -> Option<&mut Stream<S>> {
        self.0.iter_mut().find(|stream| stream.id == id)
    }

    /// It joins a listener that has delivered nothing yet, or else gets one for its own snapshot.
    pub fn add(&mut self, subscriber: Subscriber<S>, session: &mut Session, runner: &mut HandlerRunner<'_, S>) {
        if let Some(stream) = self.0.iter_mut().find(|stream| stream.can_take(&subscriber)) {
            return stream.add(subscriber, runner);
        }
        let mut stream = Stream::new(session.listen(&subscriber.url), &subscriber);
        stream.add(subscriber, runner);
        self.0.push(stream);
    }

    /// Ends snapshot requests that are overdue, and closes listeners that nobody needs. It tells whether any was overdue.
    pub fn maintain(&mut self, now: Instant, session: &mut Session, runner: &mut HandlerRunner<'_, S>) -> bool {
        let mut has_timed_out = false;
        self.0.retain_mut(|stream| {
            stream.subscribers().retain_mut(|subscriber| {
                has_timed_out |= subscriber.end_if_overdue(now, runner);
                subscriber.status.is_active()
            });
            let is_needed = !stream.subscribers().is_empty();
            if !is_needed {
                session.remove(stream.id);
            }
            is_needed
        });
        has_timed_out
    }

    /// When a snapshot request is next overdue.
    pub fn next_deadline(&mut self) -> Option<Instant> {
        let subscribers = self.0.iter_mut().flat_map(|stream| stream.subscribers().iter());
        subscribers.filter_map(|subscriber| Some(subscriber.deadline?.0)).min()
    }

    /// Whether a late joiner may be waiting to move.
    pub fn may_merge(&self) -> bool {
        self.0.iter().enumerate().any(|(at, late)| self.0[..at].iter().any(|early| early.url == late.url))
    }

    /// Moves late joiners that have caught up to the older listener. It is for a time when nothing is on its way.
    pub fn merge(&mut self) {
        for later in 1..self.0.len() {
            let (earlier, rest) = self.0.split_at_mut(later);
            for early in earlier {
                early.merge_if_in_step(&mut rest[0]);
            }
        }
    }

    pub fn close(&mut self, runner: &mut HandlerRunner<'_, S>) {
        for mut stream in self.0.drain(..) {
            for subscriber in stream.subscribers() {
                subscriber.close(runner);
            }
        }
    }
}
