//! Fills, journals and posts commands, and reads their replies.

use std::time::Duration;

use schemetool_client::internal::{RawOutcome, SharedCallback};
use schemetool_client::{Failure, NotExecuted, Publisher};
use schemetool_market::own::{Answer, Plan, Role, Task};
use schemetool_market::spectra::messages::{ANY_COMMAND, ANY_REPLY, HEARTBEAT, MESSAGES, SERVICE};
use schemetool_market::spectra::own::{Addressing, command_fields, kind_of, write_command};
use schemetool_market::spectra::{Binding, Name, Record, Writer};
use schemetool_runtime::{Layout, TableLayout};

use crate::error::{Error, ErrorKind};
use crate::journal::Journal;
use crate::state::State;

/// Seconds with no command after which a heartbeat is sent. The exchange asks for one at least every 10.
const HEARTBEAT_PERIOD: u8 = 5;

/// The publisher's messages, bound by name.
struct Forms {
    /// By kind, each with its table's index.
    commands: Vec<(usize, Writer)>,
    /// By message id.
    replies: Vec<(u32, Binding)>,
    heartbeat: (usize, Writer),
}

impl Forms {
    fn bind(layout: &Layout) -> Result<Self, String> {
        let find = |name: &str| {
            layout
                .tables
                .iter()
                .position(|table| table.name == name)
                .ok_or_else(|| format!("it has no command `{name}`"))
        };
        let mut commands = Vec::new();
        let mut replies = Vec::new();
        for spec in &MESSAGES {
            let (filled, read) = command_fields(spec.kind);
            let at = find(spec.request.name)?;
            commands.push((at, Writer::new(&ANY_COMMAND, &layout.tables[at], filled)?));
            let id = reply_id(&layout.tables[at]).unwrap_or(spec.reply_id);
            let reply = layout.tables.iter().find(|table| table.msg_id == Some(id));
            let reply =
                reply.ok_or_else(|| format!("it lacks the message {id}, which answers `{}`", spec.request.name))?;
            replies.push((id, Binding::new(&ANY_REPLY, reply, read)?));
        }
        let at = find(HEARTBEAT.name)?;
        Ok(Self { commands, replies, heartbeat: (at, Writer::new(&HEARTBEAT, &layout.tables[at], &[])?) })
    }
}

/// The one that a command lists beside 99 and 100.
fn reply_id(command: &TableLayout) -> Option<u32> {
    let (_, listed) = command.hints.iter().find(|(key, _)| key == "replies")?;
    listed.split(',').filter_map(|id| id.trim().parse().ok()).find(|id| !matches!(id, 99 | 100))
}

fn misfit(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Scheme, format!("the scheme of {SERVICE}: {cause}"))
}

/// Why nothing more can be sent now.
pub enum Blocked {
    For(Duration),
    UntilReady,
}

pub struct Sender<S> {
    pub publisher: Publisher<S>,
    on_outcome: SharedCallback<S>,
    forms: Option<Forms>,
    /// It is given up after a failure, so that cancels still leave.
    pub journal: Option<Journal>,
    last_ext_id: i32,
    last_number: u32,
    silent_seconds: u8,
}

impl<S> Sender<S> {
    /// The `ext_id`s follow `before_first`, or the journal's last.
    pub fn new(
        publisher: Publisher<S>,
        on_outcome: SharedCallback<S>,
        journal: Option<Journal>,
        before_first: i32,
    ) -> Self {
        let last_ext_id = journal.as_ref().and_then(|journal| journal.last_ext_id).unwrap_or(before_first);
        Self { publisher, on_outcome, forms: None, journal, last_ext_id, last_number: 0, silent_seconds: 0 }
    }

    /// After each opening of the publisher.
    pub fn bind(&mut self) -> Result<(), Error> {
        self.forms = None;
        self.forms = Some(Forms::bind(&self.publisher.layout()).map_err(misfit)?);
        self.silent_seconds = HEARTBEAT_PERIOD;
        self.keep_alive();
        Ok(())
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        self.forms.is_some() && self.publisher.is_ready()
    }

