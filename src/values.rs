use std::io::Read;
use std::path::Path;

use schemetool_model::internal::{ValuesFiles, open_file, read_bounded};

use crate::{Diagnostic, Error, Scheme, ValueList};

const SPECTRA: &str = include_str!("../schemes/spectra.values.ini");

/// Names for the values of integer fields, from values files.
///
/// ```
/// use schemetool::{SchemeFile, Values};
///
/// let mut schemes = [SchemeFile::open("schemes/trades.ini")?.scheme("FutTrade")?];
/// Values::new().file("spectra")?.apply(&mut schemes)?;
/// let dir = schemes[0].table("orders_log").and_then(|table| table.field("dir")).unwrap();
/// assert_eq!(dir.values().unwrap().values()[0].name(), "Buy");
/// # Ok::<(), schemetool::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Values(ValuesFiles);

impl Values {
    /// No names yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the file at `path`. The path `spectra` stands for the built-in values of the derivatives market.
    ///
    /// # Errors
    /// If it cannot be read or has faults, or one of its lists has the name of an earlier one.
    pub fn file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        match Self::is_built_in(path.as_ref()) {
            true => self.reader(&name, SPECTRA.as_bytes()),
            false => self.reader(&name, open_file(path.as_ref())?),
        }
    }

    /// Adds the file that `reader` gives. Diagnostics call it `name`.
    ///
    /// # Errors
    /// As for [`file`](Self::file).
    pub fn reader(mut self, name: &str, reader: impl Read) -> Result<Self, Error> {
        self.0.add(name, &read_bounded(name, reader)?).map(|()| self)
    }

    #[doc(hidden)]
    pub fn is_built_in(path: &Path) -> bool {
        path.as_os_str() == "spectra"
    }

    pub(crate) fn lists(&self) -> impl Iterator<Item = &ValueList> {
        self.0.lists()
    }

    #[doc(hidden)]
    pub fn into_files(self) -> ValuesFiles {
        self.0
    }

    /// Gives the fields their names, in place of any that a stream reported. Returns a warning for
    /// each `use` that matches nothing, which is usual where one file serves many schemes.
    ///
    /// # Errors
    /// If a value does not fit its field, or a field gets two lists. The schemes are then unchanged.
    pub fn apply(&self, schemes: &mut [Scheme]) -> Result<Vec<Diagnostic>, Error> {
        self.0.apply(schemes)
    }
}
