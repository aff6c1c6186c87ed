//! What every kind of listener does. The kinds are in `kinds`.

use std::sync::Arc;

use schemetool_runtime::cgate::api::{Data, Message};
use schemetool_runtime::cgate::url::Settings;
use schemetool_runtime::stream::{Event, Row};

use crate::abi::callback::CloseMessage;
use crate::abi::descriptors::Descriptors;
use crate::error::{FeedError, OpenError};
use crate::objects::link::Link;
use crate::schedule::clock::Due;

/// What a listener's URL asks for.
pub trait ListenerKind: Send + Sync {
    fn open(&self, link: &Link, settings: Settings<'_>) -> Result<Box<dyn OpenListener>, OpenError>;
}

/// A listener between its opening and its closing.
pub trait OpenListener: Send {
    fn descriptors(&self) -> &Arc<Descriptors>;

    fn due(&mut self) -> Result<Due, FeedError>;

    /// Takes the step that is due.
    fn step(&mut self, buffers: &mut Buffers) -> Result<Step, FeedError>;

    /// What the program is told before CLOSE.
    fn close_message(&mut self) -> Vec<CloseMessage>;
}

/// Room for a message on its way to a callback. It belongs to the call that delivers, so it
/// outlasts a listener that its own callback destroys.
#[derive(Default)]
pub struct Buffers {
    pub table: usize,
    pub rev: i64,
    /// From `malloc`, and so aligned for any record.
    pub data: Vec<u8>,
    pub nulls: Vec<u8>,
    pub other: Option<Message<'static>>,
}

/// What a listener does next. It is small, since it is copied at every step of a replay.
#[derive(Clone, Copy)]
pub enum Step {
    /// It delivers the row in the buffers.
    Row,
    Begin,
    Commit,
    /// It delivers the buffers' other message, with their data if it has any.
    Other,
    /// It moved on, with nothing for the program.
    Skip,
    /// It closes, for this reason.
    Close(u32),
    /// The connection breaks.
    Break,
}

impl Buffers {
    pub fn deliver(&mut self, message: Message<'static>) -> Step {
        self.other = Some(message);
        Step::Other
    }

    /// What a step delivers.
    #[inline]
    pub fn message(&self, step: Step) -> Option<Message<'_>> {
        let Self { table, rev, ref data, ref nulls, .. } = *self;
        match step {
            Step::Row => Some(Message::Stream(Event::Row(Row { table, rev, data, nulls }))),
            Step::Begin => Some(Message::Stream(Event::Begin)),
            Step::Commit => Some(Message::Stream(Event::Commit)),
            Step::Other => match self.other {
                Some(Message::Data(reply)) => Some(Message::Data(Data { bytes: data, ..reply })),
                other => other,
            },
            Step::Skip | Step::Close(_) | Step::Break => None,
        }
    }
}
