//! What the connections of one gateway share.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};

use schemetool_runtime::cgate::code;

use crate::feeds::Feeds;
use crate::log;
use crate::options::Options;
use crate::outcome::Result;

pub struct Environment {
    pub feeds: Feeds,
    /// `None` is as fast as possible.
    pub speed: Option<f64>,
    sent: Option<File>,
    /// Records left until the connection breaks; 0 for never.
    drop_after: AtomicU64,
}

impl Environment {
    pub fn new(options: Options) -> Result<Self, String> {
        let open = |path: &std::path::Path| {
            let opened = File::options().append(true).create(true).open(path);
            opened.map_err(|cause| format!("cannot write {}: {cause}", path.display()))
        };
        Ok(Self {
            feeds: Feeds::new(options.feeds, options.files)?,
            speed: options.speed,
            sent: options.sent.as_deref().map(open).transpose()?,
            drop_after: options.drop_after.into(),
        })
    }

    /// Counts a record. True once, for the one after which the connection is to break.
    #[inline]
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
