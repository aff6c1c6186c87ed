//! The files of streams and services.

use std::collections::HashMap;
use std::path::PathBuf;

use schemetool_model::internal::{open_file, read_bounded};
use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_recording::feed::{self, Reply};
use schemetool_recording::file::Reader;

use crate::log;
use crate::options::Options;
use crate::outcome::Fault;

pub struct Feeds {
    folder: PathBuf,
}

impl Feeds {
    pub fn new(options: &Options) -> Result<Self, String> {
        match &options.feeds {
            Some(folder) if folder.is_dir() => Ok(Self { folder: folder.clone() }),
            Some(other) => Err(format!("the feeds must be in a folder, and {} is none", other.display())),
            None => Err("set SCHEMETOOL_FEEDS to the folder of feeds".into()),
        }
    }

    /// The file of a stream or service, which may not exist.
    fn path(&self, name: &str, extension: &str) -> Result<PathBuf, Fault> {
        if name.is_empty() || name.contains(['/', '\\', ':']) {
            return Err(Fault(format!("`{name}` is not the name of a stream or service")));
        }
        Ok(self.folder.join(format!("{name}.{extension}")))
    }

    /// What to call the file, and its bytes if it exists.
    fn read(&self, name: &str, extension: &str) -> Result<(String, Option<Vec<u8>>), Fault> {
        let path = self.path(name, extension)?;
        let label = path.display().to_string();
        let bytes = path.exists().then(|| read_bounded(&label, open_file(&path)?)).transpose()?;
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
        let recording = self.path(name, "rec")?;
        if recording.exists() {
            let reader = Reader::open(&recording)?;
            reader.warning().iter().for_each(|warning| log::own(&warning.to_string()));
            return Ok(reader);
        }
        let absent = || Fault(format!("there is neither {} nor {name}.ini", recording.display()));
        let scheme = self.scheme(name)?.ok_or_else(absent)?;
        let (label, tsv) = self.read(name, "tsv")?;
        Ok(feed::stream(&scheme, &label, &tsv.unwrap_or_default())?)
    }

    pub fn replies(&self, service: &str, scheme: &Scheme) -> Result<HashMap<String, Vec<Reply>>, Fault> {
        let (label, tsv) = self.read(service, "tsv")?;
        Ok(feed::replies(scheme, &label, &tsv.unwrap_or_default())?)
    }
}
