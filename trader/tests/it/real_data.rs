//! The exchange's real log and schemes, which are not in the project. The step `market` of .ci/run gives their folders.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use cgate::Gateway;
use schemetool_market::random::Random;
use schemetool_trader::{Books, Event, Price, Side};

use crate::desk::builder;
use crate::script::*;

fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} must name a folder")).into()
}

/// A book's digest is the sum of this over its orders, or over its levels.
fn weigh(dir: i64, price: Price, volume: i64) -> i128 {
    i128::from(Random::new((price.mantissa() + dir) as u64).next_u64()) * i128::from(volume)
}

/// The book's digest after each step, from the snapshot's end on.
fn rebuild(rows: &str) -> Vec<i128> {
    let (mut orders, mut book, mut books, mut last_session) = (HashMap::new(), 0, Vec::new(), 0);
    for line in rows.lines().skip(1) {
        let cells = Vec::from_iter(line.split(',').skip(1).map(|cell| cell.parse::<i64>().unwrap()));
        let [session, snapshot, id, action, dir, price, _, rest, _, _, _, status] = cells[..] else { panic!("{line}") };
        if std::mem::replace(&mut last_session, session) != session {
            (orders, book) = Default::default();
        }
        if status & OFF_BOOK == 0 {
            let weight = weigh(dir, Price::from(price as i32), if action == CANCEL { 0 } else { rest });
            book += weight - orders.insert(id, weight).unwrap_or(0);
        }
        if snapshot == 1 {
            books = vec![book];
        } else if status & END_OF_STEP != 0 {
            books.push(book);
        }
    }
    books
}

#[test]
#[ignore = "needs REAL_DAY: an imported order log, with another decoder's rows.csv"]
fn the_book_agrees_with_a_plain_rebuild_at_every_step() {
    let day = folder("REAL_DAY");
    let gateway = Gateway::builder().feeds(&day).virtual_time().open().unwrap();
    let mut trader = builder::<Vec<i128>>(&gateway).books(Books::OrderLog).open().unwrap();
    let future = trader.instrument("SNGR-12.18");
    trader.on_change(future, move |books, market| {
        let mut book = 0;
        for (side, dir) in [(Side::Buy, BUY), (Side::Sell, SELL)] {
            let mut last_rank = i64::MAX;
            for level in market.book(future).levels(side) {
                let rank = side.sign() * level.price.mantissa();
                assert!(rank < last_rank, "the levels are out of order");
                last_rank = rank;
                book += weigh(dir, level.price, level.volume);
            }
        }
        books.push(book);
        Ok(())
    });
    let mut seen = Vec::new();
    trader.run(&mut seen).unwrap();
    let mut expected = rebuild(&fs::read_to_string(day.join("rows.csv")).unwrap());
    // Between two sessions the book is empty, which no row tells.
    seen.retain(|&book| book != 0);
    seen.dedup();
    expected.dedup();
    let first_odd = seen.iter().zip(&expected).position(|(seen, expected)| seen != expected);
    assert_eq!((first_odd, seen.len()), (None, expected.len()));
    println!("{} books agree", seen.len());
}

/// The example's strategy for two minutes. Gives its fills and its profit.
fn make_a_market(schemes: &[(&str, PathBuf)], books: Books) -> (usize, String) {
    let mut gateway = Gateway::builder().file("exchange.ini", include_str!("../../../examples/day/exchange.ini"));
    for (name, path) in schemes {
        gateway = gateway.file(format!("{name}.ini"), fs::read(path).unwrap());
    }
    let gateway = gateway.virtual_time().stop_at(clock(120_000)).strict().open().unwrap();
    let mut trader = builder::<usize>(&gateway).books(books).open().unwrap();
    let si = trader.instrument("SiH4");
    trader.on_change(si, move |_, market| {
        for side in Side::BOTH {
            match market.book(si).without_own().best(side) {
                Some(best) => market.quote(si, side, best.price, 1)?,
                None => market.withdraw(si, side),
            }
        }
        Ok(())
    });
    trader.on_event(|fills, _, event| {
        assert!(matches!(event, Event::Ready | Event::Fill(_)), "{event:?}");
        *fills += usize::from(*event != Event::Ready);
        Ok(())
    });
    let mut fills = 0;
    trader.run(&mut fills).unwrap();
    (fills, trader.market().position(si).unwrap().profit().to_string())
}

#[test]
#[ignore = "needs REAL_SCHEMES: a folder with corpus/2024 and spectra-9.3"]
fn one_build_trades_alike_on_the_schemes_of_2024_and_of_9_3() {
    let schemes = folder("REAL_SCHEMES");
    let of_2024 =
        [(SERVICE, "forts_messages"), (TRADE, "trades"), (POS, "pos"), (REFDATA, "refdata"), (AGGR, "orders_aggr")]
            .map(|(name, file)| (name, schemes.join(format!("corpus/2024/{file}.ini"))));
    let streams = [TRADE, POS, REFDATA, AGGR, ORDLOG, ORDBOOK];
    let mut of_9_3 = streams.map(|name| (name, schemes.join(format!("spectra-9.3/{name}.ini")))).to_vec();
    of_9_3.push(of_2024[0].clone());
    for books in [Books::Top20, Books::OrderLog] {
        let expected = make_a_market(&[], books);
        assert!(expected.0 > 0);
        assert_eq!(make_a_market(&of_2024, books), expected, "2024, {books:?}");
        assert_eq!(make_a_market(&of_9_3, books), expected, "9.3, {books:?}");
    }
}
