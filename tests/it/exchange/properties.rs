//! Random commands on random histories. Every check reads only what a program gets.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use schemetool_market::random::Random;

use super::commands::{AddOrder, DelOrder, DelUserOrders, MoveOrder};
use super::desk::*;
use super::order_log::{ADD, CANCEL, Entry, FILL, History, LevelTables, bit};
use super::{SECOND_INSTRUMENT, exchange};
use crate::random::seeded;

/// Every history is over by then.
const END: i64 = 4000;

/// Volumes by instrument, side and rank.
type Levels = BTreeMap<(i64, i32, i64), i64>;

fn best_levels<'a>(orders: impl Iterator<Item = &'a Entry>, depth: usize) -> Levels {
    let mut levels = Levels::new();
    for order in orders {
        *levels.entry((order.isin, order.dir, order.rank())).or_default() += order.rest;
    }
    cut_to(levels, depth)
}

fn cut_to(mut levels: Levels, depth: usize) -> Levels {
    let mut shown = BTreeMap::<_, usize>::new();
    levels.retain(|&(isin, dir, _), _| *shown.entry((isin, dir)).and_modify(|count| *count += 1).or_default() < depth);
    levels
}

/// Mostly on its own side of 100.
fn price(dir: i32, random: &mut Random) -> i64 {
    let away = random.below(9) - 2;
    if dir == BUY { 100 - away } else { 100 + away }
}

fn random_step(history: &mut History, random: &mut Random) {
    history.isin = random.choose(&[7, 7, 7, 8]);
    let (dir, amount) = (random.choose(&[BUY, SELL]), 1 + random.below(9));
    let wanted = Entry { isin: history.isin, dir, price: price(dir, random), ..Entry::default() };
    let reached: i64 = history.book.iter().filter(|order| wanted.reaches(order)).map(|order| order.rest).sum();
    let resting = (!history.book.is_empty()).then(|| random.choose(&history.book));
    let newest = |dir| history.book.iter().rfind(|order| (order.isin, order.dir) == (history.isin, dir)).copied();
    let quotes = [newest(dir), newest(BUY + SELL - dir)];
    history.owners_order = None;
    match (random.below(20), resting) {
        (0 | 1, Some(old)) => history.cancel(old.id, bit::CANCELLED),
        (2, _) if quotes.iter().all(Option::is_some) => {
            let shift = random.below(7) - 3;
            history.move_pair(quotes.map(Option::unwrap).map(|old| (old.id, old.price + shift)));
        }
        (2 | 3, Some(old)) => {
            history.isin = old.isin;
            history.cancel(old.id, bit::MOVED);
            history.add(old.dir, old.rest, price(old.dir, random), bit::DAY | bit::MOVED);
        }
        (4, _) => history.negotiate(amount, wanted.price),
        (5..=7, _) => _ = history.add(dir, 2 * amount, 200 - wanted.price, bit::IMMEDIATE),
        (8..=11, _) if reached == 0 => _ = history.add(dir, amount, wanted.price, bit::BOOK_OR_CANCEL),
        (8..=11, _) => _ = history.add(dir, amount.min(reached), wanted.price, bit::IMMEDIATE | bit::FILL_OR_KILL),
        (12, _) => {
            history.owners_order =
                history.book.iter().find(|order| order.isin == wanted.isin && order.dir != dir).map(|order| order.id);
            history.add(dir, 2 * amount, 200 - wanted.price, bit::DAY);
        }
        (kind, _) => {
            let id = history.add(dir, amount, wanted.price, bit::DAY);
            history.refills.insert(id, if kind < 15 { 2 } else { 0 });
        }
    }
}

/// It ends with a cancel of every order. The levels show the same market, and now and then miss a step.
fn random_history(random: &mut Random) -> (History, LevelTables) {
    let mut history = History::new();
    for _ in 0..15 {
        random_step(history.at(-1000), random);
    }
    let shown = |history: &History| {
        let levels = best_levels(history.book.iter(), 5).into_iter();
        Vec::from_iter(levels.map(|((isin, dir, rank), volume)| (isin, dir, rank.abs(), volume)))
    };
    let mut tables = LevelTables::new(&shown(&history));
    let mut time = 1;
    while time < END - 100 {
        if random.one_in(150) {
            history.start_session();
        }
        let before = history.entries.len();
        random_step(history.at(time), random);
        for fill in
            history.entries[before..].iter().filter(|row| row.status & (bit::TAKER | bit::OFF_BOOK) == bit::TAKER)
        {
            tables.deal(time, fill.isin, fill.dir, fill.amount, fill.deal_price);
        }
        if random.one_in(2) {
            tables.show(time, &shown(&history));
        }
        time += random.choose(&[0, 1, 30, 100]);
    }
    history.at(END);
    while let Some(order) = history.book.last() {
        history.cancel(order.id, bit::MASS_CANCELLED);
    }
    tables.show(END, &[]);
    (history, tables)
}

