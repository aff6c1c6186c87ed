//! The one environment of a process that loads the gateway as its library.

use std::ffi::{c_int, c_void};
use std::sync::{Arc, Mutex, Once};

use schemetool_runtime::cgate::url::Settings;
use schemetool_runtime::cgate::{api, code};

use super::{Out, Text, export};
use crate::connection::Connection;
use crate::environment::Environment;
use crate::log;
use crate::options::Options;
use crate::outcome::{Result, invalid, lock, require_state};
use crate::registry::Handle;

/// The version whose structs the gateway has: its CLEARDELETED carries flags.
const VERSION: [c_int; 3] = [6, 0, 0];

static OPEN: Mutex<Option<Arc<Environment>>> = Mutex::new(None);

fn current() -> Result<Arc<Environment>> {
    lock(&OPEN).clone().ok_or(code::INCORRECT_STATE)
}

fn open(settings: &str) -> Result {
    static ANNOUNCED: Once = Once::new();
    ANNOUNCED.call_once(|| log::own("this is the offline gateway; nothing reaches the exchange"));
    let mut open = lock(&OPEN);
    require_state(open.is_none())?;
    super::log::configure(Settings(settings))?;
    let options = Options::from_variables().map_err(invalid)?;
    options.feeds.as_ref().ok_or_else(|| invalid("set SCHEMETOOL_FEEDS to the folder of feeds"))?;
    *open = Some(Arc::new(Environment::new(options).map_err(invalid)?));
    Ok(())
}

export! {
    fn cg_env_open(settings: Text) { open(&settings.get()?) }
    fn cg_env_close() { require_state(lock(&OPEN).take().is_some()) }
    fn cg_env_getcomp_ver(name: Text, major: Out<c_int>, minor: Out<c_int>, patch: Out<c_int>) {
        name.get()?;
        [&major, &minor, &patch].into_iter().zip(VERSION).try_for_each(|(out, number)| out.set(|| Ok(number)))
    }
    // When the library calls it is unconfirmed, so the gateway never does.
    fn cg_env_register_exithandler(handler: *const c_void, _user: *mut c_void) {
        if handler.is_null() { Err(code::INVALID_ARGUMENT) } else { Ok(()) }
    }
    fn cg_conn_new(url: Text, out: Out<api::Handle>) {
        out.set(|| Connection::create(current()?, &url.get()?).map(Handle::to_pointer))
    }
}
