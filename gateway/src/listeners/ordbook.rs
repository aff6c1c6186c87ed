//! `p2ordbook`: a snapshot's orders, then the log that follows them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use schemetool_model::{Scheme, Selection, Table};
use schemetool_recording::file::Entry;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::{Settings, Url};
use schemetool_runtime::stream::{Event, Mode, RESTART, Row};

use super::book_snapshot::{Binding, BookSnapshot, LogPosition, Order};
use super::kind::{Buffers, ListenerKind, OpenListener, Step};
use super::replay::{Replay, warn_of_skipped};
use crate::abi::callback::CloseMessage;
use crate::abi::descriptors::Descriptors;
use crate::error::{FeedError, OpenError, Result, invalid};
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueues;
use crate::exchange::variation::Variation;
use crate::feeds::position::FeedPosition;
use crate::feeds::projection::Projection;
use crate::feeds::stream_log::LogCursor;
use crate::feeds::view::View;
use crate::schedule::Due;
use crate::url;

pub struct OrdBookListener {
    log: String,
    log_view: Arc<View>,
    log_table: String,
    snapshot: String,
    snapshot_view: View,
    binding: Binding,
}

impl OrdBookListener {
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
    fn included(&self, cursor: &mut LogCursor, mark: LogPosition) -> Result<u64, FeedError> {
        let mut position = FeedPosition::seek(cursor, |at| mark.life.is_none_or(|life| life == at.life()), |_| ())?;
        let life = position.life();
        if let Some(wanted) = mark.life.filter(|&wanted| wanted != life) {
            return Err(FeedError(format!(
                "{} is a snapshot with the life number {wanted}, which {} does not have",
                self.snapshot, self.log
            )));
        }
        let mut included = position.entries;
        let mut highest = None;
        while let Some((_, entry)) = cursor.next_entry()? {
            position.pass(&entry);
            match entry {
                _ if position.life() != life => break,
                Entry::Event(Event::Row(row)) if self.is_log(&position, row.table) => highest = Some(row.rev),
                _ => {}
            }
            match highest.take_if(|rev| *rev > mark.rev || position.is_settled()) {
                Some(rev) if rev > mark.rev => break,
                Some(rev) if rev == mark.rev => return Ok(position.entries),
                Some(_) => included = position.entries,
                None => {}
            }
        }
        Ok(included)
    }

    /// Leaves the cursor after what a snapshot includes.
    fn seek_past(&self, cursor: &mut LogCursor, mark: LogPosition) -> Result<FeedPosition, FeedError> {
        let included = self.included(cursor, mark)?;
        self.check_no_hole(cursor, mark)?;
        FeedPosition::seek(cursor, |at| at.entries >= included, |_| ())
    }

