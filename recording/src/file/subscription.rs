use std::fmt;

use schemetool_model::{Error, Scheme};
use schemetool_runtime::cgate::url::Url;

const HINT: &str = "listener_options";

/// What a recording is of. A replication state holds only for the tables that it was given for,
/// so resuming with other options would silently skip rows.
#[derive(PartialEq)]
pub struct Subscription {
    pub stream: String,
    /// What follows the stream in the listener's URL, such as `tables=a,b`.
    pub options: String,
}

impl Subscription {
    pub fn of_url(url: &str) -> Self {
        Self { stream: Url::scheme_name(url), options: url.split_once(';').map_or("", |(_, options)| options).into() }
    }

    pub fn of(scheme: &Scheme) -> Self {
        let options = scheme.hints().iter().find(|hint| hint.key() == HINT).map(|hint| hint.value().into());
        Self { stream: scheme.name().into(), options: options.unwrap_or_default() }
    }

    /// Notes the options in a scheme that is to be recorded.
    pub fn mark(&self, scheme: &mut Scheme) -> Result<(), Error> {
        Ok(scheme.set_hint(HINT, &self.options)?)
    }
}

impl fmt::Display for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{:.80}", self.stream, if self.options.is_empty() { "" } else { ";" }, self.options)
    }
}
