use schemetool_model::{Scheme, Selection};

use crate::error::FeedError;
use crate::feeds::projection::Projection;

/// The part of a stream that a listener takes.
pub enum View {
    Whole,
    Tables(Vec<String>),
    Client(Scheme),
}

impl View {
    pub fn takes(&self, table: &str) -> bool {
        match self {
            Self::Whole => true,
            Self::Tables(names) => names.iter().any(|name| name == table),
            Self::Client(client) => client.table(table).is_some(),
        }
    }

    /// The scheme that the program sees, and how the server's tables become its tables.
    pub fn of(&self, server: &Scheme) -> Result<(Scheme, Vec<Option<Projection>>), FeedError> {
        let client = match self {
            Self::Whole => server.clone(),
            Self::Tables(names) => {
                Scheme::from_layout(server.name(), &server.to_layout(), &Selection::new().tables(names))?
            }
            Self::Client(client) => client.clone(),
        };
        if let Some(missing) = client.tables().find(|table| server.table(table.name()).is_none()) {
            return Err(FeedError(format!("the feed has no table `{}`", missing.name())));
        }
        Projection::all(server, &client).map(|projections| (client, projections))
    }
}