    /// Fails if the log has cleared revisions that the snapshot lacks, before it has served them.
    fn check_no_hole(&self, cursor: &mut LogCursor, mark: LogPosition) -> Result<(), FeedError> {
        let mut position = FeedPosition::seek(cursor, |at| mark.life.is_none_or(|life| life == at.life()), |_| ())?;
        let life = position.life();
        while let Some((_, entry)) = cursor.next_entry()? {
            position.pass(&entry);
            match entry {
                _ if position.life() != life => break,
                Entry::Event(Event::Row(row)) if self.is_log(&position, row.table) && row.rev > mark.rev => break,
                Entry::Event(Event::ClearDeleted(table, oldest))
                    if self.is_log(&position, table) && oldest != RESTART && oldest > mark.rev.saturating_add(1) =>
                {
                    let Self { snapshot, log, .. } = self;
                    return Err(FeedError(format!(
                        "the snapshot in {snapshot} ends at revision {}, but {log} starts at {oldest}, so the book would lack orders",
                        mark.rev
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn is_log(&self, position: &FeedPosition, table: usize) -> bool {
        position
            .server
            .as_ref()
            .and_then(|server| server.table_at(table))
            .is_some_and(|table| table.name() == self.log_table)
    }

    /// The tables of both streams.
    fn joint_scheme(&self, log: &Scheme, snapshot: &Scheme, is_snapshot_first: bool) -> Result<Scheme, FeedError> {
        let lacks = |stream: &str, table: &str| FeedError(format!("the scheme for {stream} has no table `{table}`"));
        log.table(&self.log_table).ok_or_else(|| lacks(&self.log, &self.log_table))?;
        for table in [&self.binding.orders, &self.binding.info] {
            snapshot.table(table).ok_or_else(|| lacks(&self.snapshot, table))?;
            if log.table(table).is_some() {
                return Err(FeedError(format!("both {} and {} have a table `{table}`", self.log, self.snapshot)));
            }
        }
        let mut layout = log.to_layout();
        let others = snapshot.to_layout().tables.into_iter().filter(|table| log.table(&table.name).is_none());
        let at = if is_snapshot_first { 0 } else { layout.tables.len() };
        layout.tables.splice(at..at, others);
        Ok(Scheme::from_layout(log.name(), &layout, &Selection::new())?)
    }
}

impl ListenerKind for OrdBookListener {
    fn open(
        &self,
        _: Settings<'_>,
        _: &ReplyQueues,
        context: &mut Context<'_>,
    ) -> Result<Box<dyn OpenListener>, OpenError> {
        let snapshots = context.stream(&self.snapshot, &self.snapshot_view)?;
        let log = context.stream(&self.log, &self.log_view);
        let exchange = &mut *context.exchange;
        let reached = exchange.memory.books.get(&self.log).copied();
        warn_of_skipped(&snapshots, u64::MAX, exchange, "an order book takes only rows from its snapshot's feed");
        let present = context.clock.present(context.now);
        let mut published = BookSnapshot::find(&mut snapshots.cursor()?, &self.binding, reached, present)?;
        let mut cursor = log?.cursor()?;
        let mut position = self.seek_past(&mut cursor, published.mark)?;
        if let Some((life, _)) = reached.filter(|&(life, _)| life > position.life()) {
            // No snapshot of this life is published, so the book is all of its log.
            published.mark = LogPosition { life: Some(life), rev: 0 };
            published.orders.clear();
            position = self.seek_past(&mut cursor, published.mark)?;
        }
        warn_of_skipped(&cursor.log, position.entries, exchange, "an order book starts later in the log");
        let known = BTreeMap::from([(self.log_table.clone(), published.mark.rev)]);
        let is_snapshot_first = exchange.variation.as_ref().is_some_and(Variation::puts_snapshot_first);
        let mut log = Replay::new(cursor, position, &known, Arc::clone(&self.log_view), Mode::Both, context)?;
        let scheme = self.joint_scheme(&log.client, &self.snapshot_view.of(&published.scheme)?.0, is_snapshot_first)?;
        log.renumber_tables(&scheme);
        let index = |table: &str| scheme.table(table).map_or(usize::MAX, Table::index);
        let clear = |table: &str| Message::Stream(Event::ClearDeleted(index(table), RESTART));
        let tables = published.scheme.table(&self.binding.orders).zip(scheme.table(&self.binding.orders));
        let (server, client) = tables.ok_or_else(|| FeedError("the snapshot has no orders".into()))?;
        Ok(Box::new(OpenOrdBook {
            descriptors: Arc::new(Descriptors::new(&scheme)),
            open_messages: [Message::Open, clear(&self.binding.orders), clear(&self.binding.info)].into(),
            projection: Projection::new(server, client)?,
            time: published.time,
            orders: Some(published.orders.into_iter()),
            name: self.log.clone(),
            log_table: index(&self.log_table),
            reached: (log.position.life(), published.mark.rev),
            log,
        }))
    }
}

struct OpenOrdBook {
    descriptors: Arc<Descriptors>,
    open_messages: VecDeque<Message<'static>>,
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
}

impl OpenListener for OpenOrdBook {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.descriptors
    }

    fn due(&mut self, context: &mut Context<'_>) -> Result<Due, FeedError> {
        match self.orders {
            _ if !self.open_messages.is_empty() => Ok(Due::Now),
            Some(_) => Ok(Due::Snapshot(self.time)),
            None => self.log.due(context),
        }
    }

    fn step(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError> {
        if let Some(message) = self.open_messages.pop_front() {
            return Ok(buffers.deliver(message));
        }
        Ok(match self.orders.as_mut().map(Iterator::next) {
            Some(Some(Order { rev, data, nulls })) => {
                buffers.deliver_row(&Row { table: 0, rev, data: &data, nulls: &nulls }, &self.projection)
            }
            Some(None) => {
                self.orders = None;
                context.exchange.note_online(&self.name);
                buffers.deliver(Message::Stream(Event::Online))
            }
            None => {
                let step = self.log.step(buffers, context)?;
                if matches!(step, Step::Row) && buffers.table == self.log_table {
                    self.reached = (self.log.position.life(), buffers.rev);
                } else if self.log.position.life() != self.reached.0 {
                    self.reached = (self.log.position.life(), 0);
                }
                step
            }
        })
    }

    fn is_simulated(&self) -> bool {
        self.log.is_simulated()
    }

    fn describe_wait(&self) -> Option<String> {
        self.log.describe_wait()
    }

    fn close(&mut self, context: &mut Context<'_>) -> Vec<CloseMessage> {
        context.exchange.memory.books.insert(self.name.clone(), self.reached);
        Vec::new()
    }
}
