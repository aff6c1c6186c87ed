use std::time::Duration;

use schemetool_trader::{Books, Side};

use crate::desk::{Desk, builder, poll_until, show};
use crate::orders::with_order;
use crate::script::*;

#[test]
fn slots_may_change_side_and_share_a_price() {
    let mut script = Script::new();
    script.slot(100, 3, BUY, 98, 4).slot(100, 1, SELL, 103, 7);
    script.slot(200, 2, BUY, -1, 1).slot(200, 4, BUY, 0, 2);
    script.slot(300, 3, BUY, 0, 0);
    let books = ["10@98 | 10@104", "4@98 | 7@103 10@104", "4@98 2@0 1@-1 | 7@103", "2@0 1@-1 | 7@103"];
    assert_eq!(Desk::open(&script).at(400).seen.books, books);
}

#[test]
fn levels_count_only_after_event_1_of_the_current_session() {
    let mut script = Script::without_levels();
    script.slot(EARLIER, 1, BUY, 98, 10).row(AGGR, EARLIER, "sys_events sess_id=0 event_type=1");
    script.row(AGGR, 100, "sys_events sess_id=1 event_type=5").row(AGGR, 200, "sys_events sess_id=1 event_type=1");
    let mut desk = Desk::open(&script);
    assert_eq!((desk.at(150).book(), desk.seen.books.len()), ("stale".into(), 0));
    assert_eq!(desk.at(250).seen.books, ["10@98 | "]);
}

#[test]
fn an_own_order_is_taken_out_only_once_the_book_has_it() {
    let mut script = with_order(QUOTE);
    script.slot(50, 3, BUY, 99, 1).slot(300, 3, BUY, 99, 6);
    let mut desk = Desk::open(&script);
    desk.bid(100, 99, 5);
    for time in [200, 400] {
        assert_eq!(desk.act(time, |market, si| show(market.book(si).without_own())), "1@99 10@98 | 10@104");
    }
}

#[test]
fn a_book_from_the_log_is_shown_only_at_the_end_of_a_step() {
    let mut script = Script::new();
    let last = format!("xstatus={END_OF_STEP}");
    script.public_snapshot(&[[11, ADD, SELL, 100, 2, 2], [12, FILL, SELL, 101, 1, 5], [10, ADD, SELL, 103, 1, 1]]);
    // The IOC's step is cut into three transactions.
    script.public(100, [13, ADD, BUY, 102, 10, 10], "");
    script.public(110, [13, FILL, BUY, 102, 2, 8], "id_deal=1").public(110, [11, FILL, SELL, 100, 2, 0], "id_deal=1");
    script.public(120, [13, FILL, BUY, 102, 5, 3], "id_deal=2").public(120, [12, FILL, SELL, 101, 5, 0], "id_deal=2");
    script.public(120, [13, CANCEL, BUY, 102, 3, 0], &last);
    // These steps end on another instrument's row, and on one that is off the book.
    script.public(200, [14, ADD, BUY, 90, 1, 1], "");
    script.public(210, [15, ADD, BUY, 91, 1, 1], &format!("isin_id=8 {last}"));
    script.public(300, [14, CANCEL, BUY, 90, 1, 0], "");
    script.public(310, [16, ADD, BUY, 92, 1, 1], &format!("xstatus={}", END_OF_STEP | OFF_BOOK));
    script.public(400, [17, ADD, BUY, 93, 1, 1], &format!("sess_id=2 {last}"));
    script.public(500, [10, CANCEL, SELL, 103, 1, 0], &last);
    let mut desk = Desk::with(&script, |builder| builder.books(Books::OrderLog));
    let books = [" | 2@100 5@101 1@103", " | 1@103", "1@90 | 1@103", " | 1@103", "1@93 | "];
    assert_eq!(desk.at(600).seen.books, books);
}

/// Both moves reach the exchange at one time, and the own log has both before the book has the first.
#[test]
fn steps_of_one_time_never_show_an_own_order_as_a_stranger_s() {
    let settings = "[exchange]\ndate=2024-03-01\n[instrument:SiH4]\nisin_id=7\nmin_step=1\nstep_price=1\n";
    for books in [Books::Top5, Books::OrderLog] {
        let gateway = cgate::Gateway::builder().file("exchange.ini", settings).virtual_time().open().unwrap();
        let mut trader = builder::<Vec<[String; 2]>>(&gateway).books(books).open().unwrap();
        let si = trader.instrument("SiH4");
        trader.on_change(si, move |seen, market| {
            seen.push([market.book(si), market.book(si).without_own()].map(show));
            Ok(())
        });
        let mut bid = 90;
        trader.every(Duration::from_secs(2), move |_, market| {
            bid += 1;
            market.quote(si, Side::Buy, bid.into(), 1)?;
            Ok(market.quote(si, Side::Sell, (bid + 10).into(), 1)?)
        });
        let mut seen = Vec::new();
        poll_until(&mut trader, &mut seen, 7000).unwrap();
        assert!(seen.iter().any(|[all, _]| all == "1@93 | 1@102"), "{books:?}: {seen:?}");
        assert!(seen.iter().all(|[_, others]| others == " | "), "{books:?}: {seen:?}");
    }
}
