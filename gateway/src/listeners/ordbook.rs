//! `p2ordbook`: a snapshot's orders, then the log that follows them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use schemetool_model::{Scheme, Selection, Table};
use schemetool_recording::file::{Entry, Reader};
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::{Settings, Url};
use schemetool_runtime::stream::{Event, Mode, RESTART, Row};

use super::book_snapshot::{Binding, Mark, Order, Publication};
use super::replay::Replay;
use crate::abi::callback::Farewell;
use crate::abi::descriptors::Descriptors;
use crate::error::{Fault, Refusal, Result, invalid, lock};
use crate::exchange::memory::Memory;
use crate::feeds::position::Progress;
use crate::feeds::projection::Projection;
use crate::feeds::view::View;
use crate::listeners::kind::{Buffers, Opening, Source, Step};
use crate::objects::link::Link;
use crate::schedule::clock::Due;
use crate::url;

pub struct Book {
    log: String,
    log_view: Arc<View>,
    log_table: String,
    snapshot: String,
    snapshot_view: View,
    binding: Binding,
}

impl Book {
    pub fn new(url: &Url<'_>) -> Result<Self> {
        let settings = url.settings;
        let snapshot = settings.get("snapshot").ok_or_else(|| invalid("`p2ordbook` needs `snapshot=STREAM`"))?;
        if settings.has("tables") {
            return Err(invalid("`p2ordbook` takes no `tables`; give `online.scheme` and `snapshot.scheme`"));
        }
        let (info, fields) = match settings.get("snapshot.bind").map(|bind| bind.split_once('.')) {
            None => ("info", vec!["trades_rev".into(), "logRev".into()]),
            Some(Some((table, field))) => (table, vec![field.into()]),
            Some(None) => return Err(invalid("`snapshot.bind` is TABLE.FIELD")),
        };
        let view = |key| url::scheme(settings, key).map(|client| client.map_or(View::Whole, View::Client));
        let orders = settings.get("snapshot.data").unwrap_or("orders").into();
        Ok(Self {
            log: url.name.into(),
            log_view: Arc::new(view(if settings.has("online.scheme") { "online.scheme" } else { "scheme" })?),
            log_table: settings.get("online.data").unwrap_or("orders_log").into(),
            snapshot: snapshot.into(),
            snapshot_view: view("snapshot.scheme")?,
            binding: Binding { orders, info: info.into(), fields },
        })
    }

    /// How many of the log's entries a snapshot includes: up to the last commit of a revision that it has.
    fn included(&self, reader: &mut Reader, mark: Mark) -> Result<u64, Fault> {
        let mut progress = Progress::seek(reader, |at| mark.life.is_none_or(|life| life == at.life()), |_| ())?;
        let life = progress.life();
        if let Some(wanted) = mark.life.filter(|&wanted| wanted != life) {
            return Err(Fault(format!("{} is a snapshot of life {wanted}, which {} lacks", self.snapshot, self.log)));
        }
        let mut included = progress.entries;
        let mut highest = None;
        while let Some((_, entry)) = reader.next_entry()? {
            progress.pass(&entry);
            let is_log = |table| {
                progress.server.as_ref().and_then(|server| server.table_at(table)).map(Table::name)
                    == Some(&self.log_table)
            };
            match entry {
                _ if progress.life() != life => break,
                Entry::Event(Event::Row(row)) if is_log(row.table) => highest = Some(row.rev),
                _ => {}
            }
            match highest.take_if(|rev| *rev > mark.rev || progress.is_settled()) {
                Some(rev) if rev > mark.rev => break,
                Some(rev) if rev == mark.rev => return Ok(progress.entries),
                Some(_) => included = progress.entries,
                None => {}
            }
        }
        Ok(included)
    }

