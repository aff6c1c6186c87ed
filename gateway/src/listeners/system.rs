//! `p2sys`: what the router says of its login.

use std::sync::Arc;

use schemetool_runtime::cgate::url::Settings;

use super::reply_listener::OpenReplyListener;
use crate::error::OpenError;
use crate::exchange::reply_queue::ReplyQueue;
use crate::listeners::kind::{ListenerKind, OpenListener};
use crate::objects::link::Link;
use crate::services::login::announce_state;

pub struct SystemListener(pub Arc<ReplyQueue>);

impl ListenerKind for SystemListener {
    fn open(&self, link: &Link, _: Settings<'_>) -> Result<Box<dyn OpenListener>, OpenError> {
        let opening = OpenReplyListener::open(Arc::clone(&self.0));
        announce_state(link, &self.0);
        Ok(opening)
    }
}
