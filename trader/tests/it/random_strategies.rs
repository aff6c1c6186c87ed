//! Random strategies on the simulated exchange, under every fault that it has. The exchange's own rows are the judge.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use cgate::Gateway;
use schemetool_client::{Client, Publisher};
use schemetool_market::random::Random;
use schemetool_trader::{Books, Event, Instrument, Market, OrderKind, Price, Side, Trader};

use crate::commands::{self, AddOrder, MoveOrder};
use crate::desk::{builder, poll_until};
use crate::script::{ADD, BUY, CANCEL, FILL, MOVED, TRADE, clock};

mod trade {
    schemetool_macros::scheme!("../schemes/exchange/FORTS_TRADE_REPL.ini");
}

/// Each has its ticker, its id, its price step, and the kopecks that one point is worth.
const FUTURES: [(&str, i32, i32, i64); 2] = [("SiH4", 7, 1, 100), ("RIH4", 8, 10, 185)];
const SETTLEMENT: i32 = 10_000;
const MAX_ORDER: i64 = 4;

/// When the market and the strategy stop, and when every command has been settled.
const END: i64 = 40_000;
const CALM: i64 = 100_000;

#[derive(Debug)]
struct Case {
    seed: u64,
    books: Books,
    max_position: i64,
    has_other_login: bool,
    kills: Vec<i64>,
    /// Whether the last trader is closed as soon as it has opened.
    ends_with_kill: bool,
}

struct Strategy {
    random: Random,
    /// The orders that `place` has taken.
    placed: usize,
    /// That in which the present trader started.
    first_session: Option<i32>,
    fills: BTreeSet<(i64, bool)>,
}

fn exchange(random: &mut Random, seed: u64) -> Gateway {
    let mut settings = String::from("[exchange]\ndate=2024-03-01\nend=10:00:40\ntaker_fee=0.01\n");
    settings += &format!("order_latency={}\nfeed_latency={}\n", random.choose(&[1, 40]), random.choose(&[1, 40]));
    settings += random.choose(&["", "", "rate=12\n", "rate=20\ncancel_on_disconnect=20\n"]);
    for (ticker, isin_id, step, kopecks) in FUTURES {
        let worth = f64::from(step) * kopecks as f64 / 100.0;
        settings += &format!("[instrument:{ticker}]\nisin_id={isin_id}\nmin_step={step}\nstep_price={worth}\n");
        settings += &format!("settlement_price={SETTLEMENT}\n");
    }
    settings += &format!("[made_up]\nseed={seed}\nactivity=8\n[timetable]\n");
    for start in [2, 14, 26] {
        let second = start + random.below(4);
        let event = random.choose(&["running", "drop", "drop 2s", "drop 7s", "new_session", "suspended"]);
        settings += &format!("10:00:{second:02}={event}\n10:00:{:02}=running\n", second + 2);
    }
    let mut replies = String::from("REQUEST\tTOPIC\t[delay]\n");
    for request in ["AddOrder", "MoveOrder", "DelOrder", "DelUserOrders"] {
        for _ in 0..random.choose(&[0, 5, 40]) {
            let fault = random.choose(&["[reply lost]\t", "[timeout]\t", "[market]\t300", "[market]\t2500"]);
            replies += &format!("{request}\t{}\n", if random.one_in(5) { fault } else { "[market]\t" });
        }
        replies += &format!("{request}\t[market]\t\n");
    }
    let gateway = Gateway::builder().file("exchange.ini", settings).file("FORTS_SRV.tsv", replies);
    gateway.virtual_time().vary(seed).strict().open().unwrap()
}

/// From well behind the best price to well beyond it.
fn some_price(random: &mut Random, market: &Market, future: Instrument, side: Side) -> Price {
    let best = market.book(future).without_own().best(side).map_or(SETTLEMENT.into(), |level| level.price);
    best + market.specification(future).unwrap().min_step * (random.below(9) - 4)
}

