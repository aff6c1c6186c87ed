//! After revisions have restarted, the same ones can mark two places in a life. A stream that
//! resumes at the earlier place sends again what was stored after it, which is then left out.

use schemetool_runtime::stream::{Event, RESTART, Row};

use crate::error::StoreError;

/// The rows and restarts that were stored after some place, in order.
pub type StoredTail = Box<dyn Iterator<Item = Result<DataEvent, StoreError>> + Send>;

/// A row, or a restart of a table's revisions. These are the events that are compared.
pub struct DataEvent {
    table: usize,
    rev: i64,
    data: Vec<u8>,
    nulls: Vec<u8>,
}

impl DataEvent {
    /// `None` for any other event.
    pub fn of(event: &Event<'_>) -> Option<Self> {
        match *event {
            Event::Row(Row { table, rev, data, nulls }) => {
                // An empty NULL map is one of zeros.
                let nulls = if nulls.iter().all(|&flag| flag == 0) { &[] } else { nulls };
                Some(Self { table, rev, data: data.into(), nulls: nulls.into() })
            }
            Event::ClearDeleted(table, RESTART) => {
                Some(Self { table, rev: RESTART, data: Vec::new(), nulls: Vec::new() })
            }
            _ => None,
        }
    }

    /// The library may leave out a record's tail padding, which a file has as zeros.
    fn repeats(&self, stored: &Self) -> bool {
        let padding = stored.data.strip_prefix(self.data.as_slice());
        (self.table, self.rev, &self.nulls) == (stored.table, stored.rev, &stored.nulls)
            && padding.is_some_and(|padding| padding.len() < 4 && padding.iter().all(|&byte| byte == 0))
    }
}

enum HeldEvent {
    Row { table: usize, rev: i64, data: Vec<u8>, nulls: Vec<u8> },
    Other(Event<'static>),
}

pub enum Verdict {
    /// The event says nothing either way, and is to be passed on.
    Unrelated,
    /// So far the stream repeats what was stored.
    Undecided,
    /// It has repeated all of it. What was held is dropped, with this event.
    Repeated,
    /// It differs, so what was held is new, and so is this event.
    New,
}

/// Holds a stream's events back for as long as they repeat what was stored.
pub struct DuplicateFilter {
    stored: std::iter::Peekable<StoredTail>,
    held: Vec<HeldEvent>,
    holds_data: bool,
}

impl DuplicateFilter {
    pub fn new(stored: StoredTail) -> Self {
        Self { stored: stored.peekable(), held: Vec::new(), holds_data: false }
    }

    pub fn check(&mut self, event: &Event<'_>) -> Result<Verdict, StoreError> {
        if self.stored.peek().is_none() {
            return Ok(Verdict::New);
        }
        let held = match *event {
            Event::Online if !self.holds_data() => return Ok(Verdict::Unrelated),
            Event::Online => HeldEvent::Other(Event::Online),
            Event::Life(..) => return Ok(Verdict::New),
            // It is dropped, since it would put the position in the middle of the repeated rows.
            Event::State(_) => return Ok(Verdict::Undecided),
            Event::Row(Row { table, rev, data, nulls }) => {
                HeldEvent::Row { table, rev, data: data.into(), nulls: nulls.into() }
            }
            Event::Begin => HeldEvent::Other(Event::Begin),
            Event::Commit => HeldEvent::Other(Event::Commit),
            Event::ClearDeleted(table, below) => HeldEvent::Other(Event::ClearDeleted(table, below)),
        };
        if let Some(sent) = DataEvent::of(event) {
            if !self.stored.next().transpose()?.is_some_and(|stored| sent.repeats(&stored)) {
                return Ok(Verdict::New);
            }
            if self.stored.peek().is_none() {
                return Ok(Verdict::Repeated);
            }
            self.holds_data = true;
        }
        self.held.push(held);
        Ok(Verdict::Undecided)
    }

    /// Whether it holds a row or a restart.
    pub fn holds_data(&self) -> bool {
        self.holds_data
    }

    /// Whether it holds the stream's ONLINE.
    pub fn holds_online(&self) -> bool {
        self.held().any(|event| event == Event::Online)
    }

    /// The owner has been told that the stream is no longer online, so ONLINE is due again ahead of what is held.
    pub fn take_back_online(&mut self) {
        self.held.insert(0, HeldEvent::Other(Event::Online));
    }

    /// Whether what is held could also be a table that is sent again.
    pub fn starts_with_restart(&self) -> bool {
        self.held().find_map(|event| DataEvent::of(&event)).is_some_and(|first| first.rev == RESTART)
    }

    pub fn held(&self) -> impl Iterator<Item = Event<'_>> {
        self.held.iter().map(|held| match held {
            HeldEvent::Row { table, rev, data, nulls } => Event::Row(Row { table: *table, rev: *rev, data, nulls }),
            HeldEvent::Other(event) => *event,
        })
    }
}
