//! The steps of several files in the order of the exchange's time, with one count of sessions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use schemetool_model::internal::Quoted;
use schemetool_model::{Diagnostic, Error};

use super::header::Instrument;
use super::row::Millis;
use super::steps::{Step, Steps};
use crate::import::files::Input;

/// A step, and what its rows get from the merge.
pub struct Placed {
    pub step: Step,
    pub isin_id: i32,
    pub sess_id: i32,
}

/// A file whose first step has come, and whose last has not.
struct OpenFile<'a> {
    steps: Steps<'a>,
    next: Step,
    /// The session of its last step. `None` before its first.
    sess_id: Option<i32>,
}

impl OpenFile<'_> {
    fn name(&self) -> &str {
        self.steps.frames.bytes.name
    }

    fn instrument(&self) -> &Instrument {
        &self.steps.frames.instrument
    }
}

/// A new session drops the orders of every instrument, so all files must enter it together.
struct Session {
    id: i32,
    /// The instruments that have had rows in it.
    isin_ids: HashSet<i32>,
    /// The file that began it, and when.
    begun: (String, Millis),
}

pub struct Merge<'a> {
    pub instruments: Vec<Instrument>,
    pub warnings: Vec<Diagnostic>,
    /// Each with the time of its first step, the earliest last. They open only then, since a year has many files.
    waiting: Vec<(Millis, &'a dyn Input)>,
    /// By the time of the next step, then those that stay in the session first, then by `isin_id`.
    open: BTreeMap<(Millis, bool, i32), OpenFile<'a>>,
    session: Session,
    /// That of the last step.
    time: Option<Millis>,
}

impl<'a> Merge<'a> {
    pub fn new(inputs: &[&'a dyn Input]) -> Result<Self, Error> {
        let mut known: Vec<(Instrument, &str)> = Vec::new();
        let mut waiting = Vec::new();
        let mut warnings = Vec::new();
        for &input in inputs {
            let mut steps = Steps::open(input)?;
            add_instrument(&mut known, &steps.frames.instrument, input.name())?;
            match steps.next()? {
                Some(first) => waiting.push((first.time, input)),
                None => warnings.push(Diagnostic::warning(format!("{} has no rows", input.name()))),
            }
        }
        waiting.sort_by_key(|&(start, _)| Reverse(start));
        known.sort_by(|(a, _), (b, _)| a.ticker.cmp(&b.ticker));
        let instruments = known.into_iter().map(|(instrument, _)| instrument).collect();
        let session = Session { id: 1, isin_ids: HashSet::new(), begun: Default::default() };
        Ok(Self { instruments, warnings, waiting, open: BTreeMap::new(), session, time: None })
    }

    pub fn next(&mut self) -> Result<Option<Placed>, Error> {
        self.open_due_files()?;
        let Some(((.., isin_id), mut file)) = self.open.pop_first() else { return Ok(None) };
        self.enter_session(&file)?;
        file.sess_id = Some(self.session.id);
        self.session.isin_ids.insert(isin_id);
        self.time = Some(file.next.time);
        let step = match file.steps.next()? {
            Some(next) => {
                let step = std::mem::replace(&mut file.next, next);
                self.queue(file);
                step
            }
            None => {
                if let count @ 1.. = file.steps.frames.deleted {
                    let remark = format!("{}: rows whose `replAct` is not 0 are left out: {count}", file.name());
                    self.warnings.push(Diagnostic::warning(remark));
                }
                file.next
            }
        };
        Ok(Some(Placed { step, isin_id, sess_id: self.session.id }))
    }

    fn queue(&mut self, file: OpenFile<'a>) {
        let leaves_session = file.sess_id.is_some() && file.next.starts_session();
        self.open.insert((file.next.time, leaves_session, file.instrument().isin_id), file);
    }

    fn open_due_files(&mut self) -> Result<(), Error> {
        while let Some((_, input)) =
            self.waiting.pop_if(|(start, _)| self.open.keys().next().is_none_or(|(next, ..)| *start <= *next))
        {
            let mut steps = Steps::open(input)?;
            let next =
                steps.next()?.ok_or_else(|| steps.frames.bytes.fault("the file has changed during the import"))?;
            let file = OpenFile { steps, next, sess_id: None };
            if let Some(twin) = self.open.values().find(|open| open.instrument() == file.instrument()) {
                let (ticker, time) = (Quoted(&file.instrument().ticker), file.next.time.in_moscow());
                let fault =
                    Diagnostic::error(format!("{} and {} both have {ticker} at {time}", twin.name(), file.name()));
                return Err(fault
                    .with_help("give only one of them, since the orders would be doubled".to_owned())
                    .into());
            }
            self.queue(file);
        }
        Ok(())
    }

    /// Begins the next session, if the file's next step needs it.
    fn enter_session(&mut self, file: &OpenFile<'_>) -> Result<(), Error> {
        let begins = match file.sess_id {
            None => self.session.isin_ids.contains(&file.instrument().isin_id) || self.is_after_night(file.next.time),
            Some(own) if own == self.session.id => file.next.starts_session(),
            // Another file has begun this session already.
            Some(_) if file.next.starts_session() => false,
            Some(_) => return Err(self.left_behind(file)),
        };
        if begins {
            let id = self.session.id.checked_add(1);
            let id = id.ok_or_else(|| file.steps.frames.bytes.fault("there are too many sessions"))?;
            self.session = Session { id, isin_ids: HashSet::new(), begun: (file.name().into(), file.next.time) };
        }
        Ok(())
    }

    /// Whether every file that has had rows has ended, and on an earlier day. Their orders must not outlive them.
    fn is_after_night(&self, now: Millis) -> bool {
        self.open.values().all(|file| file.sess_id.is_none()) && self.time.is_some_and(|last| last.date() < now.date())
    }

    fn left_behind(&self, file: &OpenFile<'_>) -> Error {
        let (other, begun) = &self.session.begun;
        let fault = Diagnostic::error(format!(
            "{other} begins a new session at {}, but {} goes on with the old one at {}",
            begun.in_moscow(),
            file.name(),
            file.next.time.in_moscow()
        ));
        let help = "a new session drops the orders of every instrument, so import these files into separate folders";
        fault.with_help(help.to_owned()).into()
    }
}

/// Files that share a ticker or an `isin_id` must agree on all of the instrument.
fn add_instrument<'a>(known: &mut Vec<(Instrument, &'a str)>, new: &Instrument, file: &'a str) -> Result<(), Error> {
    let describe =
        |it: &Instrument| format!("{} with the `isin_id` {} and the step {}", Quoted(&it.ticker), it.isin_id, it.step);
    match known.iter().find(|(old, _)| old.isin_id == new.isin_id || old.ticker == new.ticker) {
        None => known.push((new.clone(), file)),
        Some((old, _)) if old == new => {}
        Some((old, other)) => {
            let fault = Diagnostic::error(format!("{other} has {}, but {file} has {}", describe(old), describe(new)));
            return Err(fault.with_help("import them into separate folders".to_owned()).into());
        }
    }
    Ok(())
}
