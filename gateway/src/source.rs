//! What every kind of listener does. The kinds are in `kinds`.

use std::sync::Arc;

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Settings;

use crate::callback::Farewell;
use crate::clock::Due;
use crate::descriptors::Descriptors;
use crate::link::Link;
use crate::outcome::{Fault, Refusal};

/// What a listener's URL asks for.
pub trait Source: Send + Sync {
    fn open(&self, link: &Link, settings: Settings<'_>) -> Result<Box<dyn Opening>, Refusal>;
}

/// A listener between its opening and its closing.
pub trait Opening: Send {
    fn descriptors(&self) -> &Arc<Descriptors>;

    fn due(&mut self) -> Result<Due, Fault>;

    /// Takes the step that is due.
    fn step<'b>(&mut self, buffers: &'b mut Buffers) -> Result<Step<'b>, Fault>;

    /// What the program is told before CLOSE.
    fn farewell(&mut self) -> Vec<Farewell>;
}

/// Room for a message on its way to a callback. It belongs to the call that delivers, so it
/// outlasts a listener that its own callback destroys.
#[derive(Default)]
pub struct Buffers {
    /// From `malloc`, and so aligned for any record.
    pub data: Vec<u8>,
    pub nulls: Vec<u8>,
}

/// What a listener does next.
pub enum Step<'b> {
    Deliver(Message<'b>),
    /// It moved on, with nothing for the program.
    Skip,
    /// It closes, for this reason.
    Close(u32),
    /// The connection breaks.
    Break,
}
