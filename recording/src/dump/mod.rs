//! Printing what is in a recording.

mod case_twins;
mod csv;
mod format;
pub(crate) mod json;
mod latest;
mod lines;
mod losses;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod per_table;
pub(crate) mod printer;
mod style;
mod text_buffer;
pub(crate) mod time_format;
mod tsv;
mod value_names;
mod walk;

use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use schemetool_model::internal::{ValuesFiles, list_names};
use schemetool_model::{Diagnostic, Error};

pub use self::format::DumpFormat;
use self::printer::Printer;
use self::style::Style;
use self::walk::Filter;
use crate::file::{AtDamage, EntryReader, Input, open_recording};
use crate::instant::to_nanos;

/// Prints the committed records of a recording.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Dump {
    format: DumpFormat,
    filter: Filter,
    style: Style,
    at_damage: AtDamage,
}

impl Dump {
    /// Every record, in the order in which it came.
    pub fn new(format: DumpFormat) -> Self {
        Self { format, ..Self::default() }
    }

    /// Only these tables.
    pub fn tables(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.filter.selection = self.filter.selection.tables(names);
        self
    }

    /// Only the current row for each `replID`. Then nothing is printed from a damaged file.
    pub fn latest(mut self) -> Self {
        self.filter.is_latest = true;
        self
    }

    /// Only what came at this time or later.
    pub fn since(mut self, time: SystemTime) -> Self {
        self.filter.times = to_nanos(time)..=*self.filter.times.end();
        self
    }

    /// Only what came at this time or earlier. With [`latest`](Self::latest), that is the state at this time.
    pub fn until(mut self, time: SystemTime) -> Self {
        self.filter.times = *self.filter.times.start()..=to_nanos(time);
        self
    }

    /// In JSON, also commits, ONLINE, lives, clears and schemes.
    pub fn events(mut self) -> Self {
        self.style.has_events = true;
        self
    }

    /// Each row also has the number of its transaction in the recording, from 1.
    pub fn commit_numbers(mut self) -> Self {
        self.style.has_commit_numbers = true;
        self
    }

    /// In JSON, a decimal is a number and not a string.
    pub fn float_decimals(mut self) -> Self {
        self.style.has_float_decimals = true;
        self
    }

    /// Names in place of numbers.
    #[doc(hidden)]
    pub fn values(mut self, values: ValuesFiles) -> Self {
        self.style.values = values;
        self
    }

    /// In Parquet, the time of arrival is in microseconds.
    #[cfg(feature = "parquet")]
    #[doc(hidden)]
    pub fn microseconds(mut self) -> Self {
        self.style.has_microseconds = true;
        self
    }

    /// Damage is a warning, and what can be trusted beyond it is printed too.
    pub fn salvage(self) -> Self {
        Self { at_damage: AtDamage::Salvage, ..self }
    }

    /// Prints the recording at `path` to `out`, and gives the warnings, such as that a table would not replay as it was
    /// recorded. It stops quietly if `out` is a pipe that closes.
    ///
    /// # Errors
    /// For damage, with its byte offset; the records before it have been printed.
    pub fn write(&self, path: impl AsRef<Path>, out: impl Write) -> Result<Vec<Diagnostic>, Error> {
        let name = path.as_ref().display().to_string();
        self.write_from(self.reader(name, Box::new(open_recording(path.as_ref())?))?, out)
    }

    #[doc(hidden)]
    pub fn reader(&self, name: String, input: Box<dyn Input>) -> Result<EntryReader, Error> {
        EntryReader::new(name, input, self.at_damage)
    }

    #[doc(hidden)]
    pub fn write_from(&self, mut reader: EntryReader, out: impl Write) -> Result<Vec<Diagnostic>, Error> {
        let stems = self.file_stems(&reader)?;
        match self.format {
            DumpFormat::JsonLines => lines::write(&self.filter, &self.style, &mut reader, out),
            DumpFormat::Tsv => tsv::write(&self.filter, &self.style, &mut reader, out),
            DumpFormat::Csv if stems.len() > 1 => {
                let help = format!(
                    "name one table with -t, or a folder with `-o DIR/`: {}",
                    list_names(stems.iter().map(String::as_str))
                );
                Err(Diagnostic::error(format!("CSV holds one table, not {}", stems.len())).with_help(help).into())
            }
            DumpFormat::Csv => self.write_csv(reader, &mut [out]),
        }
    }

    /// For a live stream. It takes no account of times, nor of `latest`.
    pub(crate) fn printer(&self, out: Box<dyn Write + Send>) -> Result<Printer, Error> {
        self.check()?;
        Ok(Printer::new(self.format, self.filter.clone(), self.style.clone(), out))
    }

    fn check(&self) -> Result<(), Error> {
        if self.style.has_events && (self.format != DumpFormat::JsonLines || self.filter.is_latest) {
            return Err(Error::new("events are printed only in JSON, and not among the latest rows"));
        } else if self.filter.times.is_empty() {
            return Err(Error::new("the span of time ends before it starts"));
        }
        Ok(())
    }

    /// What to call the file of each table. It also checks the settings.
    #[doc(hidden)]
    pub fn file_stems(&self, reader: &EntryReader) -> Result<Vec<String>, Error> {
        self.check()?;
        self.filter.tables(reader.schemes())?;
        // A list that does not fit is refused before any row is printed.
        self.style.all_with_names(reader.schemes())?;
        Ok(per_table::versions(&self.filter, reader.schemes()).into_iter().map(|table| table.file_stem).collect())
    }

    /// `outs` follow [`file_stems`](Self::file_stems).
    #[doc(hidden)]
    pub fn write_csv(&self, mut reader: EntryReader, outs: &mut [impl Write]) -> Result<Vec<Diagnostic>, Error> {
        let schemes = self.style.all_with_names(reader.schemes())?;
        csv::write(
            &self.filter,
            &self.style,
            &mut reader,
            &per_table::versions(&self.filter, &schemes),
            outs.iter_mut(),
        )
    }

    /// `outs` follow [`file_stems`](Self::file_stems).
    #[cfg(feature = "parquet")]
    #[doc(hidden)]
    pub fn write_parquet(
        &self,
        mut reader: EntryReader,
        outs: &mut [impl Write + Send],
    ) -> Result<Vec<Diagnostic>, Error> {
        let schemes = self.style.all_with_names(reader.schemes())?;
        let tables = per_table::versions(&self.filter, &schemes);
        parquet::write(&self.filter, &self.style, &schemes, &mut reader, &tables, outs.iter_mut())
    }
}
