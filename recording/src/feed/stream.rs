//! A stream's table of rows and directives, as a recording with steps.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use schemetool_model::{Diagnostic, Error, FieldType, Scheme, Table};
use schemetool_runtime::stream::{Event, RESTART, Row};

use super::cell;
use super::directive::ForStream;
use super::lines::{Line, TableText, Text};
use super::sheet::{MAX_RECORDS_SIZE, Sheet};
use crate::file::{Encoder, EntryReader};
use crate::sheet_syntax::TIME;

const MAX_STEPS: usize = 100_000;

/// What a script asks of the gateway that no stream sends.
#[derive(Clone, Debug)]
pub struct ScriptStep {
    /// How many of the recording's entries come before it.
    pub after: u64,
    pub time: i64,
    /// Its line in the table.
    pub line: u64,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Break the connection, and refuse it for a time. Where an `[online]` follows, the stream catches up as far as that entry.
    Drop { lasts: Duration, missed_until: Option<u64> },
    /// Hold until a request has been posted so many times.
    Wait(String, u64),
}

/// A parsed table. A clone shares it.
#[derive(Clone)]
pub struct Feed {
    pub name: String,
    recording: Arc<[u8]>,
    pub steps: Arc<[ScriptStep]>,
    /// Of rows that have no effect. They are no errors, since releases have accepted them.
    pub warnings: Vec<String>,
}

impl Feed {
    pub fn parse(scheme: &Scheme, text: &Text) -> Result<Self, Error> {
        let name = text.name();
        let mut sheet = Sheet::new(text, scheme, TIME)?;
        let mut script = Script::new(scheme);
        while let Some(line) = sheet.next_line()? {
            script.read(&sheet, &line)?;
            if script.steps.len() + script.unplaced.len() > MAX_STEPS {
                return Err(Error::new(format!("{name}: a script is limited to {MAX_STEPS} drops and waits")));
            } else if script.encoder.size() > MAX_RECORDS_SIZE {
                return Err(Error::new(format!("{name}: a feed's records are limited to 256 MiB; use a recording")));
            }
        }
        let warnings = script.finish(name);
        Ok(Self {
            name: name.into(),
            recording: script.encoder.into_bytes().into(),
            steps: script.steps.into(),
            warnings,
        })
    }

    pub fn reader(&self) -> Result<EntryReader, Error> {
        EntryReader::from_bytes(&self.name, Arc::clone(&self.recording))
    }
}

/// Gives a table's recording to `write` in pieces, so that neither is held whole. Returns the warnings.
#[cfg(feature = "import")]
pub(crate) fn record_table(
    scheme: &Scheme,
    text: &dyn TableText,
    mut write: impl FnMut(&[u8]) -> Result<(), Error>,
) -> Result<Vec<String>, Error> {
    let mut sheet = Sheet::new(text, scheme, TIME)?;
    let mut script = Script::new(scheme);
    while let Some(line) = sheet.next_line()? {
        script.read(&sheet, &line)?;
        if !script.unplaced.is_empty() {
            let fault = Diagnostic::error("a recording cannot hold a `[drop]` or a `[wait]`");
            let help = "remove the row, or give the table itself to the gateway".to_owned();
            return sheet.topic_cell(&line, |_| Err(fault.with_help(help)));
        }
        script.encoder.drain_when_large(&mut write)?;
    }
    let is_empty = script.entries == 0;
    let mut warnings = script.finish(text.name());
    if is_empty {
        warnings.push(format!("{} has no rows", text.name()));
    }
    write(&script.encoder.into_bytes()).map(|()| warnings)
}

/// A table's highest key and revision so far.
#[derive(Clone, Copy, Default)]
struct Highest {
    id: i64,
    rev: i64,
}

/// A step whose place the next line decides: before that line's commit would be inside the transaction.
struct Unplaced {
    line: u64,
    time: Option<i64>,
    action: Action,
}

