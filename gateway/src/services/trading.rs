//! `FORTS_SRV` on the simulated exchange. A command goes to the market, unless the table of replies has a row for it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemetool_market::command::Refusal;
use schemetool_market::spectra::commands::required;
use schemetool_market::spectra::messages::{self, ANY_COMMAND, HEARTBEAT, MessageSpec, SERVICE, SYSTEM_ERROR};
use schemetool_market::spectra::{Binding, TableSpec, Writer};
use schemetool_model::{Scheme, Table};
use schemetool_recording::feed::{Answer, Execution};
use schemetool_runtime::TableLayout;
use schemetool_runtime::cgate::api::reply;
use schemetool_runtime::cgate::url::Url;

use super::kind::{Post, Service};
use super::scripted::{Admission, ScriptedService};
use crate::error::{FeedError, Result, invalid};
use crate::exchange::Context;
use crate::exchange::reply_queue::{QueuedReply, ReplyQueue};
use crate::exchange::trading::{AwaitedReply, ReplyForm};
use crate::feeds::catalog::Catalog;
use crate::log;
use crate::simulation::{ReaderId, built_in_scheme};

/// What the market makes of one table of the publisher's scheme.
struct Route {
    /// `None` if it is no command that the market has.
    reader: Option<ReaderId>,
    reply: Arc<ReplyForm>,
}

pub struct TradingService {
    scripted: ScriptedService,
    built_in: Scheme,
    /// By table, once it is open.
    routes: Vec<Route>,
}

fn misfit(cause: String) -> FeedError {
    FeedError(format!("{SERVICE}: {cause}"))
}

impl TradingService {
    pub fn new(url: &Url<'_>, catalog: &Catalog) -> Result<Self> {
        let built_in = built_in_scheme(&messages::scheme_file());
        Ok(Self { scripted: ScriptedService::new(url, catalog, Some(built_in.clone()))?, built_in, routes: Vec::new() })
    }

    /// In the program's own layout, if its scheme has the message.
    fn reply_form(&self, spec: &TableSpec, id: u32, own: &[TableLayout]) -> Result<Arc<ReplyForm>, FeedError> {
        let table = own.iter().position(|table| table.msg_id == Some(id));
        let built_in = self.built_in.to_layout().tables.into_iter().find(|table| table.name == spec.name);
        let layout = table.map(|at| &own[at]).or(built_in.as_ref()).expect("the built-in scheme has every reply");
        Ok(Arc::new(ReplyForm { table, id, writer: Mutex::new(Writer::new(spec, layout, &[]).map_err(misfit)?) }))
    }

    /// With how long the reply takes beyond the latency, if one is to come.
    fn execute(&self, post: &Post<'_>, table: &Table, delay: Option<Duration>, context: &mut Context<'_>) -> Result {
        let Some(trading) = &mut context.exchange.trading else { return Ok(()) };
        let ScriptedService { queue, timeout, .. } = &self.scripted;
        let Route { reader, reply: form } = &self.routes[table.index()];
        let delay = delay.filter(|_| post.wants_reply);
        let mut awaited = None;
        if let (None, Some(delay)) = (reader, delay) {
            let reply = Some(form.fill(&Err(Refusal::UnknownMessage)).map_err(invalid)?);
            let due = context.clock.after(trading.simulation.settings().round_trip() + delay, context.now);
            queue.put(QueuedReply { user_id: post.user_id, reply }, due);
        } else if post.wants_reply {
            let timeout = queue
                .put(QueuedReply { user_id: post.user_id, reply: None }, context.clock.after(*timeout, context.now));
            awaited =
                delay.map(|delay| AwaitedReply { queue: Arc::clone(queue), timeout, form: Arc::clone(form), delay });
        }
        if reader.is_none() && table.name() != HEARTBEAT.name {
            log::warn(&format!("the simulated exchange does not have the command `{}`, and refuses it", table.name()));
        }
        trading.post(reader.map(|reader| (reader, post.data)), awaited, context.clock, context.now);
        Ok(())
    }
}

impl Service for TradingService {
    fn scheme(&self) -> &Scheme {
        &self.scripted.scheme
    }

    fn reply_queue(&self) -> Option<&Arc<ReplyQueue>> {
        Some(&self.scripted.queue)
    }

    fn open(&mut self, context: &mut Context<'_>) -> Result<(), FeedError> {
        let Some(trading) = &mut context.exchange.trading else { return Ok(()) };
        let replies = self.scripted.read_table(&context.exchange.catalog)?;
        replies.rate = replies.rate.or(trading.simulation.settings().rate);
        let layouts = self.scripted.scheme.to_layout().tables;
        let refusal = self.reply_form(&SYSTEM_ERROR, reply::SYSTEM_ERROR, &layouts)?;
        let mut routes = Vec::new();
        for (table, layout) in self.scripted.scheme.tables().zip(&layouts) {
            let Some((spec, usual_id)) = MessageSpec::named(table.name()) else {
                routes.push(Route { reader: None, reply: Arc::clone(&refusal) });
                continue;
            };
            let binding = Binding::new(&ANY_COMMAND, layout, required(spec.kind)).map_err(misfit)?;
            let listed = table.replies().find(|id| ![reply::FLOOD_CONTROL, reply::SYSTEM_ERROR].contains(id));
            let reply = self.reply_form(spec.reply, listed.unwrap_or(usual_id), &layouts)?;
            routes.push(Route { reader: Some(trading.simulation.add_reader(spec.kind, binding)), reply });
        }
        self.routes = routes;
        Ok(())
    }

    fn post(&mut self, post: &Post<'_>, context: &mut Context<'_>) -> Result {
        let (table, admission) = self.scripted.admit(post, true, context)?;
        match admission {
            Admission::Admitted(None) => return self.execute(post, table, Some(Duration::ZERO), context),
            Admission::Admitted(Some(&Answer { execution: Some(execution), delay, .. })) => {
                let delay = (execution == Execution::Answered).then(|| delay.unwrap_or_default());
                return self.execute(post, table, delay, context);
            }
            Admission::Admitted(Some(_)) | Admission::Flooded(_) => {}
        }
        let Some(trading) = &mut context.exchange.trading else { return Ok(()) };
        trading.post(None, None, context.clock, context.now);
        let latency = trading.simulation.settings().round_trip();
        self.scripted.reply(post, table, &admission, latency, context);
        Ok(())
    }
}
