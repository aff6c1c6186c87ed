//! The commands that programs have posted.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use schemetool_model::Table;
use schemetool_recording::JsonRecord;
use schemetool_runtime::Message;
use schemetool_runtime::cgate::code;

use crate::error::Result;
use crate::log::{self, Host};
use crate::spool::{Spool, SpoolCursor, count_of, split_counted};

/// A command that was posted to a [`Gateway`](crate::Gateway).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sent {
    service: String,
    name: String,
    data: Vec<u8>,
}

impl Sent {
    /// The service that it went to.
    pub fn service(&self) -> &str {
        &self.service
    }

    /// Its table's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The command, if it has the name and the size of an `M`.
    pub fn read<M: Message>(&self) -> Option<M> {
        M::read_from_bytes(&self.data).ok().filter(|_| self.name == M::NAME)
    }
}

pub struct SentLog {
    /// Only a program in Rust can ask for them.
    kept: Option<Spool>,
    file: Option<File>,
}

impl SentLog {
    pub fn open(path: Option<&Path>, host: Host) -> Result<Self, String> {
        let open = |path: &Path| {
            let opened = File::options().append(true).create(true).open(path);
            opened.map_err(|cause| format!("cannot write {}: {cause}", path.display()))
        };
        Ok(Self { kept: (host == Host::InProcess).then(Spool::default), file: path.map(open).transpose()? })
    }

    pub fn all(&self) -> impl Iterator<Item = Sent> {
        let split = |bytes: &mut &[u8]| {
            let mut text = || String::from_utf8(split_counted(bytes)?.into()).ok();
            Some(Sent { service: text()?, name: text()?, data: split_counted(bytes)?.into() })
        };
        let mut cursor = SpoolCursor::default();
        // A short list would let a test pass that should fail.
        std::iter::from_fn(move || {
            cursor.next(self.kept.as_ref()?, split).expect("the sent commands' temporary file is readable")
        })
    }

    pub fn add(&mut self, service: &str, table: &Table, user_id: usize, data: &[u8]) -> Result {
        if let Some(kept) = &self.kept {
            let [service, name] = [service, table.name()].map(str::as_bytes);
            kept.append(&[&count_of(service), service, &count_of(name), name, &count_of(data), data]);
        }
        let Some(file) = &mut self.file else { return Ok(()) };
        file.write_all(&json_line(service, table, user_id as u32, data)).map_err(|cause| {
            log::own(&format!("cannot write SCHEMETOOL_SENT: {cause}"));
            code::INTERNAL
        })
    }
}

fn json_line(service: &str, table: &Table, user_id: u32, data: &[u8]) -> Vec<u8> {
    let service = serde_json::Value::from(service);
    let name = table.name();
    let id = table.msg_id().unwrap_or(0);
    let start =
        format!("{{\"service\":{service},\"table\":\"{name}\",\"msg_id\":{id},\"user_id\":{user_id},\"fields\":");
    [start.as_bytes(), &JsonRecord::new(table).to_vec(data), b"}\n"].concat()
}
