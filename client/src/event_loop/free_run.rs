//! A backtest's inner loop. While every stream is online, the gateway moves the clock itself, and the client only runs its timers.

use super::dispatch::Dispatch;
use super::{EventLoop, Timers};
use crate::clock;
use crate::ffi::FreeRunEnd;
use crate::handle::Handle;
use crate::handlers::HandlerRunner;

/// Whether a handler has asked for something, or ended a subscription.
#[inline]
fn has_news<S>(handle: &Handle<S>) -> bool {
    !handle.controls.is_empty()
        || !handle.subscribers.is_empty()
        || !handle.publishers.is_empty()
        || !handle.statuses.are_all_online()
}

impl<S: 'static> EventLoop<S> {
    /// It is for a quiet turn in virtual time, and returns once an ordinary turn is needed. Tells whether the clock has moved.
    pub(super) fn run_free(&mut self, state: &mut S) -> bool {
        let start = self.handle.clock.now();
        let mut now = start;
        let runner = HandlerRunner { state, pending: &mut self.pending };
        let mut dispatch = Dispatch { receivers: &mut self.receivers, is_connected: &self.handle.is_connected, runner };
        let is_settled = self.session.next_deadline(now, &mut dispatch).is_none()
            && !self.login.as_ref().is_some_and(|login| login.is_under_way(&self.session))
            && !self.receivers.streams.may_merge();
        if !is_settled {
            return false;
        }
        let needs_turn_within = self.receivers.publishers.watch();
        while !has_news(&self.handle) && self.pending.is_empty() && self.session.is_drained() {
            let never = || clock::after(now, std::time::Duration::MAX);
            let deadline = self.next_deadline(Timers::Running, now).unwrap_or_else(never);
            if deadline <= now || needs_turn_within(now, deadline) {
                break;
            }
            let handle = &self.handle;
            let runner = HandlerRunner { state, pending: &mut self.pending };
            let mut dispatch = Dispatch { receivers: &mut self.receivers, is_connected: &handle.is_connected, runner };
            let end =
                self.session.run_free(deadline, || has_news(handle) || needs_turn_within(now, deadline), &mut dispatch);
            now = self.handle.clock.now();
            if end == FreeRunEnd::Unusual {
                break;
            } else if now >= deadline && self.pending.is_empty() && self.session.is_drained() {
                self.run_timed(Timers::Running, state, now);
            }
        }
        now > start
    }
}
