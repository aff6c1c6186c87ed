//! The `SCHEMETOOL_…` variables, read when the program opens the library.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Once};

use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_runtime::cgate::code;

use crate::url::Settings;
use crate::{Result, invalid, lock, log, require_state};

static OPEN: Mutex<Option<Arc<Environment>>> = Mutex::new(None);

pub struct Environment {
    feeds: PathBuf,
    /// `None` is as fast as possible.
    pub speed: Option<f64>,
    sent: Option<File>,
    /// Records left until the connection breaks; 0 for never.
    drop_after: AtomicU64,
}

fn variable<T>(name: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
    let text = env::var_os(name).filter(|text| !text.is_empty());
    text.map(|text| {
        text.to_str().and_then(parse).ok_or_else(|| invalid(format_args!("{name} must be {expected}, not {text:?}")))
    })
    .transpose()
}

impl Environment {
    pub fn open(settings: &str) -> Result {
        static ANNOUNCED: Once = Once::new();
        ANNOUNCED.call_once(|| log::own("this is the offline gateway; nothing reaches the exchange"));
        let mut open = lock(&OPEN);
        require_state(open.is_none())?;
        log::configure(&Settings(settings))?;
        let feeds =
            variable("SCHEMETOOL_FEEDS", "a folder", |path| Some(PathBuf::from(path)).filter(|path| path.is_dir()))?;
        let speed = |text: &str| {
            if text == "max" {
                Some(None)
            } else {
                text.parse().ok().filter(|ratio: &f64| ratio.is_finite() && *ratio > 0.0).map(Some)
            }
        };
        *open = Some(Arc::new(Self {
            feeds: feeds.ok_or_else(|| invalid("set SCHEMETOOL_FEEDS to the folder of feeds"))?,
            speed: variable("SCHEMETOOL_SPEED", "`max` or a positive number", speed)?.flatten(),
            drop_after: variable("SCHEMETOOL_DROP_AFTER", "a number from 1", |text| {
                text.parse().ok().filter(|&count| count > 0)
            })?
            .unwrap_or(0)
            .into(),
            sent: variable("SCHEMETOOL_SENT", "a file that can be written", |path| {
                File::options().append(true).create(true).open(path).ok()
            })?,
        }));
        Ok(())
    }

    pub fn close() -> Result {
        require_state(lock(&OPEN).take().is_some())
    }

    pub fn current() -> Result<Arc<Self>> {
        lock(&OPEN).clone().ok_or(code::INCORRECT_STATE)
    }

    /// The file of a stream or service, which may not exist.
    pub fn feed(&self, name: &str, extension: &str) -> Result<PathBuf> {
        if name.is_empty() || name.contains(['/', '\\', ':']) {
            return Err(invalid(format_args!("`{name}` is not the name of a stream or service")));
        }
        Ok(self.feeds.join(format!("{name}.{extension}")))
    }

    /// The scheme in `NAME.ini`, if there is that file: its only one, or the one of that name.
    pub fn scheme(&self, name: &str) -> Result<Option<Scheme>> {
        let path = self.feed(name, "ini")?;
        let read = || {
            let file = SchemeFile::open(&path)?;
            let selection =
                if file.scheme_names().len() > 1 { Selection::new().scheme(name) } else { Selection::new() };
            Ok::<_, schemetool_model::Error>(file.select(&selection)?.schemes.swap_remove(0))
        };
        path.exists().then(read).transpose().map_err(invalid)
    }

    /// Counts a record. True once, for the one after which the connection is to break.
    pub fn is_last_before_drop(&self) -> bool {
        self.drop_after.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)) == Ok(1)
    }

    pub fn log_sent(&self, line: impl FnOnce() -> Vec<u8>) -> Result {
        self.sent.as_ref().map_or(Ok(()), |mut file| file.write_all(&line())).map_err(|cause| {
            log::own(&format!("cannot write SCHEMETOOL_SENT: {cause}"));
            code::INTERNAL
        })
    }
}
