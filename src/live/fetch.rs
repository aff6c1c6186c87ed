use std::ops::ControlFlow;

use schemetool_client::internal::{ListenerId, Observer, SessionEvent};
use schemetool_model::internal::select_from_layouts;
use schemetool_runtime::Layout;
use schemetool_runtime::cgate::url::Url;

use super::run::Run;
use super::settings::Live;
use super::supervisor::{self, Stage};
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
        let live = self.clone();
        let urls: Vec<_> = streams.iter().map(|stream| Url::complete("p2repl", stream.as_ref())).collect();
        let names: Vec<_> = urls.iter().map(|url| Url::scheme_name(url)).collect();
        let (layouts, warnings) = supervisor::run(self.timeout, progress, move |supervisor| {
            let mut run = Run::start(&live, supervisor)?;
            let mut layouts = Vec::new();
            for url in &urls {
                run.listen(url, SchemeTaker(None));
                while run.consumer(0)?.0.is_none() {
                    supervisor.check()?;
                    run.turn()?;
                }
                layouts.extend(run.close(0).0);
            }
            Ok((layouts, run.warnings()))
        })?;
        let mut selected =
            select_from_layouts(&Vec::from_iter(names.iter().map(String::as_str).zip(&layouts)), selection)?;
        selected.warnings.extend(warnings);
        Ok(selected)
    }
}

struct SchemeTaker(Option<Layout>);

impl Observer for SchemeTaker {
    fn open_settings(&mut self, _: ListenerId) -> String {
        String::new()
    }

    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()> {
        if let SessionEvent::Opened(_, layout) = event {
            self.0 = Some(*layout);
        }
        ControlFlow::Continue(())
    }
}
