//! `p2sys`: what the router says of its login.

use std::sync::Arc;

use schemetool_runtime::cgate::url::Settings;

use super::reply_listener::Letters;
use crate::error::Refusal;
use crate::exchange::reply_queue::Mailbox;
use crate::listeners::kind::{Opening, Source};
use crate::objects::link::Link;
use crate::services::login::greet;

pub struct System(pub Arc<Mailbox>);

impl Source for System {
    fn open(&self, link: &Link, _: Settings<'_>) -> Result<Box<dyn Opening>, Refusal> {
        let opening = Letters::open(Arc::clone(&self.0));
        greet(link, &self.0);
        Ok(opening)
    }
}
