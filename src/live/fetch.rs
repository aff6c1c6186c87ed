use std::cell::RefCell;
use std::ops::ControlFlow;

use schemetool_model::internal::select_from_layouts;
use schemetool_runtime::Layout;

use super::event::{Consumer, Event};
use super::session::with_session;
use super::settings::{address, listener_url};
use super::{Live, Stage, watch};
use crate::{Error, Selected, Selection};

impl Live {
    /// Fetches the schemes of `streams`, over one connection. Each is a stream's name or a
    /// listener's URL, and its scheme is named after the stream. The selection's tables and
    /// fields apply.
    ///
    /// # Errors
    /// Says which stage failed and why. A scheme whose reported offsets or sizes are not the ones
    /// that its types give is refused.
    pub fn fetch(&self, streams: &[impl AsRef<str>], selection: &Selection) -> Result<Selected, Error> {
        self.fetch_watched(streams, selection, |_| ControlFlow::Continue(()))
    }

    /// Like [`fetch`](Self::fetch), but calls `progress` several times a second. It may break to
    /// cancel the fetch.
    ///
    /// # Errors
    /// As for `fetch`, and if it was cancelled.
    pub fn fetch_watched(
        &self,
        streams: &[impl AsRef<str>],
        selection: &Selection,
        progress: impl FnMut(&Stage) -> ControlFlow<()>,
    ) -> Result<Selected, Error> {
        if streams.is_empty() {
            return Err(Error::new("there is no stream to fetch"));
        }
        let (live, urls) = (self.clone(), Vec::from_iter(streams.iter().map(|stream| listener_url(stream.as_ref()))));
        let names: Vec<_> = urls.iter().map(|url| scheme_name(url)).collect();
        let (layouts, warnings) = watch::run(self.timeout, progress, move |watch| {
            let mut layouts = Vec::new();
            let warnings = with_session(&live, watch, |session| {
                urls.iter().try_for_each(|url| {
                    let taker = RefCell::new(SchemeTaker(None));
                    session.listen(url, &taker).map(|()| layouts.extend(taker.into_inner().0))
                })
            })?;
            Ok((layouts, warnings))
        })?;
        let mut selected =
            select_from_layouts(&Vec::from_iter(names.iter().map(String::as_str).zip(&layouts)), selection)?;
        selected.warnings.extend(warnings);
        Ok(selected)
    }
}

/// The stream's name, made an identifier.
pub(super) fn scheme_name(url: &str) -> String {
    let stream = address(url).rsplit('/').next().unwrap_or_default();
    let name = stream.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("scheme{name}") }
}

struct SchemeTaker(Option<Layout>);

impl Consumer for SchemeTaker {
    fn open_settings(&mut self) -> Result<String, Error> {
        Ok(String::new())
    }

    fn on_event(&mut self, event: Event<'_>) -> Result<(), Error> {
        if let Event::Open(layout) = event {
            self.0 = Some(layout);
        }
        Ok(())
    }

    fn poll(&mut self) -> Result<bool, Error> {
        Ok(self.0.is_some())
    }
}
