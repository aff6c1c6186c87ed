//! How rows are written, in whichever format.

use std::sync::Arc;

use schemetool_model::internal::ValuesFiles;
use schemetool_model::{Error, Scheme};

#[derive(Clone, Debug, Default)]
pub(super) struct Style {
    pub values: ValuesFiles,
    pub has_events: bool,
    pub has_commit_numbers: bool,
    pub has_float_decimals: bool,
    /// For the time of arrival in Parquet, in place of nanoseconds.
    #[cfg(feature = "parquet")]
    pub has_microseconds: bool,
}

impl Style {
    /// The scheme with the lists of the values files.
    pub fn with_names(&self, scheme: &Scheme) -> Result<Arc<Scheme>, Error> {
        let mut named = scheme.clone();
        self.values.apply(std::slice::from_mut(&mut named))?;
        Ok(named.into())
    }

    pub fn all_with_names(&self, schemes: &[Arc<Scheme>]) -> Result<Vec<Arc<Scheme>>, Error> {
        schemes.iter().map(|scheme| self.with_names(scheme)).collect()
    }
}
