//! The files of streams and services.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use schemetool_model::internal::{Encoding, open_file, read_bounded};
use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_recording::feed::{Feed, Replies, Text};

use super::stream_log::{Recorded, StreamLog};
use crate::error::FeedError;
use crate::log;

pub struct Catalog {
    folder: Option<PathBuf>,
    files: HashMap<String, Vec<u8>>,
    recordings: HashMap<String, PathBuf>,
    /// Of the tables.
    encoding: Encoding,
    logs: HashMap<String, Arc<StreamLog>>,
    /// With those of the simulated exchange.
    log_count: usize,
}

/// Where a file is, if anywhere.
enum Place<'a> {
    Given(&'a [u8]),
    OnDisk(PathBuf),
    Nowhere,
}

/// Whether it is what a spreadsheet or a typo makes of `NAME.tsv`.
fn is_misnamed_table(file: &str, name: &str) -> bool {
    let endings = ["tsv", "tsv.txt", "tsv.tsv", "tsv.csv", "txt", "tab", "csv", "xls", "xlsx", "ods"];
    endings.iter().any(|ending| file.eq_ignore_ascii_case(&format!("{name}.{ending}")))
}

impl Catalog {
    pub fn new(
        folder: Option<PathBuf>,
        files: HashMap<String, Vec<u8>>,
        recordings: HashMap<String, PathBuf>,
        encoding: Encoding,
    ) -> Result<Self, String> {
        match folder {
            Some(other) if !other.is_dir() => {
                Err(format!("the feeds must be in a folder, and {} is not a folder", other.display()))
            }
            folder => Ok(Self { folder, files, recordings, encoding, logs: HashMap::new(), log_count: 0 }),
        }
    }

    /// Of the files that were given, and of those in the folder.
    fn file_names(&self) -> BTreeSet<String> {
        let in_folder = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        in_folder.filter_map(|entry| entry.file_name().into_string().ok()).chain(self.files.keys().cloned()).collect()
    }

    /// What to call a file of a stream or service, and where it is.
    fn find(&self, name: &str, extension: &str) -> Result<(String, Place<'_>), FeedError> {
        if name.is_empty() || name.contains(['/', '\\', ':']) {
            return Err(FeedError(format!("`{name}` is not the name of a stream or service")));
        }
        let file = format!("{name}.{extension}");
        Ok(match (self.files.get(&file), self.folder.as_ref().map(|folder| folder.join(&file))) {
            (Some(bytes), _) => (file, Place::Given(bytes)),
            (None, Some(path)) => {
                (path.display().to_string(), if path.exists() { Place::OnDisk(path) } else { Place::Nowhere })
            }
            (None, None) => (file, Place::Nowhere),
        })
    }

    /// What to call the file, and its content if it exists.
    pub fn read(&self, name: &str, extension: &str) -> Result<(String, Option<Vec<u8>>), FeedError> {
        let (label, place) = self.find(name, extension)?;
        let bytes = match place {
            Place::Given(bytes) => Some(bytes.into()),
            Place::OnDisk(path) => Some(read_bounded(&label, open_file(&path)?)?),
            Place::Nowhere => None,
        };
        Ok((label, bytes))
    }

    /// The scheme in `NAME.ini`, if there is that file: its only one, or the one of that name.
    pub fn scheme(&self, name: &str) -> Result<Option<Scheme>, FeedError> {
        let (label, Some(ini)) = self.read(name, "ini")? else { return Ok(None) };
        let file = SchemeFile::from_bytes(&label, &ini)?;
        let selection = if file.scheme_names().len() > 1 { Selection::new().scheme(name) } else { Selection::new() };
        Ok(file.select(&selection)?.schemes.pop())
    }

    fn warn_of_misnamed_table(&self, name: &str, label: &str) {
        if let Some(near) = self.file_names().into_iter().find(|file| is_misnamed_table(file, name)) {
            log::warn(&format!(
                "there is no {label}, and {near} is not read; save it under that name, with tabs between its cells"
            ));
        }
    }