/// What an `[online]` would end.
#[derive(Clone, Copy, PartialEq)]
enum StreamPhase {
    Snapshot,
    Live,
    /// The rows since the drop at this place among the steps.
    AfterDrop(usize),
}

struct Script<'a> {
    scheme: &'a Scheme,
    encoder: Encoder,
    entries: u64,
    /// The last `TIME` of a row or event.
    clock: Option<i64>,
    in_transaction: bool,
    highest: Vec<Highest>,
    lives: HashSet<u32>,
    waits: HashMap<String, u64>,
    unplaced: Vec<Unplaced>,
    phase: StreamPhase,
    /// That of the last directive.
    line: u64,
    /// Each with its first line.
    warnings: IndexMap<&'static str, u64>,
    steps: Vec<ScriptStep>,
}

impl<'a> Script<'a> {
    fn new(scheme: &'a Scheme) -> Self {
        Self {
            scheme,
            encoder: Encoder::with_file_header(),
            entries: 0,
            clock: None,
            in_transaction: false,
            highest: vec![Highest::default(); scheme.tables().len()],
            lives: HashSet::new(),
            waits: HashMap::new(),
            unplaced: Vec::new(),
            phase: StreamPhase::Snapshot,
            line: 0,
            warnings: IndexMap::new(),
            steps: Vec::new(),
        }
    }

    fn read(&mut self, sheet: &Sheet<'_>, line: &Line) -> Result<(), Error> {
        let time = sheet.own_cell(line, |text| (!text.is_empty()).then(|| cell::arrival(text)).transpose())?;
        let Some(directive) = sheet.topic_cell(line, |cell| ForStream::parse(cell, self.scheme))? else {
            return self.row(sheet, line, time);
        };
        self.line = line.number as u64;
        if !matches!(directive, ForStream::Online) {
            sheet.check_no_fields(line)?;
        } else if sheet.has_fields(line) {
            self.warn("`[online]` takes no fields, so they have no effect");
        }
        sheet.topic_cell(line, |_| self.direct(directive, time))
    }

    fn warn(&mut self, remark: &'static str) {
        self.warnings.entry(remark).or_insert(self.line);
    }

    fn push(&mut self, event: &Event<'_>) {
        self.encoder.push(self.clock.unwrap_or(0), event);
        self.entries += 1;
    }

    /// The first life and the scheme, unless they are there.
    fn start(&mut self, life: u32) {
        if self.entries == 0 {
            self.lives.insert(life);
            self.push(&Event::Life(life, 0));
            self.encoder.push_scheme(0, self.scheme);
            self.entries += 1;
        }
    }

    fn commit(&mut self) {
        if std::mem::take(&mut self.in_transaction) {
            self.push(&Event::Commit);
        }
    }

    /// A drop has the time of what precedes it. A wait has that of what follows, so that other streams get that far.
    fn place_steps(&mut self, next: i64) {
        let previous = self.clock.unwrap_or(0);
        for Unplaced { line, time, action } in self.unplaced.drain(..) {
            let time = match action {
                Action::Drop { .. } => time.unwrap_or(previous),
                Action::Wait(..) => time.unwrap_or(next),
            };
            self.steps.push(ScriptStep { after: self.entries, time, line, action });
        }
    }

    fn move_to(&mut self, time: Option<i64>) {
        let time = time.or(self.clock);
        self.place_steps(time.unwrap_or(0));
        self.clock = time;
    }