fn act(strategy: &mut Strategy, market: &mut Market, future: Instrument) {
    let random = &mut strategy.random;
    let side = random.choose(&Side::BOTH);
    let price = some_price(random, market, future, side);
    let size = random.below(MAX_ORDER + 2);
    let orders = Vec::from_iter(market.orders(future).filter(|order| order.side == side));
    let order = (!orders.is_empty()).then(|| random.choose(&orders));
    match (random.below(20), order) {
        _ if market.now() >= clock(END) => {}
        (0, _) => market.cancel_all(future),
        (1, _) => market.withdraw(future, side),
        (2..=4, Some(order)) => market.cancel(order.id),
        (5..=8, Some(order)) => _ = market.move_order(order.id, price, random.choose(&[size, order.rest])),
        (9..=12, _) => {
            use OrderKind::*;
            let kind = random.choose(&[Day, Day, Day, ImmediateOrCancel, FillOrKill, BookOrCancel]);
            strategy.placed += usize::from(market.place(future, side, price, size, kind).is_ok());
        }
        _ => _ = market.quote(future, side, price, size),
    }
}

/// Its `ext_id` may be one of the trader's.
fn place_for_other_login(random: &mut Random, market: &Market, future: Instrument, service: &Publisher<Strategy>) {
    let side = random.choose(&Side::BOTH);
    let order = AddOrder {
        isin_id: market.specification(future).unwrap().isin_id,
        client_code: "001".parse().unwrap(),
        dir: if side == Side::Buy { 1 } else { 2 },
        r#type: 1,
        amount: 1,
        price: some_price(random, market, future, side).to_string().parse().unwrap(),
        ext_id: random.below(60) as i32,
        ..AddOrder::default()
    };
    _ = service.post(&order, |_, _| Ok(()));
}

fn start(case: &Case, gateway: &Gateway, state: &Path) -> (Trader<Strategy>, [Instrument; 2]) {
    let trader = builder::<Strategy>(gateway).state(state).books(case.books).reply_timeout(Duration::from_secs(2));
    let mut trader = trader.max_position(case.max_position).max_order(MAX_ORDER).open().unwrap();
    let futures = FUTURES.map(|(ticker, ..)| trader.instrument(ticker));
    for future in futures {
        trader.on_change(future, move |strategy, market| {
            let [bid, ask] = Side::BOTH.map(|side| market.book(future).best(side).map(|level| level.price));
            assert!(!market.book(future).is_stale() && bid.zip(ask).is_none_or(|(bid, ask)| bid < ask));
            if strategy.random.one_in(3) {
                act(strategy, market, future);
            }
            Ok(())
        });
        trader.every(Duration::from_millis(400), move |strategy, market| {
            act(strategy, market, future);
            act(strategy, market, future);
            Ok(())
        });
    }
    if case.has_other_login {
        let service = trader.client().publisher("FORTS_SRV").scheme(commands::SCHEME_STRING).category("FORTS_MSG");
        let service = service.open().unwrap();
        trader.every(Duration::from_secs(3), move |Strategy { random, .. }, market| {
            if market.now() < clock(END) {
                let future = random.choose(&futures);
                place_for_other_login(random, market, future, &service);
            }
            Ok(())
        });
    }
    trader.on_event(move |strategy, market, event| {
        match event {
            Event::Ready => _ = strategy.first_session.get_or_insert(market.specification(futures[0]).unwrap().sess_id),
            Event::Fill(fill) => assert!(strategy.fills.insert((fill.deal_id, fill.side == Side::Buy)), "{fill:?}"),
            Event::PositionDiffers { .. } => panic!("{event:?}"),
            _ => {}
        }
        Ok(())
    });
    (trader, futures)
}

/// The account's rows, as a client of its own gets them.
#[derive(Default)]
struct Truth {
    log: Vec<trade::OrdersLog>,
    deals: Vec<trade::UserDeal>,
    session: i32,
    is_online: bool,
}