    /// One that is absent is empty.
    fn table(&self, name: &str) -> Result<Text, FeedError> {
        let (label, bytes) = self.read(name, "tsv")?;
        if bytes.is_none() {
            self.warn_of_misnamed_table(name, &label);
        }
        Ok(Text::decode(&label, &bytes.unwrap_or_default(), self.encoding)?)
    }

    /// The messages of every scheme file that can be read.
    pub fn message_names(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for file in self.file_names() {
            if let Some(Ok(Some(scheme))) = file.strip_suffix(".ini").map(|name| self.scheme(name)) {
                names.extend(scheme.tables().filter(|table| table.msg_id().is_some()).map(|table| table.name().into()));
            }
        }
        names
    }

    /// Services may be among them.
    pub fn stream_names(&self) -> BTreeSet<String> {
        let files = self.file_names();
        let stems = files.iter().filter_map(|file| file.strip_suffix(".rec").or(file.strip_suffix(".ini")));
        stems.map(String::from).chain(self.recordings.keys().cloned()).collect()
    }

    fn has_file(&self, name: &str, extension: &str) -> bool {
        matches!(self.find(name, extension), Ok((_, Place::Given(_) | Place::OnDisk(_))))
    }

    pub fn has_recording(&self, name: &str) -> bool {
        self.recordings.contains_key(name) || self.has_file(name, "rec")
    }

    pub fn has_stream(&self, name: &str) -> bool {
        self.has_recording(name) || self.has_file(name, "ini")
    }

    /// Whether it has a recording or a table. A table under a near name gets its warning.
    pub fn has_rows(&self, name: &str) -> bool {
        let has_rows = self.has_recording(name) || self.has_file(name, "tsv");
        if !has_rows {
            self.warn_of_misnamed_table(name, &format!("{name}.tsv"));
        }
        has_rows
    }

    pub fn new_log(&mut self, name: &str, recorded: Recorded) -> Arc<StreamLog> {
        self.log_count += 1;
        StreamLog::new(name, self.log_count - 1, recorded)
    }

    /// Only the first opening looks for the stream's files, and parses its table.
    pub fn stream(&mut self, name: &str) -> Result<Arc<StreamLog>, FeedError> {
        self.stream_with(name, None)
    }

    /// The same, with a scheme for a table that has no scheme file beside it.
    pub fn stream_with(&mut self, name: &str, usual: Option<Scheme>) -> Result<Arc<StreamLog>, FeedError> {
        if let Some(log) = self.logs.get(name) {
            return Ok(Arc::clone(log));
        }
        let recorded = self.recorded(name, usual)?;
        let log = self.new_log(name, recorded);
        self.logs.insert(name.into(), Arc::clone(&log));
        Ok(log)
    }

    fn recorded(&self, name: &str, usual: Option<Scheme>) -> Result<Recorded, FeedError> {
        if let Some(path) = self.recordings.get(name) {
            return Ok(Recorded::File(path.clone()));
        }
        Ok(match self.find(name, "rec")? {
            (label, Place::Given(bytes)) => Recorded::Bytes(label, bytes.into()),
            (_, Place::OnDisk(path)) => Recorded::File(path),
            (label, Place::Nowhere) => {
                let scheme = self.scheme(name)?.or(usual);
                let scheme = scheme.ok_or_else(|| self.no_such_stream(name, &label))?;
                let feed = Feed::parse(&scheme, &self.table(name)?)?;
                for warning in &feed.warnings {
                    log::warn(warning);
                }
                Recorded::Table(feed)
            }
        })
    }

    fn no_such_stream(&self, name: &str, recording: &str) -> FeedError {
        let mut cause = format!("there is neither {recording} nor {name}.ini");
        if self.has_file("exchange", "ini") {
            cause += ", and the simulated exchange has no such stream; its streams have names like FORTS_DEALS_REPL";
        }
        FeedError(cause)
    }

    pub fn replies(&self, service: &str, scheme: &Scheme) -> Result<Replies, FeedError> {
        Ok(Replies::parse(scheme, &self.table(service)?)?)
    }
}