    fn direct(&mut self, directive: ForStream, time: Option<i64>) -> Result<(), Diagnostic> {
        if let (0, ForStream::Life(life)) = (self.entries, &directive) {
            self.start(*life);
            self.clock = time;
            return Ok(());
        }
        self.start(1);
        let event = match directive {
            ForStream::Drop(lasts) => {
                if self.phase != StreamPhase::Snapshot {
                    self.phase = StreamPhase::AfterDrop(self.steps.len() + self.unplaced.len());
                }
                self.unplaced.push(Unplaced {
                    line: self.line,
                    time,
                    action: Action::Drop { lasts, missed_until: None },
                });
                return Ok(());
            }
            ForStream::Wait(request) => {
                self.commit();
                let posts = *self.waits.entry(request.clone()).and_modify(|posts| *posts += 1).or_insert(1);
                self.unplaced.push(Unplaced { line: self.line, time, action: Action::Wait(request, posts) });
                return Ok(());
            }
            ForStream::Online => Event::Online,
            ForStream::Life(life) if !self.lives.insert(life) => {
                return Err(Diagnostic::error(format!(
                    "the stream has already had the life number {life}; choose a number that it has not had"
                )));
            }
            ForStream::Life(life) => {
                self.highest.fill(Highest::default());
                self.phase = StreamPhase::Snapshot;
                Event::Life(life, 0)
            }
            ForStream::ClearDeleted(table, rev) => {
                if rev == RESTART {
                    self.highest[table].rev = 0;
                }
                Event::ClearDeleted(table, rev)
            }
        };
        self.commit();
        self.move_to(time);
        self.push(&event);
        if event == Event::Online {
            self.came_online();
        }
        Ok(())
    }

    fn came_online(&mut self) {
        match std::mem::replace(&mut self.phase, StreamPhase::Live) {
            StreamPhase::Snapshot => {}
            StreamPhase::Live => {
                self.warn("this `[online]` has no effect: no `[drop]` or `[lifenum]` has come since the last one")
            }
            StreamPhase::AfterDrop(at) => {
                if let Action::Drop { missed_until, .. } = &mut self.steps[at].action {
                    *missed_until = Some(self.entries);
                }
            }
        }
    }

    /// Neighbours with the same `TIME` are one transaction.
    fn row(&mut self, sheet: &Sheet<'_>, line: &Line, time: Option<i64>) -> Result<(), Error> {
        self.start(1);
        if time.is_none() || time != self.clock {
            self.commit();
        }
        self.move_to(time);
        if !std::mem::replace(&mut self.in_transaction, true) {
            self.push(&Event::Begin);
        }
        let (table, mut data, mut nulls) = sheet.record(line)?;
        let Highest { id: last_id, rev: last_rev } = self.highest[table.index()];
        let mut fill = |name, next| fill_if_empty(table, name, sheet.is_empty(line, name), next, &mut data, &mut nulls);
        let id = fill("replID", last_id.saturating_add(1));
        let rev = fill("replRev", last_rev.saturating_add(1));
        fill("replAct", 0);
        if rev <= last_rev {
            let help =
                "a listener that resumes by revision would skip this row; leave the cell empty to have it numbered";
            let fault = Diagnostic::error(format!("the revision must be above {last_rev}")).with_help(help.to_owned());
            return Err(sheet.fault_in_field(line, "replRev", fault));
        }
        self.highest[table.index()] = Highest { id: id.max(last_id), rev };
        self.push(&Event::Row(Row { table: table.index(), rev, data: &data, nulls: &nulls }));
        Ok(())
    }

    /// Gives the warnings.
    fn finish(&mut self, name: &str) -> Vec<String> {
        self.start(1);
        self.commit();
        self.place_steps(i64::MAX);
        self.warnings.iter().map(|(remark, line)| format!("{name}: line {line}: {remark}")).collect()
    }
}

/// Gives the field's value, which is `next` if its cell is empty or the table has no such field.
fn fill_if_empty(table: &Table, name: &str, is_empty: bool, next: i64, data: &mut [u8], nulls: &mut [u8]) -> i64 {
    let Some(field) = table.field(name).filter(|field| field.field_type() == FieldType::Signed(8)) else { return next };
    let bytes = &mut data[field.offset()..field.end()];
    if let (true, Some(position)) = (is_empty, table.field_index(name)) {
        bytes.copy_from_slice(&next.to_le_bytes());
        nulls[position] = 0;
    }
    bytes.first_chunk().copied().map_or(next, i64::from_le_bytes)
}
