use std::ffi::CString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use crate::Error;

const SECRET_KEYS: [&str; 2] = ["key", "local_pass"];

/// How to reach the exchange through its client library, which is loaded at run time.
///
/// This has been tested against stand-ins only, never against the exchange's own library. That
/// library has one environment for the process, so do not use this while you hold it open yourself.
///
/// ```no_run
/// use schemetool::{Live, Selection};
///
/// let live = Live::new("p2tcp://127.0.0.1:4001;app_name=stool").key("11111111");
/// let fetched = live.fetch(&["FORTS_POS_REPL"], &Selection::new())?;
/// println!("{} tables", fetched.schemes[0].tables().len());
/// # Ok::<(), schemetool::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Live {
    pub(super) routers: Vec<String>,
    key: Option<String>,
    environment: Vec<String>,
    pub(super) library: Option<PathBuf>,
    pub(super) timeout: Duration,
}

impl Live {
    /// Connects to the router at this URL.
    pub fn new(router: impl Into<String>) -> Self {
        Self {
            routers: vec![router.into()],
            key: None,
            environment: Vec::new(),
            library: None,
            timeout: Duration::from_secs(30),
        }
    }

    /// Adds a router to try after the others.
    pub fn or_router(mut self, url: impl Into<String>) -> Self {
        self.routers.push(url.into());
        self
    }

    /// The application key. Without it, `CGATE_KEY` is read.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Adds `key=value;…` settings for `cg_env_open`. The library's log is off unless they have
    /// `log` or `ini`; `log=std` writes to this process's standard output.
    pub fn environment(mut self, settings: impl Into<String>) -> Self {
        self.environment.push(settings.into());
        self
    }

    /// The library's file or folder, in place of `CGATE_LIB`. After it come `CGATE_HOME` and the
    /// system's search path.
    pub fn library(self, path: impl Into<PathBuf>) -> Self {
        Self { library: Some(path.into()), ..self }
    }

    /// Bounds a whole fetch. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        // A year, so that adding it to the clock cannot overflow.
        Self { timeout: timeout.min(Duration::from_secs(365 * 86_400)), ..self }
    }

    /// `text` without the key and the passwords, for a log that the library wrote.
    pub fn redact(&self, text: &str) -> String {
        let given = self.routers.iter().chain(&self.environment).flat_map(|settings| pairs(settings));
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

    pub(super) fn environment_settings(&self) -> Result<CString, Error> {
        let mut settings: Vec<_> =
            self.environment.iter().flat_map(|settings| items(settings)).map(String::from).collect();
        let has =
            |wanted: &str| self.environment.iter().flat_map(|settings| pairs(settings)).any(|(key, _)| key == wanted);
        if self.key.is_some() && has("key") {
            return Err(Error::new("the key is given twice: on its own, and in the environment's settings"));
        }
        if let Some(key) = self.resolved_key().filter(|_| !has("key")) {
            if key.contains(';') {
                return Err(Error::new("the key cannot have a `;`"));
            }
            settings.push(format!("key={key}"));
        }
        settings.extend((!has("log") && !has("ini")).then(|| "log=null".into()));
        settings.extend((!has("subsystems")).then(|| "subsystems=mq,replclient".into()));
        c_string(settings.join(";"))
    }
}

impl fmt::Debug for Live {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let routers: Vec<_> = self.routers.iter().map(|url| address(url)).collect();
        f.debug_struct("Live").field("routers", &routers).field("timeout", &self.timeout).finish_non_exhaustive()
    }
}

fn is_secret(key: &str) -> bool {
    SECRET_KEYS.iter().any(|secret| secret.eq_ignore_ascii_case(key))
}

fn items(settings: &str) -> impl Iterator<Item = &str> {
    settings.split(';').filter(|item| !item.trim().is_empty())
}

fn pair(item: &str) -> Option<(&str, &str)> {
    item.split_once('=').map(|(key, value)| (key.trim(), value.trim()))
}

fn pairs(settings: &str) -> impl Iterator<Item = (&str, &str)> {
    items(settings).filter_map(pair)
}

/// A URL up to its settings, which may hold a password. It is cut at `=` too, in case of a typo.
pub(super) fn address(url: &str) -> &str {
    url.split([';', '=']).next().unwrap_or_default()
}

/// `cg_conn_open` blocks for as long as the URL's `timeout` lets it.
pub(super) fn with_timeout_at_most(url: &str, limit: Duration) -> String {
    let own = pairs(url).filter(|&(key, _)| key == "timeout").flat_map(|(_, millis)| millis.parse());
    let millis = own.fold(limit.as_millis().clamp(1, i32::MAX as u128), u128::min);
    let others: Vec<_> = items(url).filter(|item| pair(item).is_none_or(|(key, _)| key != "timeout")).collect();
    format!("{};timeout={millis}", others.join(";"))
}

/// A stream's name, or a listener's URL as it is.
pub(super) fn listener_url(stream: &str) -> String {
    if stream.contains("://") { stream.into() } else { format!("p2repl://{stream}") }
}

pub(super) fn c_string(text: String) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::new("a URL or setting cannot have a NUL character"))
}
