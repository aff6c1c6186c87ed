//! `p2repl`: a stream, from where its open settings say.

use std::sync::Arc;

use schemetool_runtime::cgate::url::{Settings, Url};
use schemetool_runtime::stream::{Mode, Resume};

use super::replay::Replay;
use super::resume;
use super::view::View;
use crate::link::Link;
use crate::outcome::{Fault, Result, invalid};
use crate::source::{Opening, Source};
use crate::url;

pub struct Stream {
    name: String,
    view: Arc<View>,
}

impl Stream {
    pub fn new(url: &Url<'_>) -> Result<Self> {
        let view = match (url.settings.get("tables"), url::scheme(url.settings, "scheme")?) {
            (Some(_), Some(_)) => return Err(invalid("a listener takes `tables` or `scheme`, not both")),
            (Some(list), None) => View::Tables(list.split(',').map(|name| name.trim().into()).collect()),
            (None, client) => client.map_or(View::Whole, View::Client),
        };
        Ok(Self { name: url.name.into(), view: Arc::new(view) })
    }

    fn replay(&self, link: &Link, mode: Mode, resume: Resume) -> Result<Box<dyn Opening>, Fault> {
        let mut reader = link.environment.feeds.stream(&self.name)?;
        let start = resume::find(&mut reader, resume, |table| self.view.takes(table))?;
        Ok(Box::new(Replay::new(reader, Arc::clone(&self.view), mode, start, link.environment.speed)?))
    }
}

impl Source for Stream {
    fn open(&self, link: &Link, settings: Settings<'_>) -> Result<Result<Box<dyn Opening>, Fault>> {
        let mode = Mode::of(settings).map_err(invalid)?;
        Ok(Resume::of(settings).map_err(Fault).and_then(|resume| self.replay(link, mode, resume)))
    }
}
