use std::fmt;

use schemetool_model::internal::select_from_layouts;
use schemetool_model::{Diagnostic, Error, ErrorKind, Scheme, Selection};
use schemetool_runtime::Layout;
use schemetool_runtime::cgate::url::{Settings, Url};

use super::reader::EntryReader;

const OPTIONS: &str = "listener_options";
const KIND: &str = "listener_kind";

/// What a recording is of. A replication state holds only for the tables that it was given for,
/// so resuming with other options would silently skip rows.
#[derive(PartialEq)]
pub struct ListenerIdentity {
    kind: String,
    stream: String,
    /// What follows the stream in the listener's URL, such as `tables=a,b`.
    options: String,
}

/// The kind that goes without saying.
fn usual_kind(options: &str) -> &'static str {
    if Settings(options).has("snapshot") { "p2ordbook" } else { "p2repl" }
}

impl ListenerIdentity {
    pub fn of_url(url: &str) -> Self {
        let options = url.split_once(';').map_or("", |(_, options)| options);
        let kind = Url::parse(url).map_or(usual_kind(options), |url| url.kind);
        Self { kind: kind.into(), stream: Url::scheme_name(url), options: options.into() }
    }

    pub fn of(scheme: &Scheme) -> Self {
        let hint = |key| scheme.hints().iter().find(|hint| hint.key() == key).map(|hint| hint.value());
        let options = hint(OPTIONS).unwrap_or_default();
        Self {
            kind: hint(KIND).unwrap_or(usual_kind(options)).into(),
            stream: scheme.name().into(),
            options: options.into(),
        }
    }

    pub fn is_order_book(&self) -> bool {
        self.kind == "p2ordbook"
    }

    /// The recording's listener, if only its client scheme is not this one's.
    pub fn with_earlier_scheme(&self, reader: &EntryReader) -> Option<Self> {
        let is_scheme = |key: &str| key == "scheme" || key.ends_with(".scheme");
        let without_scheme = |listener: &Self| {
            let others = Settings(&listener.options).pairs().filter(|(key, _)| !is_scheme(key));
            let others: Vec<_> = others.map(|(key, value)| format!("{key}={value}")).collect();
            (listener.kind.clone(), listener.stream.clone(), others)
        };
        let recorded = Self::of(reader.schemes().last()?);
        (recorded != *self && without_scheme(&recorded) == without_scheme(self)).then_some(recorded)
    }

    /// Fails if the recording is of another listener.
    pub fn require(&self, reader: &EntryReader) -> Result<(), Error> {
        match reader.schemes().last().map(|scheme| Self::of(scheme)).filter(|other| other != self) {
            Some(other) => Err(Error::new(format!("{} is a recording of {other}, not of {self}", reader.name()))
                .with_kind(ErrorKind::OtherStream)),
            None => Ok(()),
        }
    }

    /// The scheme that a stream opened with, as it is to be recorded, and its warnings.
    pub fn scheme(&self, layout: &Layout) -> Result<(Scheme, Vec<Diagnostic>), Error> {
        let mut selected = select_from_layouts(&[(&self.stream, layout)], &Selection::new())?;
        let mut scheme = selected.schemes.swap_remove(0);
        self.mark(&mut scheme).map(|()| (scheme, selected.warnings))
    }

    /// A recorded scheme as its stream had it.
    pub fn unmarked(scheme: &Scheme) -> Scheme {
        let mut scheme = scheme.clone();
        for key in [KIND, OPTIONS] {
            _ = scheme.set_hint(key, "");
        }
        scheme
    }

    /// Notes the listener in a scheme that is to be recorded.
    fn mark(&self, scheme: &mut Scheme) -> Result<(), Error> {
        scheme.set_hint(KIND, if self.kind == usual_kind(&self.options) { "" } else { &self.kind })?;
        Ok(scheme.set_hint(OPTIONS, &self.options)?)
    }
}

impl fmt::Display for ListenerIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind != "p2repl" {
            write!(f, "{}://", self.kind)?;
        }
        write!(f, "{}{}{:.80}", self.stream, if self.options.is_empty() { "" } else { ";" }, self.options)
    }
}
