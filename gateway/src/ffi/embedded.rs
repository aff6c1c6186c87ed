//! The same functions, for a client in this process.

use std::ffi::CStr;
use std::sync::Arc;
use std::time::Instant;

use schemetool_client::internal::{Embedded, FeedProgress, FreeRunEnd, Status, TimeSource};
use schemetool_runtime::cgate::api::{self, Listening, Offline, Publishing};

use super::functions::*;
use super::outgoing::*;
use crate::abi::handles::Handle;
use crate::objects::backtest::{self, VirtualTime};
use crate::objects::calls::ConnectionRef;
use crate::objects::environment::Environment;

pub struct InProcess(pub Arc<Environment>);

// SAFETY: these are the functions that the C library exports. A handle knows its environment.
unsafe impl Embedded for InProcess {
    fn listening(&self) -> Listening {
        Listening {
            cg_err_getstr,
            cg_conn_open,
            cg_conn_getstate,
            cg_conn_process,
            cg_conn_close,
            cg_conn_destroy,
            cg_lsn_new,
            cg_lsn_open,
            cg_lsn_getstate,
            cg_lsn_getscheme,
            cg_lsn_close,
            cg_lsn_destroy,
        }
    }

    fn publishing(&self) -> Publishing {
        Publishing {
            cg_pub_new,
            cg_pub_open,
            cg_pub_getstate,
            cg_pub_getscheme,
            cg_pub_close,
            cg_pub_destroy,
            cg_pub_msgnew,
            cg_pub_post,
            cg_pub_msgfree,
        }
    }

    fn offline(&self) -> Offline {
        Offline { schemetool_gateway_fault }
    }

    fn virtual_time(&self) -> Option<Arc<dyn TimeSource>> {
        Some(Arc::new(VirtualTime::of(&self.0)?))
    }

    fn progress(&self, connection: api::Handle) -> FeedProgress {
        backtest::progress(&self.0, Handle::from_pointer(connection))
    }

    fn run_free(
        &self,
        connection: api::Handle,
        deadline: Instant,
        wants_turn: &dyn Fn() -> bool,
    ) -> Result<FreeRunEnd, u32> {
        Handle::from_pointer(connection).get::<ConnectionRef>()?.run_free(deadline, wants_turn)
    }

    fn await_stream(&self, status: Arc<Status>) {
        let subscriptions = &mut self.0.lock().subscriptions;
        subscriptions.retain(|known| known.is_active());
        subscriptions.push(status);
    }

    fn new_connection(&self, url: &CStr) -> Result<api::Handle, u32> {
        ConnectionRef::create(&self.0, &url.to_string_lossy()).map(Handle::to_pointer)
    }
}