/// `placed` has the numbers and the commands of the user's orders so far.
fn random_command(desk: &mut Desk, placed: &mut Vec<(i64, AddOrder)>, random: &mut Random) {
    let recent = &placed[placed.len().saturating_sub(6)..];
    let (kind, amount) = (if recent.is_empty() { 0 } else { random.below(12) }, 1 + random.below(12) as i32);
    let (reply, orders) = if kind < 7 {
        let dir = random.choose(&[BUY, SELL]);
        let new = order(1 + random.below(2), dir, amount, price(dir, random) + random.below(5) - 2);
        let new =
            AddOrder { isin_id: random.choose(&[7, 7, 7, 8]), date_exp: text(random.choose(&["", "20240304"])), ..new };
        let kind = random.choose(&[1, 1, 1, IMMEDIATE_OR_CANCEL, FILL_OR_KILL, BOOK_OR_CANCEL]);
        (desk.ask(of_type(kind, new)), vec![new])
    } else {
        let chosen = [random.choose(recent), random.choose(recent)];
        let (number, AddOrder { client_code, isin_id, .. }) = chosen[0];
        let legs = chosen.map(|(number, old)| (number, amount, price(old.dir, random)));
        let moved = moving(random.below(4) as i32, &legs[..1 + random.below(2) as usize]);
        let reply = match kind {
            7 => desk.ask(DelOrder { client_code, isin_id, ..cancel(number) }),
            8 => desk.ask(DelUserOrders {
                buy_sell: 1 + random.below(3) as i32,
                code: client_code,
                isin_id,
                ..cancel_all()
            }),
            _ => desk.ask(MoveOrder { client_code, isin_id, ..moved }),
        };
        (reply, chosen.map(|(_, old)| old).into())
    };
    assert!(reply.starts_with("code ") || !reply.contains(char::is_alphabetic), "{reply}");
    for (word, order) in reply.split(' ').zip(orders) {
        placed.extend(word.strip_prefix('#').map(|number| (number.parse().unwrap(), order)));
    }
}

/// The live orders of a log, which checks each row that it takes.
#[derive(Default)]
struct Book {
    orders: BTreeMap<i64, Entry>,
    /// By order: how many came before it.
    places: BTreeMap<i64, usize>,
    /// Orders that a trade of this step has gone past. Only the old order of a moved pair may be one.
    passed: BTreeSet<i64>,
    session: i64,
    knows_queues: bool,
}

impl Book {
    fn enter_session(&mut self, session: i64) {
        if session > self.session {
            self.session = session;
            self.orders.clear();
        }
    }

    fn take(&mut self, row: Entry) {
        self.enter_session(row.session);
        if row.status & bit::OFF_BOOK == 0 {
            self.change(row);
        }
        if row.status & bit::END != 0 {
            let best = |isin, dir| {
                self.orders.values().filter(|order| order.isin == isin && order.dir == dir).map(Entry::rank).min()
            };
            for isin in [7, 8] {
                assert!(
                    best(isin, BUY).zip(best(isin, SELL)).is_none_or(|(bid, ask)| bid + ask > 0),
                    "crossed after {row}"
                );
            }
            assert!(self.passed.is_empty(), "{:?} lost their turn before {row}", self.passed);
            assert!(self.orders.values().all(|order| order.status & bit::IMMEDIATE == 0), "after {row}");
        }
    }

    fn change(&mut self, row: Entry) {
        let held = self.orders.get(&row.id).map(|order| order.rest);
        assert!(row.amount > 0 && row.rest >= 0, "{row}");
        match row.action {
            ADD => assert_eq!((held, row.rest), (None, row.amount), "{row}"),
            CANCEL => assert_eq!((held, row.rest), (Some(row.amount), 0), "{row}"),
            _ => assert_eq!(held, Some(row.amount + row.rest), "{row}"),
        }
        let count = self.places.len();
        self.places.entry(row.id).or_insert(count);
        if row.action == FILL {
            assert!(row.rank() <= Entry { price: row.deal_price, ..row }.rank(), "{row}");
        }
        if row.status & bit::MAKER != 0 {
            let rivals = self.orders.values().filter(|order| (order.isin, order.dir) == (row.isin, row.dir));
            let turn = |order: &Entry| (order.rank(), if self.knows_queues { self.places[&order.id] } else { 0 });
            self.passed.extend(rivals.filter(|order| turn(order) < turn(&row)).map(|order| order.id));
            assert_eq!(row.deal_price, row.price);
        } else if row.action == CANCEL && row.status & bit::MOVED != 0 {
            self.passed.remove(&row.id);
        }
        match row.rest {
            0 => self.orders.remove(&row.id),
            _ => self.orders.insert(row.id, row),
        };
    }