    /// The log's tables, then the snapshot's.
    fn joint_scheme(&self, log: &Scheme, snapshot: &Scheme) -> Result<Scheme, Fault> {
        let lacks = |stream: &str, table: &str| Fault(format!("the scheme for {stream} has no table `{table}`"));
        log.table(&self.log_table).ok_or_else(|| lacks(&self.log, &self.log_table))?;
        for table in [&self.binding.orders, &self.binding.info] {
            snapshot.table(table).ok_or_else(|| lacks(&self.snapshot, table))?;
            if log.table(table).is_some() {
                return Err(Fault(format!("both {} and {} have a table `{table}`", self.log, self.snapshot)));
            }
        }
        let mut layout = log.to_layout();
        layout.tables.extend(snapshot.to_layout().tables.into_iter().filter(|table| log.table(&table.name).is_none()));
        Ok(Scheme::from_layout(log.name(), &layout, &Selection::new())?)
    }
}

impl Source for Book {
    fn open(&self, link: &Link, _: Settings<'_>) -> Result<Box<dyn Opening>, Refusal> {
        let environment = &link.environment;
        let reached = lock(&environment.memory.books).get(&self.log).copied();
        let publication = Publication::find(&mut environment.feeds.stream(&self.snapshot)?, &self.binding, reached)?;
        let mut tape = environment.feeds.stream(&self.log)?;
        let included = self.included(&mut tape.reader, publication.mark)?;
        let progress = Progress::seek(&mut tape.reader, |at| at.entries >= included, |_| ())?;
        let known = BTreeMap::from([(self.log_table.clone(), publication.mark.rev)]);
        let memory = Arc::clone(&environment.memory);
        let mut log = Replay::new(tape, progress, &known, Arc::clone(&self.log_view), Mode::Both, environment)?;
        log.is_online = true;
        let scheme = self.joint_scheme(&log.client, &self.snapshot_view.of(&publication.scheme)?.0)?;
        let index = |table: &str| scheme.table(table).map_or(usize::MAX, Table::index);
        let clear = |table: &str| Message::Stream(Event::ClearDeleted(index(table), RESTART));
        let tables = publication.scheme.table(&self.binding.orders).zip(scheme.table(&self.binding.orders));
        let (server, client) = tables.ok_or_else(|| Fault("the snapshot has no orders".into()))?;
        Ok(Box::new(Opened {
            descriptors: Arc::new(Descriptors::new(&scheme)),
            greeting: [Message::Open, clear(&self.binding.orders), clear(&self.binding.info)].into(),
            projection: Projection::new(server, client)?,
            time: publication.time,
            orders: Some(publication.orders.into_iter()),
            name: self.log.clone(),
            log_table: index(&self.log_table),
            reached: (log.progress.life(), publication.mark.rev),
            log,
            memory,
        }))
    }
}

struct Opened {
    descriptors: Arc<Descriptors>,
    greeting: VecDeque<Message<'static>>,
    projection: Projection,
    /// When the snapshot was published.
    time: i64,
    /// `None` from ONLINE on.
    orders: Option<std::vec::IntoIter<Order>>,
    name: String,
    log: Replay,
    log_table: usize,
    /// The life and revision of the last row of the log.
    reached: (u32, i64),
    memory: Arc<Memory>,
}

impl Opening for Opened {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.descriptors
    }

    fn due(&mut self) -> Result<Due, Fault> {
        match self.orders {
            _ if !self.greeting.is_empty() => Ok(Due::Now),
            Some(_) => Ok(Due::Snapshot(self.time)),
            None => self.log.due(),
        }
    }

    fn step(&mut self, buffers: &mut Buffers) -> Result<Step, Fault> {
        if let Some(message) = self.greeting.pop_front() {
            return Ok(buffers.deliver(message));
        }
        Ok(match self.orders.as_mut().map(Iterator::next) {
            Some(Some(Order { rev, data, nulls })) => {
                self.projection.row(&Row { table: 0, rev, data: &data, nulls: &nulls }, buffers)
            }
            Some(None) => {
                self.orders = None;
                buffers.deliver(Message::Stream(Event::Online))
            }
            None => {
                let step = self.log.step(buffers)?;
                if matches!(step, Step::Row) && buffers.table == self.log_table {
                    self.reached = (self.log.progress.life(), buffers.rev);
                }
                step
            }
        })
    }

    fn farewell(&mut self) -> Vec<Farewell> {
        lock(&self.memory.books).insert(self.name.clone(), self.reached);
        Vec::new()
    }
}
