//! What every kind of listener does.

use std::sync::Arc;

use schemetool_runtime::cgate::api::{Data, Message};
use schemetool_runtime::cgate::url::Settings;
use schemetool_runtime::stream::{Event, Row};

use crate::abi::callback::CloseMessage;
use crate::abi::descriptors::Descriptors;
use crate::abi::states::CloseCause;
use crate::error::{FeedError, OpenError};
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueues;
use crate::feeds::projection::Projection;
use crate::schedule::Due;

/// What a listener's URL asks for.
pub trait ListenerKind: Send {
    fn open(
        &self,
        settings: Settings<'_>,
        queues: &ReplyQueues,
        context: &mut Context<'_>,
    ) -> Result<Box<dyn OpenListener>, OpenError>;

    /// The name of the publisher whose replies it takes.
    fn publisher(&self) -> Option<&str> {
        None
    }
}

/// A listener between its opening and its closing.
pub trait OpenListener: Send {
    fn descriptors(&self) -> &Arc<Descriptors>;

    fn due(&mut self, context: &mut Context<'_>) -> Result<Due, FeedError>;

    /// Takes the step that is due.
    fn step(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError>;

    /// Whether the simulated exchange writes its rows.
    fn is_simulated(&self) -> bool {
        false
    }

    /// The script row at which it stands, if that is a wait.
    fn describe_wait(&self) -> Option<String> {
        None
    }

    /// Gives what the program is told before CLOSE.
    fn close(&mut self, context: &mut Context<'_>) -> Vec<CloseMessage>;
}

/// Room for a message on its way to a callback. It belongs to the call that delivers, so it
/// outlasts a listener that its own callback destroys.
#[derive(Default)]
pub struct Buffers {
    pub table: usize,
    pub rev: i64,
    /// In the C library it is from `malloc`, and so aligned for any record. The Rust client needs no alignment.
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
    Close(CloseCause),
    /// The connection breaks.
    Break,
}

impl Buffers {
    /// A server's row, as the program's scheme has it.
    #[inline(always)]
    pub fn deliver_row(&mut self, row: &Row<'_>, projection: &Projection) -> Step {
        projection.data(row.data, &mut self.data);
        projection.nulls(row.nulls, &mut self.nulls);
        self.table = projection.index;
        self.rev = row.rev;
        Step::Row
    }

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
