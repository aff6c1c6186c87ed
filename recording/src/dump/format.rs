//! The formats of text.

/// How [`Dump`](crate::Dump) prints records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DumpFormat {
    /// One JSON object on each line.
    #[default]
    JsonLines,
    /// One table, which the offline gateway takes as a feed.
    Tsv,
    /// One of the recording's tables, as RFC 4180 has it.
    Csv,
}
