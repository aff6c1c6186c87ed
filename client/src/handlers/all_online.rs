//! Handlers that wait for several streams.

use super::{HandlerRunner, Hook};
use crate::status::StreamSet;

pub struct AllOnlineHook<S> {
    pub streams: StreamSet,
    were_online: bool,
    handler: Hook<S>,
}

impl<S> AllOnlineHook<S> {
    pub fn new(streams: StreamSet, handler: Hook<S>) -> Self {
        Self { streams, were_online: false, handler }
    }

    /// Runs the handler if the last of its streams has just come online, and tells whether it has.
    pub fn run_if_due(&mut self, runner: &mut HandlerRunner<'_, S>) -> bool {
        let are_online = self.streams.are_online();
        let is_due = !std::mem::replace(&mut self.were_online, are_online) && are_online;
        if is_due {
            runner.run(&mut self.handler);
        }
        is_due
    }
}