fn points(price: impl ToString) -> i64 {
    price.to_string().parse::<f64>().unwrap() as i64
}

fn is_traders(row: &trade::OrdersLog) -> bool {
    row.comment.to_string().starts_with("schemetool")
}

impl Truth {
    fn fetch(gateway: &Gateway) -> Self {
        let mut client = Client::<Self>::builder().library(gateway).open().unwrap();
        let subscription = client
            .subscribe(TRADE)
            .on(|truth: &mut Self, row: &trade::OrdersLog| {
                truth.log.push(*row);
                Ok(())
            })
            .on(|truth: &mut Self, deal: &trade::UserDeal| {
                truth.deals.push(*deal);
                Ok(())
            })
            .on(|truth: &mut Self, event: &trade::SysEvents| {
                truth.session = truth.session.max(event.sess_id);
                Ok(())
            })
            .on_reset(|truth| {
                *truth = Self::default();
                Ok(())
            })
            .on_online(|truth| {
                truth.is_online = true;
                Ok(())
            });
        let _subscription = subscription.open().unwrap();
        let mut truth = Self::default();
        assert!(client.poll_until(&mut truth, Duration::from_secs(60), |truth| truth.is_online).unwrap());
        truth
    }

    /// Walks the log of one instrument, and checks the limits at each of the trader's adds. Gives what rests at the end.
    fn resting(&self, case: &Case, isin_id: i32) -> BTreeMap<i64, &trade::OrdersLog> {
        let log = Vec::from_iter(self.log.iter().filter(|row| row.isin_id == isin_id));
        let sign = |row: &trade::OrdersLog| if i64::from(row.dir) == BUY { 1 } else { -1 };
        let mut resting = BTreeMap::<i64, &trade::OrdersLog>::new();
        let mut position = 0;
        for (at, &row) in log.iter().enumerate() {
            let action = i64::from(row.public_action);
            resting.insert(row.public_order_id, row);
            resting.retain(|_, old| {
                old.sess_id == row.sess_id && i64::from(old.public_action) != CANCEL && old.public_amount_rest > 0
            });
            position += if action == FILL { sign(row) * row.public_amount } else { 0 };
            let is_same_order_moved = row.xstatus & MOVED != 0 && row.public_amount <= log[at - 1].public_amount;
            if action != ADD || !is_traders(row) || is_same_order_moved {
                continue;
            }
            let side = || resting.values().filter(|other| other.dir == row.dir);
            // The other login's latest order may not have reached the trader yet.
            let is_unseen = |other: &&&trade::OrdersLog| {
                !is_traders(other)
                    && i64::from(other.public_action) == ADD
                    && row.moment_ns - other.moment_ns < 200_000_000
            };
            let unseen = log[..at].iter().filter(is_unseen).count() as i64;
            let exposure = sign(row) * position + side().map(|other| other.public_amount_rest).sum::<i64>();
            assert!(exposure <= case.max_position + unseen && row.public_amount <= MAX_ORDER, "{exposure}: {row:?}");
            assert!(side().filter(|other| other.comment == "schemetool quote").count() <= 1, "two quotes: {row:?}");
        }
        resting.retain(|_, row| row.sess_id >= self.session);
        resting
    }

    /// The contracts, and the profit in kopecks at the settlement price.
    fn position(&self, isin_id: i32, kopecks: i64, first_session: i32) -> (i64, i64) {
        let (mut contracts, mut profit) = (0, 0);
        for deal in self.deals.iter().filter(|deal| deal.isin_id == isin_id) {
            let (sign, fee) = if deal.code_buy == "A100001" { (1, deal.fee_buy) } else { (-1, deal.fee_sell) };
            contracts += sign * deal.xamount;
            if deal.sess_id >= first_session {
                profit += sign * deal.xamount * (i64::from(SETTLEMENT) - points(deal.price)) * kopecks;
                profit -= points(fee.to_string().replace('.', ""));
            }
        }
        (contracts, profit)
    }
}

