//! `p2sys`: what the router says of its login.

use std::sync::Arc;

use schemetool_runtime::cgate::url::Settings;

use super::letters::Letters;
use crate::link::Link;
use crate::mailbox::Mailbox;
use crate::outcome::Refusal;
use crate::services::system::greet;
use crate::source::{Opening, Source};

pub struct System(pub Arc<Mailbox>);

impl Source for System {
    fn open(&self, link: &Link, _: Settings<'_>) -> Result<Box<dyn Opening>, Refusal> {
        let opening = Letters::open(Arc::clone(&self.0));
        greet(link, &self.0);
        Ok(opening)
    }
}
