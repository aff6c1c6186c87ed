//! Logs the router in through `p2sys`, on a connection of its own, ahead of the client's.

use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::{Message, key, system};
use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::{self, Url};

use super::settings::Settings;
use super::{Observer, Session, SharedPublisher};
use crate::clock;
use crate::error::{Error, ErrorKind};
use crate::event::{LinkEvent, ListenerId, SessionEvent};
use crate::ffi::{Outgoing, PostFailure};

#[derive(Clone)]
pub struct Credentials {
    pub user: String,
    pub password: String,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").field("user", &self.user).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum LoginState {
    /// The router has not said whether it is logged in.
    Unknown,
    /// The login is to be posted at once.
    LoggedOut,
    ToPostAt(Instant),
    PostedAt(Instant),
    LoggedIn,
    Refused,
}

/// What the login's own session has said.
struct LoginObserver {
    state: LoginState,
    events: Vec<LinkEvent>,
    failure: Option<Error>,
}

impl Observer for LoginObserver {
    fn open_settings(&mut self, _: ListenerId) -> String {
        String::new()
    }

    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()> {
        match event {
            _ if self.state == LoginState::Refused => {}
            SessionEvent::Message(_, Message::Data(data)) => match (data.id, self.state) {
                (system::ROUTER_CONNECTED, _) => self.state = LoginState::LoggedIn,
                (system::ROUTER_DISCONNECTED, LoginState::Unknown | LoginState::LoggedIn) => {
                    self.state = LoginState::LoggedOut
                }
                (system::LOGON_FAILED, _) => self.state = LoginState::Refused,
                _ => {}
            },
            SessionEvent::Down(..) => self.state = LoginState::Unknown,
            SessionEvent::Stopped(_, error) => self.failure = Some(*error),
            SessionEvent::Link(
                event @ (LinkEvent::Connecting { .. } | LinkEvent::Failed { .. } | LinkEvent::Unavailable { .. }),
            ) => {
                self.events.push(event);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

pub struct Login {
    session: Session,
    raw: SharedPublisher,
    credentials: Credentials,
    pause: Duration,
    connect_timeout: Duration,
    observer: LoginObserver,
}

/// The same router, under an `app_name` of its own, since that must be unique there.
fn system_url(router: &str) -> Result<String, Error> {
    let url =
        Url::parse(router).ok_or_else(|| Error::new(ErrorKind::Settings, "a router's URL starts with `p2tcp://`"))?;
    let kept = url.settings.items().filter(|item| !url::Settings(item).has("name"));
    let start = kept.fold(format!("p2sys://{}", url.name), |start, item| format!("{start};{item}"));
    Ok(url::Settings(&start)
        .with("app_name", format_args!("{}_login", url.settings.get("app_name").unwrap_or("schemetool"))))
}

impl Login {
    pub fn open(settings: &Settings, credentials: Credentials) -> Result<Self, Error> {
        static NAMED: AtomicU64 = AtomicU64::new(0);
        if [&credentials.user, &credentials.password].iter().any(|text| text.contains([';', '\0'])) {
            return Err(Error::new(ErrorKind::Settings, "a login or its password cannot have a `;` or a NUL"));
        }
        let routers = settings.routers.iter().map(|router| system_url(router)).collect::<Result<_, _>>()?;
        let mut session = Session::open(Settings { routers, ..settings.clone() })?;
        let raw = SharedPublisher::default();
        let name = format!("p2sys://;name=schemetool_login_{}", NAMED.fetch_add(1, Ordering::Relaxed));
        session.publish(&name, &format!("{name}_replies"), Rc::clone(&raw));
        let observer = LoginObserver { state: LoginState::Unknown, events: Vec::new(), failure: None };
        Ok(Self {
            session,
            raw,
            credentials,
            pause: settings.pause,
            connect_timeout: settings.connect_timeout,
            observer,
        })
    }

    pub fn connect(&mut self) {
        if self.observer.state == LoginState::Refused {
            self.observer.state = LoginState::Unknown;
        }
        self.session.connect();
    }

    pub fn disconnect(&mut self) {
        self.session.disconnect();
        _ = self.session.drain(&mut self.observer);
    }

    /// Whether the client's own connection waits for it.
    pub fn is_under_way(&self, main: &Session) -> bool {
        !main.is_connecting() && self.session.is_connecting()
    }

    /// When `turn` next has something to do.
    pub fn next_deadline(&mut self, now: Instant) -> Option<Instant> {
        let own = match self.observer.state {
            LoginState::ToPostAt(due) => Some(due),
            LoginState::PostedAt(posted) => Some(posted + self.connect_timeout),
            _ => None,
        };
        clock::earliest([own, self.session.next_deadline(now, &mut self.observer)])
    }

    /// Waits for the router. The next `turn` acts on what it says.
    pub fn wait(&mut self, deadline: Instant) -> Result<(), Error> {
        self.session.turn(deadline, &mut self.observer).map(drop)
    }

    /// Lets `main` connect once its router is logged in. When that fails, both go on to the next router.
    pub fn turn(&mut self, now: Instant, main: &mut Session) -> Result<Vec<LinkEvent>, Error> {
        if main.is_connecting() && main.has_failed() {
            main.disconnect();
            self.session.abandon("the client's own connection failed");
        }
        self.session.turn(now, &mut self.observer)?;
        match self.observer.state {
            LoginState::LoggedOut => self.post(now),
            LoginState::ToPostAt(due) if now >= due => self.post(now),
            LoginState::PostedAt(posted) if now >= posted + self.connect_timeout => {
                self.session.abandon("the login had no answer");
                let address = "p2sys://".into();
                self.observer.events.push(LinkEvent::Unavailable { address, cause: "the login had no answer".into() });
            }
            LoginState::LoggedIn if !main.is_connecting() => main.connect_to(self.session.router()),
            LoginState::Refused if self.session.is_connecting() => {
                let refused =
                    Error::new(ErrorKind::Login, format!("the login `{}` was refused", self.credentials.user));
                self.observer.failure = Some(refused.with_help("it is not tried again until `connect`"));
            }
            _ => {}
        }
        if let Some(error) = self.observer.failure.take() {
            self.disconnect();
            main.disconnect();
            return Err(error);
        }
        Ok(std::mem::take(&mut self.observer.events))
    }

    fn post(&mut self, now: Instant) {
        let Credentials { user, password } = &self.credentials;
        let text = format!("USERNAME={user};PASSWORD={password}\0");
        let data = text.as_bytes();
        let outgoing =
            Outgoing { key_kind: key::ID, key: system::LOGIN.into(), data, needed: data.len(), user_id: None };
        self.observer.state = match self.raw.borrow().as_ref().map(|publisher| publisher.post(&outgoing)) {
            Some(Ok(()) | Err(PostFailure::Unknown(_))) => LoginState::PostedAt(now),
            Some(Err(PostFailure::NotSent(failure)))
                if ![code::MORE, code::INCORRECT_STATE].contains(&failure.code) =>
            {
                self.observer.failure =
                    Some(Error::new(ErrorKind::Login, format!("the login was not sent: {}", failure.description)));
                LoginState::Unknown
            }
            _ => LoginState::ToPostAt(now + self.pause),
        };
    }
}