fn check_commands(gateway: &Gateway, strategy: &Strategy) {
    let adds = gateway.sent_of::<AddOrder>();
    let adds = Vec::from_iter(adds.iter().filter(|add| add.comment.to_string().starts_with("schemetool")));
    assert!(adds.iter().filter(|add| add.comment == "schemetool order").count() <= strategy.placed);
    let moves = gateway.sent_of::<MoveOrder>();
    let mut used = BTreeSet::new();
    for ext_id in adds.iter().map(|add| add.ext_id).chain(moves.iter().map(|command| command.ext_id1)) {
        assert!(used.insert(ext_id), "the ext_id {ext_id} was used twice");
    }
}

/// Gives the number of fills.
fn run(seed: u64) -> usize {
    let mut random = Random::new(seed);
    let case = Case {
        seed,
        books: random.choose(&[Books::Top5, Books::Top20, Books::OrderLog, Books::OrderLog]),
        max_position: random.choose(&[3, 6, 15]),
        has_other_login: random.one_in(2),
        kills: BTreeSet::from_iter((0..random.below(5)).map(|_| random.below(END))).into_iter().collect(),
        ends_with_kill: random.one_in(4),
    };
    println!("{case:?}");
    let gateway = exchange(&mut random, case.seed);
    let state = tempfile::tempdir().unwrap();
    let mut strategy = Strategy { random, placed: 0, first_session: None, fills: BTreeSet::new() };
    for &time in case.kills.iter().chain(case.ends_with_kill.then_some(&END)) {
        let (mut trader, _) = start(&case, &gateway, state.path());
        poll_until(&mut trader, &mut strategy, time).unwrap();
        // Just after a command has left is the worst time.
        for _ in 0..strategy.random.below(4) {
            trader.poll(&mut strategy, Duration::from_millis(400)).unwrap();
        }
    }
    strategy.first_session = None;
    let (mut trader, futures) = start(&case, &gateway, state.path());
    if !case.ends_with_kill {
        poll_until(&mut trader, &mut strategy, CALM).unwrap();
        let truth = Truth::fetch(&gateway);
        let market = trader.market();
        for (future, (_, isin_id, ..)) in futures.into_iter().zip(FUTURES) {
            let known = market.orders(future).filter_map(|order| {
                Some((order.exchange_id?, points(order.price), order.rest, order.side == Side::Buy, order.is_foreign))
            });
            let resting = truth.resting(&case, isin_id).into_iter().map(|(id, row)| {
                (id, points(row.price), row.public_amount_rest, i64::from(row.dir) == BUY, !is_traders(row))
            });
            assert_eq!(BTreeSet::from_iter(known), BTreeSet::from_iter(resting));
        }
    }
    trader.close(&mut strategy).unwrap();
    let truth = Truth::fetch(&gateway);
    for (future, (_, isin_id, _, kopecks)) in futures.into_iter().zip(FUTURES) {
        let left = truth.resting(&case, isin_id);
        assert!(!left.values().any(|row| is_traders(row)), "{left:?}");
        if !case.ends_with_kill {
            let position = trader.market().position(future).unwrap();
            let profit = position.profit_at(SETTLEMENT.into()).mantissa() as i64;
            assert_eq!((position.contracts, profit), truth.position(isin_id, kopecks, strategy.first_session.unwrap()));
        }
    }
    check_commands(&gateway, &strategy);
    truth.deals.len()
}

/// `MORE_CASES=N` runs N times as many.
#[test]
fn the_trader_ends_in_agreement_with_the_exchange() {
    let cases = 12 * std::env::var("MORE_CASES").map_or(1, |times| times.parse().unwrap());
    let fills: usize = (0..cases).map(run).sum();
    println!("{fills} fills in {cases} cases");
    assert!(fills as u64 > 5 * cases);
}
