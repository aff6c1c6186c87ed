//! The one environment of a process that loads the gateway as its library.

use std::ffi::{c_int, c_void};
use std::sync::{Arc, Mutex, Once};

use schemetool_runtime::cgate::url::Settings;
use schemetool_runtime::cgate::{api, code};

use super::arguments::{Out, Text, export};
use crate::abi::handles::Handle;
use crate::error::{Result, invalid, lock, require_state};
use crate::exchange::memory::Memory;
use crate::log::{self, Host};
use crate::objects::calls::ConnectionRef;
use crate::objects::environment::Environment;
use crate::options::Options;
use crate::strict::rules;

/// The version whose structs the gateway has: its CLEARDELETED carries flags.
const VERSION: [c_int; 3] = [6, 0, 0];

/// What the last environment left to the next.
static MEMORY: Mutex<Option<Memory>> = Mutex::new(None);
static OPEN: Mutex<Option<Arc<Environment>>> = Mutex::new(None);

pub(super) fn current() -> Result<Arc<Environment>> {
    lock(&OPEN).clone().ok_or(code::INCORRECT_STATE)
}

fn open(settings: &str) -> Result {
    static ANNOUNCED: Once = Once::new();
    ANNOUNCED.call_once(|| log::own("this is the offline gateway; nothing reaches the exchange"));
    let mut open = lock(&OPEN);
    require_state(open.is_none())?;
    let options = Options::from_variables().map_err(invalid)?;
    options.feeds.as_ref().ok_or_else(|| invalid("set SCHEMETOOL_FEEDS to the folder of feeds"))?;
    let memory = lock(&MEMORY).clone().unwrap_or_default();
    let environment = Environment::new(options, Host::CLibrary, memory).map_err(invalid)?;
    environment.strictness.forbid_in_callback("cg_env_open")?;
    super::log::configure(Settings(settings))?;
    *open = Some(Arc::new(environment));
    Ok(())
}

fn close() -> Result {
    let environment = current()?;
    environment.strictness.forbid_in_callback("cg_env_close")?;
    environment.strictness.forbid_if(environment.lock().objects() > 0, "cg_env_close", rules::OBJECTS_FIRST)?;
    *lock(&MEMORY) = Some(environment.lock().exchange.memory.clone());
    super::log::switch_off();
    require_state(lock(&OPEN).take().is_some())
}

export! {
    fn cg_env_open(settings: Text) { open(&settings.get()?) }
    fn cg_env_close() { close() }
    fn cg_env_getcomp_ver(name: Text, major: Out<c_int>, minor: Out<c_int>, patch: Out<c_int>) {
        name.get()?;
        for (out, number) in [&major, &minor, &patch].into_iter().zip(VERSION) {
            out.set(|| Ok(number))?;
        }
        Ok(())
    }
    // When the library calls it is unconfirmed, so the gateway never does.
    fn cg_env_register_exithandler(handler: *const c_void, _user: *mut c_void) {
        if handler.is_null() { Err(code::INVALID_ARGUMENT) } else { Ok(()) }
    }
    fn cg_conn_new(url: Text, out: Out<api::Handle>) {
        out.set(|| ConnectionRef::create(&current()?, &url.get()?).map(Handle::to_pointer))
    }
}
