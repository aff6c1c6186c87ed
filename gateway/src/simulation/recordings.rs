//! The files of `SCHEMETOOL_RECORD`.

use std::fs;
use std::path::Path;

use schemetool_market::spectra::streams::{SIMULATED, Stream};
use schemetool_market::spectra::write::LIFE;
use schemetool_model::{Error, Scheme};
use schemetool_recording::file::{EntryReader, EntryWriter, ListenerIdentity};
use schemetool_runtime::stream::Event;

use crate::error::FeedError;

pub const STREAMS: [Stream; 4] = [Stream::Trade, Stream::Positions, Stream::Reference, Stream::Common];

fn is_replaceable(path: &Path) -> Result<bool, Error> {
    let reader = EntryReader::open(path)?;
    Ok(reader.schemes().iter().all(|scheme| scheme.hints().iter().any(|hint| hint.key() == SIMULATED)))
}

/// Makes the folder, and removes an earlier run's recordings from it. Any other file of such a name is an error, and then none is removed.
pub fn prepare(folder: &Path) -> Result<(), FeedError> {
    fs::create_dir_all(folder).map_err(|cause| Error::io(format!("cannot make {}", folder.display()), cause))?;
    let earlier = STREAMS.map(|stream| folder.join(format!("{}.rec", stream.name())));
    for path in earlier.iter().filter(|path| path.exists()) {
        if !is_replaceable(path)? {
            return Err(FeedError(format!(
                "{} is not from the simulated exchange, so it is kept; record into another folder",
                path.display()
            )));
        }
    }
    for path in earlier.iter().filter(|path| path.exists()) {
        fs::remove_file(path).map_err(|cause| Error::io(format!("cannot replace {}", path.display()), cause))?;
    }
    Ok(())
}

pub fn create(folder: &Path, name: &str, scheme: &Scheme, time: i64) -> Result<EntryWriter, Error> {
    let mut scheme = scheme.clone().renamed(name)?;
    scheme.set_hint(SIMULATED, "1")?;
    let (mut writer, ..) = EntryWriter::open(&folder.join(format!("{name}.rec")), &ListenerIdentity::of(&scheme))?;
    writer.push(time, &Event::Life(LIFE, 0))?;
    writer.push_scheme(time, scheme)?;
    Ok(writer)
}
