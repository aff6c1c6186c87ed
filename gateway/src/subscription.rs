use std::sync::Arc;

use schemetool_model::{Scheme, Selection};
use schemetool_recording::feed;
use schemetool_recording::file::Reader;

use crate::environment::Environment;
use crate::projection::Projection;
use crate::url::Url;
use crate::{Result, invalid, log};

/// What a listener's URL asks for.
pub struct Subscription {
    pub stream: String,
    tables: Option<Vec<String>>,
    client: Option<Scheme>,
}

impl Subscription {
    pub fn new(url: &Url<'_>) -> Result<Self> {
        let tables =
            url.settings.get("tables").map(|list| list.split(',').map(|name| name.trim().to_owned()).collect());
        match (tables, url.settings.scheme()?) {
            (Some(_), Some(_)) => Err(invalid("a listener takes `tables` or `scheme`, not both")),
            (tables, client) => Ok(Self { stream: url.name.into(), tables, client }),
        }
    }

    pub fn takes(&self, table: &str) -> bool {
        self.tables.as_ref().is_none_or(|names| names.iter().any(|name| name == table))
            && self.client.as_ref().is_none_or(|client| client.table(table).is_some())
    }

    pub fn open_feed(&self, environment: &Environment) -> Result<Reader> {
        let (recording, table) = (environment.feed(&self.stream, "rec")?, environment.feed(&self.stream, "tsv")?);
        let reader = if recording.exists() {
            Reader::open(&recording)
        } else {
            let absent = || invalid(format_args!("there is neither {} nor {}.ini", recording.display(), self.stream));
            let scheme = Arc::new(environment.scheme(&self.stream)?.ok_or_else(absent)?);
            feed::read_optional(&table).and_then(|tsv| feed::stream(&scheme, &table.display().to_string(), &tsv))
        };
        reader
            .map_err(invalid)
            .inspect(|reader| reader.warning().iter().for_each(|warning| log::own(&warning.to_string())))
    }

    /// The scheme that the program sees, and how the server's tables become its tables.
    pub fn view_of(&self, server: &Scheme) -> Result<(Scheme, Vec<Option<Projection>>)> {
        let client = match (&self.client, &self.tables) {
            (Some(client), _) => client.clone(),
            (None, Some(names)) => {
                Scheme::from_layout(server.name(), &server.to_layout(), &Selection::new().tables(names))
                    .map_err(invalid)?
            }
            (None, None) => server.clone(),
        };
        if let Some(missing) = client.tables().find(|table| server.table(table.name()).is_none()) {
            return Err(invalid(format_args!("the feed has no table `{}`", missing.name())));
        }
        Projection::all(server, &client).map(|projections| (client, projections))
    }
}
