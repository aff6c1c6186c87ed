use std::cell::OnceCell;
use std::fmt;
use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::time::Duration;

use schemetool_client::internal::SharedCallback;
use schemetool_client::{Client, Publisher};
use schemetool_market::order::{Account, MAX_AMOUNT};
use schemetool_market::spectra::messages::{CATEGORY, SERVICE};

use crate::engine::Engine;
use crate::error::{Error, ErrorKind};
use crate::journal::Journal;
use crate::limits::Limits;
use crate::market::{Market, Phase};
use crate::sender::Sender;
use crate::state::{Books, State};
use crate::trader::Trader;
use crate::wiring::{Wiring, update};

const USUAL_NAME: &str = "schemetool";

/// A comment has 20 characters, and the order's role takes 6 of them.
const LONGEST_NAME: usize = 14;

/// The settings of a [`Trader`]. It needs an [`account`](Self::account) and a [`max_position`](Self::max_position).
#[must_use]
pub struct Builder<S> {
    client: Client<S>,
    account: String,
    name: String,
    state: Option<PathBuf>,
    commands: Option<String>,
    books: Books,
    max_position: Option<i64>,
    max_order: Option<i64>,
    price_band: Option<i64>,
    rate_limit: usize,
    reply_timeout: Duration,
}

impl<S: 'static> Trader<S> {
    /// Starts with a client that is open. On a gateway in virtual time, the trader runs a backtest.
    pub fn builder(client: Client<S>) -> Builder<S> {
        Builder {
            client,
            account: String::new(),
            name: USUAL_NAME.into(),
            state: None,
            commands: None,
            books: Books::default(),
            max_position: None,
            max_order: None,
            price_band: None,
            rate_limit: 30,
            reply_timeout: Duration::from_secs(60),
        }
    }
}

/// Traders of different names start far apart, so that they seldom share an `ext_id`.
fn before_first_ext_id(name: &str) -> i32 {
    let hash = name.bytes().fold(0, |hash, byte| (hash * 31 + i32::from(byte)) % 199);
    if name == USUAL_NAME { 0 } else { (hash + 1) * 10_000_000 }
}

