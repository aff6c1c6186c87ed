//! What the connections of one gateway share.

use std::collections::{BTreeSet, HashMap};
use std::ffi::CString;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::Settings;

use crate::abi::handles::Handle;
use crate::api::sent::Sent;
use crate::error::{FeedError, Result, invalid, lock};
use crate::exchange::flood_control::FloodControl;
use crate::exchange::memory::Memory;
use crate::feeds::catalog::Catalog;
use crate::log;
use crate::options::Options;
use crate::strict::rules::{self, Rule};
use crate::strict::threads::{ActiveThread, CallContext, CallGuard};

pub struct Environment {
    pub feeds: Catalog,
    pub memory: Arc<Memory>,
    /// `None` is as fast as possible.
    pub speed: Option<f64>,
    /// How long a connection lasts with no `cg_conn_process`.
    pub idle_limit: Duration,
    /// By service.
    pub flood_controls: Mutex<HashMap<String, FloodControl>>,
    /// The router's, if it is logged in.
    pub login: Mutex<Option<Vec<u8>>>,
    is_strict: bool,
    is_in_process: bool,
    /// In process, every command.
    pub sent: Mutex<Vec<Sent>>,
    sent_file: Option<File>,
    /// The connection breaks after so many records; 0 for never.
    drop_after: u64,
    names: Mutex<HashMap<String, Handle>>,
    unnamed: AtomicU64,
}

impl Environment {
    /// With no `memory`, it is a gateway in process, which has its own.
    pub fn new(options: Options, memory: Option<Arc<Memory>>) -> Result<Self, String> {
        let open = |path: &std::path::Path| {
            let opened = File::options().append(true).create(true).open(path);
            opened.map_err(|cause| format!("cannot write {}: {cause}", path.display()))
        };
        Ok(Self {
            feeds: Catalog::new(options.feeds, options.files, options.recordings, options.encoding)?,
            is_in_process: memory.is_none(),
            memory: memory.unwrap_or_default(),
            speed: options.speed,
            idle_limit: options.idle_limit.unwrap_or(Duration::from_secs(30)),
            flood_controls: Mutex::default(),
            login: Mutex::default(),
            is_strict: options.is_strict,
            sent: Mutex::default(),
            sent_file: options.sent.as_deref().map(open).transpose()?,
            drop_after: options.drop_after,
            names: Mutex::default(),
            unnamed: 0.into(),
        })
    }

    /// Has `make` register an object, under the `name` of its URL.
    pub fn create(&self, settings: Settings<'_>, make: impl FnOnce(Handle, &str) -> Result) -> Result<Handle> {
        let default = || format!("noname_{}", self.unnamed.fetch_add(1, Ordering::Relaxed) + 1);
        let name = settings.get("name").map_or_else(default, String::from);
        let handle = Handle::new();
        if !self.claim(&name, handle) {
            return Err(invalid(format_args!("another object has the name `{name}`")));
        }
        make(handle, &name).inspect_err(|_| self.forget(handle)).map(|()| handle)
    }

    /// False if another object has the name.
    pub fn claim(&self, name: &str, owner: Handle) -> bool {
        *lock(&self.names).entry(name.into()).or_insert(owner) == owner
    }

    /// Ends an object's handle, and frees its names.
    pub fn forget(&self, handle: Handle) {
        lock(&self.names).retain(|_, owner| *owner != handle);
        handle.unregister();
    }

    /// Its connections, listeners and publishers.
    pub fn objects(&self) -> BTreeSet<Handle> {
        lock(&self.names).values().copied().collect()
    }

    /// Fails if the gateway is strict, and otherwise warns once.
    pub fn forbid_if(&self, is_broken: bool, function: &str, Rule(code, rule): Rule) -> Result {
        if is_broken && self.is_strict {
            log::own(&format!("error: {function}: {rule}"));
            return Err(code);
        } else if is_broken && lock(&self.memory.warnings).insert(format!("{function}: {rule}")) {
            log::own(&format!("warning: {function}: {rule}; with SCHEMETOOL_STRICT=1 this call fails"));
        }
        Ok(())
    }

    pub fn forbid_in_callback(&self, function: &str) -> Result {
        self.forbid_if(CallContext::current() != CallContext::Program, function, rules::NOT_IN_CALLBACK)
    }

    pub fn forbid_before_open(&self, function: &str) -> Result {
        self.forbid_if(CallContext::current() == CallContext::BeforeOpen, function, rules::CLOSE_FROM_OPEN_ON)
    }

    /// Starts a call on an object.
    pub fn enter<'a>(&self, object: &'a ActiveThread, function: &str) -> Result<CallGuard<'a>> {
        let enter = object.enter();
        self.forbid_if(enter.is_none(), function, rules::ONE_THREAD).map(|()| enter.unwrap_or_default())
    }

    /// A client in process asks for a fault and returns it, so there it is not logged too.
    pub fn report(&self, fault: &FeedError) -> CString {
        if !self.is_in_process {
            log::own(&fault.0);
        }
        CString::new(fault.0.replace('\0', "")).unwrap_or_default()
    }

    /// Counts a record. True once, for the one after which the connection is to break.
    #[inline]
    pub fn is_last_before_drop(&self) -> bool {
        self.drop_after != 0 && self.memory.records.fetch_add(1, Ordering::Relaxed) + 1 == self.drop_after
    }

    pub fn log_sent(&self, sent: impl FnOnce() -> Sent, line: impl FnOnce() -> Vec<u8>) -> Result {
        lock(&self.sent).extend(self.is_in_process.then(sent));
        self.sent_file.as_ref().map_or(Ok(()), |mut file| file.write_all(&line())).map_err(|cause| {
            log::own(&format!("cannot write SCHEMETOOL_SENT: {cause}"));
            code::INTERNAL
        })
    }
}