    /// Each second.
    pub fn keep_alive(&mut self) {
        self.silent_seconds = self.silent_seconds.saturating_add(1);
        if let Some(Forms { heartbeat: (table, writer), .. }) =
            self.forms.as_ref().filter(|_| self.silent_seconds >= HEARTBEAT_PERIOD)
            && writer.finish().is_ok_and(|(data, _)| self.publisher.send_table(*table, data).is_ok())
        {
            self.silent_seconds = 0;
        }
    }

    pub fn with_journal(&mut self, write: impl FnOnce(&mut Journal) -> Result<(), Error>) -> Result<(), Error> {
        self.journal.as_mut().map_or(Ok(()), write).inspect_err(|_| self.journal = None)
    }

    /// Sends the plan of the holding at this place.
    #[inline]
    pub fn send(&mut self, plan: &Plan, place: usize, state: &mut State) -> Result<Option<Blocked>, Error> {
        match self.publisher.check() {
            Err(NotExecuted::Throttled(left)) => return Ok(Some(Blocked::For(left))),
            Ok(()) if self.forms.is_some() => {}
            _ => return Ok(Some(Blocked::UntilReady)),
        }
        if let Task::Revoke(ext_id) = plan.task
            && is_used_by_others(ext_id, state)
        {
            state.holdings[place].orders.on_abandoned(plan);
            return Ok(None);
        }
        if plan.places() {
            // The log covers what a lost journal would have had.
            self.last_ext_id = self.last_ext_id.max(state.logged_ext_id.take().unwrap_or(0)) % i32::MAX + 1;
        }
        let ext_id = self.last_ext_id;
        let isin_id = state.holdings[place].isin_id;
        self.with_journal(|journal| journal.write(plan, isin_id, ext_id))?;
        let Some(forms) = &mut self.forms else { return Ok(Some(Blocked::UntilReady)) };
        let (table, writer) = &mut forms.commands[kind_of(&plan.task) as usize];
        writer.start();
        write_command(
            writer,
            &plan.task,
            &Addressing { account: state.account, isin_id, side: plan.side, ext_id, comment: state.comment(plan.role) },
        );
        let (data, _) = writer.finish().map_err(misfit)?;
        self.last_number = self.last_number.wrapping_add(1);
        let posted = self.publisher.post_table(
            *table,
            data,
            &self.on_outcome,
            (place as u64) << 32 | u64::from(self.last_number),
        );
        let orders = &mut state.holdings[place].orders;
        orders.on_sent(plan, self.last_number, ext_id);
        let Err(cause) = posted else {
            self.silent_seconds = 0;
            return Ok(None);
        };
        orders.on_answer(self.last_number, Answer::NotExecuted);
        match cause {
            NotExecuted::Invalid(cause) => Err(misfit(cause)),
            NotExecuted::Throttled(left) => Ok(Some(Blocked::For(left))),
            _ => Ok(Some(Blocked::UntilReady)),
        }
    }

    /// Also gives the exchange's words for a refusal. A reply that cannot be read tells nothing.
    pub fn read(&self, outcome: &RawOutcome<'_>) -> (Answer, String) {
        let record = match outcome {
            Err(Failure::NotExecuted(_)) => return (Answer::NotExecuted, String::new()),
            Err(Failure::MaybeExecuted(_)) => None,
            Ok((id, bytes)) => {
                let binding = self.forms.iter().flat_map(|forms| &forms.replies).find(|(known, _)| known == id);
                binding.and_then(|(_, binding)| Record::new(binding, bytes, &[]).ok())
            }
        };
        let Some(record) = record else { return (Answer::Unknown, String::new()) };
        match record.integer(Name::Code) {
            0 => (Answer::Done(record.integer(Name::CommandOrderId) | record.integer(Name::OrderId1)), String::new()),
            code => (Answer::Refused(code), record.short_text::<1024>(Name::Message).unwrap_or_default().to_string()),
        }
    }
}

/// A cancel by `ext_id` reaches every instrument of the account.
fn is_used_by_others(ext_id: i32, state: &State) -> bool {
    let mut orders = state.holdings.iter().flat_map(|holding| holding.orders.all());
    orders.any(|order| order.role == Role::Foreign && order.resting.is_some_and(|resting| resting.ext_id == ext_id))
}