impl<S: 'static> Builder<S> {
    /// The broker's code and then the client's, such as `A100001`.
    pub fn account(mut self, account: impl Into<String>) -> Self {
        self.account = account.into();
        self
    }

    /// The most contracts that the account may hold in each instrument, long or short, if all of its working orders traded.
    pub fn max_position(mut self, contracts: i64) -> Self {
        self.max_position = Some(contracts);
        self
    }

    /// The most contracts in one order. Without it, only the position limit holds.
    pub fn max_order(mut self, contracts: i64) -> Self {
        self.max_order = Some(contracts);
        self
    }

    /// How many price steps an order may be from the middle of the book.
    pub fn price_band(mut self, steps: i64) -> Self {
        self.price_band = Some(steps);
        self
    }

    /// The folder of the journal. **Give one for real trading.** Without it, a restart does not know which commands were in flight.
    pub fn state(mut self, folder: impl Into<PathBuf>) -> Self {
        self.state = Some(folder.into());
        self
    }

    /// The scheme of the commands, as a publisher's URL takes it: `|FILE|forts_messages.ini|message`, or a generated `SCHEME_STRING`.
    /// The simulated exchange needs none.
    pub fn commands(mut self, scheme: impl Into<String>) -> Self {
        self.commands = Some(scheme.into());
        self
    }

    /// The trader writes its name into each order's comment, and knows its orders by it. So each trader of an account needs its own.
    /// It has up to 14 Latin letters, digits, `-` and `_`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Where the books come from.
    pub fn books(mut self, books: Books) -> Self {
        self.books = books;
        self
    }

    /// The most commands in any second. The default is 30, which every login has.
    pub fn rate_limit(mut self, per_second: usize) -> Self {
        self.rate_limit = per_second;
        self
    }

    /// How long a reply may take. The default is a minute, as the exchange advises.
    pub fn reply_timeout(mut self, timeout: Duration) -> Self {
        self.reply_timeout = timeout;
        self
    }

    fn checked(&self) -> Result<(Account, Limits), String> {
        let account = Account::from_code(self.account.as_bytes()).ok_or_else(|| {
            format!("the `account` must be 7 Latin letters or digits, such as A100001, not {:?}", self.account)
        })?;
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if !(1..=LONGEST_NAME).contains(&self.name.len()) || !self.name.bytes().all(is_allowed) {
            return Err(format!(
                "the `name` must be 1 to {LONGEST_NAME} Latin letters, digits, `-` and `_`, not {:?}",
                self.name
            ));
        }
        let position = self.max_position.ok_or("a trader needs a position limit; give it `max_position`")?;
        for (name, limit) in
            [("max_position", Some(position)), ("max_order", self.max_order), ("price_band", self.price_band)]
        {
            if limit.is_some_and(|limit| limit < 0) {
                return Err(format!("`{name}` must not be negative"));
            }
        }
        Ok((
            account,
            Limits { position, order: self.max_order.unwrap_or(MAX_AMOUNT).min(MAX_AMOUNT), band: self.price_band },
        ))
    }

    /// Reads the journal. Connecting goes on in [`Trader::run`].
    ///
    /// # Errors
    /// If a setting is missing or impossible, or the folder of state cannot be used.
    pub fn open(self) -> Result<Trader<S>, Error> {
        let (account, limits) = self.checked().map_err(|cause| Error::new(ErrorKind::Settings, cause))?;
        let journal =
            self.state.as_ref().map(|folder| Journal::open(folder, &format!("{account} {}", self.name))).transpose()?;
        let mut state = State::new(account, &self.name, self.books, limits);
        for (&ext_id, command) in journal.iter().flat_map(|journal| &journal.open) {
            let place = state.holding(command.isin_id);
            state.holdings[place].orders.restore(command.side, command.role, ext_id, command.target);
        }
        // The publisher is made before the wiring that its handler needs.
        let later = Rc::new(OnceCell::<Weak<Wiring<S>>>::new());
        let publisher = self.publisher(Rc::clone(&later))?;
        let handle = self.client.handle();
        let wiring = Rc::new_cyclic(|wiring: &Weak<Wiring<S>>| {
            let wiring = later.get_or_init(|| wiring.clone()).clone();
            let on_outcome: SharedCallback<S> = Rc::new(move |user, number, outcome| {
                update(&wiring, user, |engine| engine.on_outcome(number, &outcome))
            });
            let clock = handle.clone();
            let market = Market { state, phase: Phase::Waiting, clock: Box::new(move || clock.now()) };
            Wiring::new(
                Engine::new(market, Sender::new(publisher, on_outcome, journal, before_first_ext_id(&self.name))),
                handle,
            )
        });
        wiring.start()?;
        Ok(Trader { client: Some(self.client), wiring, reply_timeout: self.reply_timeout })
    }

    fn publisher(&self, wiring: Rc<OnceCell<Weak<Wiring<S>>>>) -> Result<Publisher<S>, Error> {
        let mut publisher =
            self.client.publisher(SERVICE).category(CATEGORY).timeout(self.reply_timeout).rate_limit(self.rate_limit);
        if let Some(scheme) = &self.commands {
            publisher = publisher.scheme(scheme);
        }
        let bind = |engine: &mut Engine<S>| engine.sender.bind().unwrap_or_else(|error| engine.fail(error));
        let publisher =
            publisher.on_ready(move |user, _| wiring.get().map_or(Ok(()), |wiring| update(wiring, user, bind)));
        publisher.open_with_any_scheme().map_err(Error::of_client)
    }
}

impl<S> fmt::Debug for Builder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("account", &self.account).field("name", &self.name).finish_non_exhaustive()
    }
}
