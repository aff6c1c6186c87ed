use std::fmt;
use std::time::Duration;

use schemetool_runtime::cgate::url::{self, Url};

use crate::clock::Clock;
use crate::error::{Error, ErrorKind};
use crate::ffi::Library;

const SECRET_KEYS: [&str; 2] = ["key", "local_pass"];

/// How to reach the exchange.
#[derive(Clone)]
pub struct Settings {
    /// Tried in turn.
    pub routers: Vec<String>,
    /// Without it, `CGATE_KEY` is read.
    pub key: Option<String>,
    /// Each is `key=value;…`, for `cg_env_open`.
    pub environment: Vec<String>,
    /// Which library to load.
    pub library: Library,
    /// Whether another library will do, with a warning, if the one that is named does not load.
    pub may_fall_back: bool,
    /// Between two attempts to open anything.
    pub pause: Duration,
    /// How long a router may take to open, when there is another to try; and how long a login may take.
    pub connect_timeout: Duration,
    /// What every pause and timeout follows.
    pub clock: Clock,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            routers: Vec::new(),
            key: None,
            environment: Vec::new(),
            library: Library::default(),
            may_fall_back: true,
            pause: Duration::from_secs(1),
            connect_timeout: Duration::from_secs(10),
            clock: Clock::default(),
        }
    }
}

impl Settings {
    /// `text` without the key and the passwords.
    pub fn redact(&self, text: &str) -> String {
        let given = self.routers.iter().chain(&self.environment).flat_map(|settings| url::Settings(settings).pairs());
        let is_secret = |key: &str| SECRET_KEYS.iter().any(|secret| secret.eq_ignore_ascii_case(key));
        let mut secrets: Vec<_> = given
            .filter(|(key, _)| is_secret(key))
            .map(|(_, value)| value.to_owned())
            .chain(self.resolved_key())
            .collect();
        // The longest first, or a secret inside another would leave the rest of that one readable.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.iter().filter(|secret| !secret.is_empty()).fold(text.into(), |text, secret| text.replace(secret, "***"))
    }

    fn resolved_key(&self) -> Option<String> {
        self.key.clone().or_else(|| std::env::var("CGATE_KEY").ok()).filter(|key| !key.is_empty())
    }

    pub(crate) fn for_environment(&self) -> Result<String, Error> {
        let refuse = |message: &str| Err(Error::new(ErrorKind::Settings, message));
        let given = self.environment.join(";");
        let given = url::Settings(&given);
        let mut settings: Vec<_> = given.items().map(String::from).collect();
        match self.resolved_key() {
            _ if self.key.is_some() && given.has("key") => {
                return refuse("the key is given twice: on its own, and in the environment's settings");
            }
            _ if given.has("key") => {}
            Some(key) if key.contains(';') => return refuse("the key cannot have a `;`"),
            key => settings.extend(key.map(|key| format!("key={key}"))),
        }
        if !given.has("log") && !given.has("ini") {
            settings.push("log=null".into());
        }
        if !given.has("subsystems") {
            settings.push("subsystems=mq,replclient".into());
        }
        Ok(settings.join(";"))
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let routers: Vec<_> = self.routers.iter().map(|url| Url::address(url)).collect();
        f.debug_struct("Settings").field("routers", &routers).finish_non_exhaustive()
    }
}
