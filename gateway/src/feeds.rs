//! The files of streams and services.

use std::collections::HashMap;
use std::path::PathBuf;

use schemetool_model::internal::{open_file, read_bounded};
use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_recording::feed::{self, Reply};
use schemetool_recording::file::Reader;

use crate::log;
use crate::outcome::Fault;

pub struct Feeds {
    folder: Option<PathBuf>,
    files: HashMap<String, Vec<u8>>,
}

/// Where a file is, if anywhere.
enum Place<'a> {
    Given(&'a [u8]),
    OnDisk(PathBuf),
    Nowhere,
}

impl Feeds {
    pub fn new(folder: Option<PathBuf>, files: HashMap<String, Vec<u8>>) -> Result<Self, String> {
        match folder {
            Some(other) if !other.is_dir() => {
                Err(format!("the feeds must be in a folder, and {} is none", other.display()))
            }
            folder => Ok(Self { folder, files }),
        }
    }

    /// What to call a file of a stream or service, and where it is.
    fn find(&self, name: &str, extension: &str) -> Result<(String, Place<'_>), Fault> {
        if name.is_empty() || name.contains(['/', '\\', ':']) {
            return Err(Fault(format!("`{name}` is not the name of a stream or service")));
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

    fn read(&self, name: &str, extension: &str) -> Result<(String, Option<Vec<u8>>), Fault> {
        let (label, place) = self.find(name, extension)?;
        let bytes = match place {
            Place::Given(bytes) => Some(bytes.into()),
            Place::OnDisk(path) => Some(read_bounded(&label, open_file(&path)?)?),
            Place::Nowhere => None,
        };
        Ok((label, bytes))
    }

    /// The scheme in `NAME.ini`, if there is that file: its only one, or the one of that name.
    pub fn scheme(&self, name: &str) -> Result<Option<Scheme>, Fault> {
        let (label, Some(ini)) = self.read(name, "ini")? else { return Ok(None) };
        let file = SchemeFile::from_bytes(&label, &ini)?;
        let selection = if file.scheme_names().len() > 1 { Selection::new().scheme(name) } else { Selection::new() };
        Ok(file.select(&selection)?.schemes.pop())
    }

    pub fn stream(&self, name: &str) -> Result<Reader, Fault> {
        let reader = match self.find(name, "rec")? {
            (label, Place::Given(bytes)) => Reader::from_bytes(&label, bytes.into())?,
            (_, Place::OnDisk(path)) => Reader::open(&path)?,
            (recording, Place::Nowhere) => {
                let absent = || Fault(format!("there is neither {recording} nor {name}.ini"));
                let scheme = self.scheme(name)?.ok_or_else(absent)?;
                let (label, tsv) = self.read(name, "tsv")?;
                feed::stream(&scheme, &label, &tsv.unwrap_or_default())?
            }
        };
        reader.warning().iter().for_each(|warning| log::own(&warning.to_string()));
        Ok(reader)
    }

    pub fn replies(&self, service: &str, scheme: &Scheme) -> Result<HashMap<String, Vec<Reply>>, Fault> {
        let (label, tsv) = self.read(service, "tsv")?;
        Ok(feed::replies(scheme, &label, &tsv.unwrap_or_default())?)
    }
}
