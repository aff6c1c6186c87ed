//! Each command, written before it is posted. docs/trader.md has the file's format.
//!
//! A line reaches the system at once, so it outlasts `kill -9`. It is not forced to the disk, which would take milliseconds.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use schemetool_market::Side;
use schemetool_market::order::MAX_AMOUNT;
use schemetool_market::own::{Plan, Role, Target, Task};

use crate::error::{Error, ErrorKind};

const HEADER: &str = "schemetool journal 1";

/// When the file has grown by so much, it is written anew with only what is open.
const GROWTH: usize = 1 << 20;

/// No line of ours comes near it.
const LONGEST_LINE: u64 = 256;

/// An add or a move whose fate the journal does not have.
#[derive(Clone, Copy)]
pub struct OpenCommand {
    pub isin_id: i32,
    pub side: Side,
    pub role: Role,
    pub target: Target,
}

pub struct Journal {
    path: PathBuf,
    first_line: String,
    file: File,
    /// On a file of its own, since the journal is replaced.
    _lock: File,
    /// By `ext_id`.
    pub open: BTreeMap<i32, OpenCommand>,
    pub last_ext_id: Option<i32>,
    /// What goes out with the next command. If it is lost, the order log says the same.
    unwritten: Vec<u8>,
    grown: usize,
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Journal, format!("{}: {cause}", path.display()))
}

fn write_open(out: &mut Vec<u8>, verb: &str, ext_id: i32, &OpenCommand { isin_id, side, role, target }: &OpenCommand) {
    let side = if side == Side::Buy { "buy" } else { "sell" };
    let role = if role == Role::Quote { "quote" } else { "order" };
    _ = write!(out, "{verb} {ext_id} {isin_id} {role} {side} {} ", target.size);
    out.extend_from_slice(target.price.spell(&mut Default::default()));
    out.push(b'\n');
}

impl Journal {
    /// `owner` is the account and the trader's name.
    pub fn open(folder: &Path, owner: &str) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(|cause| failure(folder, cause))?;
        let lock = File::create(folder.join("lock")).map_err(|cause| failure(folder, cause))?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => failure(folder, "another trader is using this folder"),
            TryLockError::Error(cause) => failure(folder, cause),
        })?;
        let path = folder.join("journal");
        let file =
            File::options().read(true).append(true).create(true).open(&path).map_err(|cause| failure(&path, cause))?;
        let first_line = format!("{HEADER} {owner}");
        let mut journal = Self {
            path,
            first_line,
            file,
            _lock: lock,
            open: BTreeMap::new(),
            last_ext_id: None,
            unwritten: Vec::new(),
            grown: 0,
        };
        journal.read().and_then(|()| journal.rewrite()).map_err(|cause| failure(&journal.path, cause))?;
        Ok(journal)
    }

    fn read(&mut self) -> io::Result<()> {
        let mut reader = BufReader::new(self.file.try_clone()?);
        for number in 1.. {
            let mut line = Vec::new();
            (&mut reader).take(LONGEST_LINE).read_until(b'\n', &mut line)?;
            // A last line that was cut short belongs to a command that was never posted.
            if !line.ends_with(b"\n") && reader.fill_buf()?.is_empty() && (number > 1 || line.is_empty()) {
                break;
            }
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_end();
            if number == 1 && line != self.first_line {
                return Err(io::Error::other(format!(
                    "it starts with {line:?}, but this trader's journal must start with {:?}",
                    self.first_line
                )));
            } else if number > 1 && self.take_line(line).is_none() {
                return Err(io::Error::other(format!("line {number} is damaged: {line:?}")));
            }
        }
        Ok(())
    }

    fn take_line(&mut self, line: &str) -> Option<()> {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["add" | "move", ext_id, isin_id, role, side, size, price] => {
                let side = [("buy", Side::Buy), ("sell", Side::Sell)].into_iter().find(|known| known.0 == side)?.1;
                let role =
                    [("quote", Role::Quote), ("order", Role::Plain)].into_iter().find(|known| known.0 == role)?.1;
                let target = Target {
                    price: price.parse().ok()?,
                    size: size.parse().ok().filter(|size| (1..=MAX_AMOUNT).contains(size))?,
                };
                let ext_id = *self.last_ext_id.insert(ext_id.parse().ok().filter(|&id| id > 0)?);
                self.open.insert(ext_id, OpenCommand { isin_id: isin_id.parse().ok()?, side, role, target });
            }
            ["settled", ext_id] => _ = self.open.remove(&ext_id.parse().ok()?),
            ["last", ext_id] => self.last_ext_id = Some(ext_id.parse().ok().filter(|&id| id > 0)?),
            ["cancel" | "revoke", id] => _ = id.parse::<i64>().ok()?,
            _ => return None,
        }
        Some(())
    }

    /// The new file takes the old one's place only when it is whole.
    fn rewrite(&mut self) -> io::Result<()> {
        let mut text = format!("{}\n", self.first_line).into_bytes();
        for (&ext_id, command) in &self.open {
            write_open(&mut text, "add", ext_id, command);
        }
        if let Some(ext_id) = self.last_ext_id {
            writeln!(text, "last {ext_id}")?;
        }
        let new_path = self.path.with_extension("new");
        let mut file = File::create(&new_path)?;
        file.write_all(&text)?;
        file.sync_data()?;
        // The old file is closed first, since Windows may refuse to replace one that is open.
        self.file = file;
        fs::rename(new_path, &self.path)?;
        self.unwritten.clear();
        self.grown = 0;
        Ok(())
    }

    /// After an error the command must not be posted, and nothing more may be written.
    pub fn write(&mut self, plan: &Plan, isin_id: i32, ext_id: i32) -> Result<(), Error> {
        let (verb, target) = match plan.task {
            Task::Add(target, _) => ("add", target),
            Task::Move(_, target) | Task::Resize(_, target) => ("move", target),
            Task::Cancel(order_id) => return self.write_cancel("cancel", order_id),
            Task::Revoke(ext_id) => return self.write_cancel("revoke", ext_id.into()),
        };
        let command = OpenCommand { isin_id, side: plan.side, role: plan.role, target };
        write_open(&mut self.unwritten, verb, ext_id, &command);
        self.open.insert(ext_id, command);
        self.last_ext_id = Some(ext_id);
        self.flush()
    }

    fn write_cancel(&mut self, verb: &str, id: i64) -> Result<(), Error> {
        _ = writeln!(self.unwritten, "{verb} {id}");
        self.flush()
    }

    pub fn settle(&mut self, ext_id: i32) {
        if self.open.remove(&ext_id).is_some() {
            _ = writeln!(self.unwritten, "settled {ext_id}");
        }
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.file.write_all(&self.unwritten).map_err(|cause| failure(&self.path, cause))?;
        self.grown += self.unwritten.len();
        self.unwritten.clear();
        Ok(())
    }

    /// For a moment when no order waits to be sent.
    pub fn tidy(&mut self) -> Result<(), Error> {
        if self.grown > GROWTH { self.rewrite().map_err(|cause| failure(&self.path, cause)) } else { self.flush() }
    }
}
