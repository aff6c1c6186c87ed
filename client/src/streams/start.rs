//! Where a subscription starts, and what that cannot go with.

use std::collections::BTreeMap;

use schemetool_runtime::cgate::url::{Settings, Url};
use schemetool_runtime::stream::Mode;

use crate::error::{Error, ErrorKind};

/// Where a stream [starts](crate::SubscriptionBuilder::start), at first and after a break.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// With the whole snapshot. After a break it resumes where it was.
    #[default]
    Snapshot,
    /// With a reset and the whole snapshot, at each opening. The exchange advises this for its streams
    /// AGGR, COMMON, POS, PART, VM and VOLAT.
    Anew,
    /// With no snapshot. Rows that are published during a break are lost. Replicas are never complete,
    /// and are emptied at each opening.
    Online,
    /// See [`Start::after`].
    #[non_exhaustive]
    After {
        /// The stream's life number.
        life: u32,
        /// For each table, the last `replRev` that is not wanted.
        revisions: BTreeMap<String, i64>,
    },
}

fn refusal(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Settings, cause)
}

impl Start {
    /// After these revisions of tables, in the life that [`on_life`](crate::SubscriptionBuilder::on_life) told.
    /// Other tables come whole. If the stream cannot start there, it resets and sends everything.
    /// Until such a reset, replicas of the tables that are named are not complete.
    pub fn after<T: AsRef<str>>(life: u32, revisions: impl IntoIterator<Item = (T, i64)>) -> Self {
        let revisions = revisions.into_iter().map(|(table, revision)| (table.as_ref().to_owned(), revision));
        Self::After { life, revisions: revisions.collect() }
    }

    /// The library takes a start when a listener opens, and would ignore one in its URL. So it is moved from there.
    pub(super) fn take_from_url(&mut self, url: &mut String, is_snapshot: bool) -> Result<(), Error> {
        let settings = Settings(url);
        let is_position = |key: &str| key == "replstate" || key == "lifenum" || key.starts_with("rev.");
        if let Some((key, _)) = settings.pairs().find(|&(key, _)| is_position(key)) {
            let cause = format!("`{key}` has no effect in a listener's URL");
            return Err(refusal(cause).with_help("use `start(Start::after(…))`, or a store"));
        }
        match Mode::of(settings).map_err(refusal)? {
            Mode::Snapshot if !is_snapshot => {
                Err(refusal("`mode=snapshot` has no effect here").with_help("call `snapshot` in place of `open`"))
            }
            Mode::Online if !matches!(self, Self::Snapshot | Self::Online) => {
                Err(refusal("`mode=online` contradicts its `start`"))
            }
            Mode::Online => {
                *url = settings.items().filter(|item| !Settings(item).has("mode")).collect::<Vec<_>>().join(";");
                *self = Self::Online;
                Ok(())
            }
            Mode::Snapshot | Mode::Both => Ok(()),
        }
    }

    pub(super) fn check(&self, url: &str, is_snapshot: bool, has_store: bool) -> Result<(), Error> {
        let is_order_book = Url::parse(url).is_some_and(|url| url.kind == "p2ordbook");
        match self {
            Self::Snapshot | Self::Anew => Ok(()),
            _ if is_order_book => Err(refusal("an order book always starts with its snapshot")),
            _ if has_store => {
                Err(refusal("a store keeps a whole stream, so it cannot start online or after revisions"))
            }
            Self::Online if is_snapshot => Err(refusal("a stream that starts online has no snapshot to take")),
            Self::Online => Ok(()),
            Self::After { revisions, .. } => {
                let is_name = |table: &str| !table.is_empty() && !table.contains([';', '=']);
                match revisions.iter().find(|&(table, &revision)| revision < 0 || !is_name(table)) {
                    Some((table, revision)) => {
                        Err(refusal(format!("it cannot start after revision {revision} of the table `{table}`")))
                    }
                    None => Ok(()),
                }
            }
        }
    }
}