    fn follow(&mut self, row: &Row) {
        match row.table.as_str() {
            "orders_log" => self.take(Entry::of(row)),
            "sys_events" => self.enter_session(row.number("sess_id")),
            _ => {}
        }
    }

    fn remainders(&self) -> BTreeMap<i64, i64> {
        self.orders.values().map(|order| (order.id, order.rest)).collect()
    }
}

/// After each moment, the levels are those of the log, and no historical order has more than in `history`.
/// With a seed the streams keep no common time, so they are compared at the end.
fn check_books(seen: &Seen, history: &[Entry], knows_queues: bool, is_varied: bool) -> Book {
    let mut book = Book { knows_queues, ..Book::default() };
    let mut historical = Book::default();
    let mut log = seen["ORDLOG"].rows.iter().peekable();
    let mut history = history.iter().peekable();
    let mut streams = [("AGGR5", 5), ("AGGR20", 20), ("AGGR50", 50)]
        .map(|(name, depth)| (seen[name].table("orders_aggr").peekable(), depth, BTreeMap::new()));
    let arrivals = seen.values().flat_map(|stream| &stream.rows).map(|row| row.arrival).filter(|_| !is_varied);
    for time in BTreeSet::from_iter(arrivals.chain([i64::MAX])) {
        while let Some(row) = log.next_if(|row| row.arrival <= time) {
            book.follow(row);
        }
        while let Some(row) = history.next_if(|row| row.time < time) {
            historical.take(*row);
        }
        let levels = best_levels(book.orders.values(), usize::MAX);
        for order in book.orders.values().filter(|order| order.id < OWN) {
            assert!(historical.orders.get(&order.id).is_some_and(|most| order.rest <= most.rest), "{order} at {time}");
        }
        for (rows, depth, slots) in &mut streams {
            while let Some(row) = rows.next_if(|row| row.arrival <= time) {
                let level = Entry { dir: row.number("dir") as i32, price: row.number("price"), ..Entry::default() };
                slots.remove(&row.number("replID"));
                if row.number("volume") > 0 {
                    slots.insert(
                        row.number("replID"),
                        ((row.number("isin_id"), level.dir, level.rank()), row.number("volume")),
                    );
                }
            }
            let expected = cut_to(levels.clone(), *depth);
            assert_eq!(
                (slots.len(), &Levels::from_iter(slots.values().copied())),
                (expected.len(), &expected),
                "at {time}"
            );
        }
    }
    book
}

fn check_deals(seen: &Seen) {
    let log = seen["ORDLOG"].entries();
    let fills = Vec::from_iter(log.iter().filter(|row| row.action == FILL));
    let mut deals = Vec::new();
    for pair in fills.chunks(2) {
        let [buy, sell] = [BUY, SELL].map(|dir| pair.iter().find(|row| row.dir == dir).unwrap());
        assert_eq!((buy.deal, buy.amount, buy.deal_price), (sell.deal, sell.amount, sell.deal_price));
        deals.push(format!("{} {} {} {} {}", buy.deal, short(buy.id), short(sell.id), buy.amount, buy.deal_price));
    }
    assert_eq!(BTreeSet::from_iter(fills.iter().map(|row| row.deal)).len(), deals.len());
    let fields = "id_deal public_order_id_buy public_order_id_sell xamount price";
    assert_eq!(seen["DEALS"].show("deal", fields), deals);
    deals.retain(|deal| deal.contains('#'));
    assert_eq!(seen["TRADE"].show("user_deal", fields), deals);
    assert_eq!(seen["TRADE"].entries(), Vec::from_iter(log.into_iter().filter(|row| row.id > OWN)));

    let mut positions = BTreeMap::<_, i64>::new();
    for deal in seen["TRADE"].table("user_deal") {
        assert_ne!(deal.show("code_buy"), deal.show("code_sell"));
        for (field, sign) in
            [("code_buy", 1), ("code_sell", -1)].into_iter().filter(|side| deal.fields.contains_key(side.0))
        {
            *positions.entry(deal.show(&format!("{field} isin_id"))).or_default() += sign * deal.number("xamount");
        }
    }
    let rows = seen["POS"].latest("position");
    assert_eq!(
        BTreeMap::from_iter(rows.iter().map(|row| (row.show("client_code isin_id"), row.number("xpos")))),
        positions
    );
    for row in rows {
        assert_eq!(row.number("xpos"), row.number("xopen_qty") + row.number("xbuys_qty") - row.number("xsells_qty"));
    }
}

/// A snapshot, and then its log from the revision that it names, give the book at the end.
fn check_snapshot(snapshot: &Stream, log: &Stream, mut expected: BTreeMap<i64, i64>, least_id: i64) {
    let mut orders = BTreeMap::new();
    let revision = snapshot.latest("info")[0].number("trades_rev");
    let later = log.table("orders_log").filter(|row| row.number("replRev") > revision);
    let session = log.table("sys_events").last().unwrap().number("sess_id");
    for row in snapshot.latest("orders").into_iter().chain(later).map(Entry::of) {
        if row.session == session && row.status & bit::OFF_BOOK == 0 {
            orders.insert(row.id, row.rest);
        }
    }
    orders.retain(|_, rest| *rest > 0);
    expected.retain(|&id, _| id >= least_id);
    assert_eq!(orders, expected);
}

fn history_of(builder: cgate::Builder) -> Vec<Entry> {
    Desk::open(builder, "ORDLOG").finish()["ORDLOG"].entries()
}

/// Gives what each order has left at the end.
fn trade_and_check(
    builder: cgate::Builder,
    history: &[Entry],
    knows_queues: bool,
    random: &mut Random,
) -> BTreeMap<i64, i64> {
    let seed = random.one_in(3).then(|| random.next_u64());
    let mut desk =
        Desk::open(seed.into_iter().fold(builder, cgate::Builder::vary), "ORDLOG AGGR5 AGGR20 AGGR50 POS COMMON");
    let mut placed = Vec::new();
    for (until, late) in [(random.below(END), "ORDBOOK USERORDERBOOK TRADE DEALS"), (END, "")] {
        while desk.now() < until {
            random_command(&mut desk, &mut placed, random);
            desk.wait_until(desk.now() + random.choose(&[0, 0, 20, 150]));
        }
        desk.listen(late);
    }
    desk.wait_until(END + 900);
    let seen = &desk.seen;
    let book = check_books(seen, history, knows_queues, seed.is_some());
    check_deals(seen);
    check_snapshot(&seen["ORDBOOK"], &seen["ORDLOG"], book.remainders(), 0);
    check_snapshot(&seen["USERORDERBOOK"], &seen["TRADE"], book.remainders(), OWN);
    let mut best = Levels::new();
    for row in seen["COMMON"].latest("common") {
        for (dir, side, sign) in [(BUY, "buy", -1), (SELL, "sell", 1)] {
            if let volume @ 1.. = row.number(&format!("xamount_{side}")) {
                best.insert((row.number("isin_id"), dir, sign * row.number(&format!("best_{side}"))), volume);
            }
        }
    }
    assert_eq!(best, best_levels(book.orders.values(), 1));
    book.remainders()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(4) })]

    #[test]
    fn the_streams_agree_on_an_order_log(seed: u64) {
        let random = &mut Random::new(seed);
        let (mut history, _) = random_history(random);
        let rematched = history_of(history.exchange(SECOND_INSTRUMENT));
        assert_eq!(rematched.iter().zip(&history.entries).find(|(ours, theirs)| ours != theirs), None);
        assert_eq!(rematched.len(), history.entries.len());
        let left = trade_and_check(history.exchange(SECOND_INSTRUMENT), &history.entries, true, random);
        assert!(left.keys().all(|&id| id > OWN), "{left:?}");
    }

    #[test]
    fn the_streams_agree_on_price_levels(seed: u64) {
        let random = &mut Random::new(seed);
        let (history, tables) = random_history(random);
        let estimate = history_of(tables.exchange(SECOND_INSTRUMENT));
        let volumes = |log: &[Entry]| {
            let mut volumes = BTreeMap::<_, i64>::new();
            for row in log.iter().filter(|row| row.action == FILL && row.time > 0 && row.status & bit::OFF_BOOK == 0) {
                *volumes.entry((row.time, row.isin, row.deal_price)).or_default() += row.amount;
            }
            volumes
        };
        assert_eq!(volumes(&estimate), volumes(&history.entries));
        let left = trade_and_check(tables.exchange(SECOND_INSTRUMENT), &estimate, false, random);
        assert!(left.keys().all(|&id| id > OWN), "{left:?}");
    }

    #[test]
    fn the_streams_agree_on_a_made_up_market(seed: u32) {
        let day = || exchange(&format!("end=10:00:04\n{SECOND_INSTRUMENT}[made_up]\nseed={seed}\nactivity=30\n"));
        trade_and_check(day(), &history_of(day()), true, &mut Random::new(seed.into()));
    }
}
