//! Stops, crashes and restarts.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use schemetool_trader::{Books, ErrorKind, Rejection};
use tempfile::tempdir;

use crate::desk::{Desk, builder};
use crate::orders::with_order;
use crate::script::*;

const HEADER: &str = "schemetool journal 1 A100001 schemetool\n";

/// The order's cancel shows in the log at 1500.
fn with_cancel(mut script: Script) -> Script {
    script.reply("DelOrder FORTS_MSG177 code=0 amount=5");
    script.own(1500, [13, CANCEL, BUY, 99, 5, 0], "");
    script
}

fn after_a_crash(comment: &str) -> Script {
    let mut script = Script::new();
    script.own(EARLIER, [13, ADD, BUY, 99, 5, 5], &format!("ext_id=41 {comment}"));
    script.own(EARLIER, [12, ADD, BUY, 90, 1, 1], "comment=other~quote ext_id=900");
    script
}

#[test]
fn an_error_or_a_panic_of_the_strategy_cancels_its_orders() {
    for panics in [false, true] {
        let mut desk = Desk::open(&with_cancel(with_order(QUOTE)));
        desk.bid(100, 99, 5);
        desk.trader.every(Duration::from_millis(500), move |_, _| {
            assert!(!panics, "the strategy's own panic");
            Err(Rejection::NotTrading.into())
        });
        let ran = catch_unwind(AssertUnwindSafe(|| desk.trader.run(&mut desk.seen)));
        assert_eq!(ran.is_err(), panics);
        if let Ok(ran) = ran {
            assert_eq!(ran.unwrap_err().downcast_ref(), Some(&Rejection::NotTrading));
        }
        assert_eq!(desk.sent()[1..], ["cancel 13"]);
        assert_eq!(desk.orders(), "");
    }
}

#[test]
fn a_stop_that_cannot_cancel_says_so() {
    let mut script = with_order(PLAIN);
    script.reply("DelOrder FORTS_MSG177 code=3");
    let mut desk = Desk::with(&script, |builder| builder.reply_timeout(Duration::from_secs(1)));
    desk.buy(100, 99, 5).unwrap();
    assert_eq!(desk.trader.close(&mut desk.seen).unwrap_err().kind(), ErrorKind::OrdersLeft);
}

#[test]
fn a_book_that_stalls_within_a_step_does_not_hold_a_stop_back() {
    let mut script = with_cancel(with_order(PLAIN));
    script.public_snapshot(&[[11, ADD, SELL, 104, 2, 2]]).public(200, [11, CANCEL, SELL, 104, 2, 0], "");
    let mut desk = Desk::with(&script, |builder| builder.books(Books::OrderLog));
    desk.buy(100, 99, 5).unwrap();
    desk.at(300);
    desk.trader.close(&mut desk.seen).unwrap();
    assert_eq!(desk.sent()[1..], ["cancel 13"]);
}

#[test]
fn a_restart_leaves_a_good_quote_alone_and_follows_the_logs_ext_ids() {
    let mut desk = Desk::open(&after_a_crash(QUOTE));
    desk.bid(3000, 99, 5);
    desk.bid(4000, 100, 5);
    assert_eq!(desk.sent(), ["move 13 regime 0 5@100 ext 42"]);
}

#[test]
fn a_stop_just_after_a_restart_still_cancels_the_earlier_runs_orders() {
    for comment in [QUOTE, PLAIN] {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("journal"), format!("{HEADER}last 41\n")).unwrap();
        let mut desk = Desk::with(&with_cancel(after_a_crash(comment)), |builder| builder.state(folder.path()));
        desk.trader.close(&mut desk.seen).unwrap();
        assert_eq!(desk.sent(), ["cancel 13"]);
    }
}

#[test]
fn a_journal_gives_the_open_commands_and_the_next_ext_id() {
    let lines = "add 41 7 quote buy 5 99\nadd 42 7 order buy 1 91\nsettled 42\nadd 43 7 order buy 2 92\nadd 44 7 ord";
    for line_end in ["\n", "\r\n"] {
        let folder = tempdir().unwrap();
        let path = folder.path().join("journal");
        fs::write(&path, format!("{HEADER}{lines}").replace('\n', line_end)).unwrap();
        let mut desk = Desk::with(&after_a_crash(QUOTE), |builder| builder.state(folder.path()));
        assert_eq!(desk.at(50).orders(), "5@99 Working, 2@92 Unknown, 1@90 Working");
        desk.buy(100, 93, 3).unwrap();
        assert!(fs::read_to_string(&path).unwrap().ends_with("settled 41\nadd 44 7 order buy 3 93\n"));
        assert_eq!(desk.at(3000).sent(), ["buy 3@93 ext 44", "cancel ext 43"]);
    }
}

#[test]
fn a_journal_that_is_damaged_foreign_or_in_use_is_refused_and_kept() {
    let gateway = Script::new().gateway();
    let folder = tempdir().unwrap();
    let path = folder.path().join("journal");
    let open = || builder::<()>(&gateway).state(folder.path()).open();
    let first = open().unwrap();
    assert!(open().unwrap_err().to_string().ends_with("another trader is using this folder"));
    drop(first);
    for (text, cause) in [
        (format!("{HEADER}add 1 7 quote buy -5 99\nlast 1\n"), "line 2 is damaged"),
        (format!("{HEADER}last 1\n{}\n", "\0".repeat(1000)), "line 3 is damaged"),
        (HEADER.replace("A100001", "A100002"), "A100002"),
        (HEADER.replace(" 1 ", " 2 "), "journal 2"),
    ] {
        fs::write(&path, &text).unwrap();
        let error = open().unwrap_err();
        assert!(error.kind() == ErrorKind::Journal && error.to_string().contains(cause), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

/// It runs again in a process of its own, since the signal would stop every other test's trader.
#[cfg(unix)]
#[test]
fn ctrl_c_cancels_the_orders() {
    use std::process::Command;

    if std::env::var_os("IS_CHILD").is_none() {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.args(["--exact", "stops::ctrl_c_cancels_the_orders"]).env("IS_CHILD", "1").output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        return;
    }
    let mut script = with_order(QUOTE);
    script.reply("DelOrder FORTS_MSG177 code=0 amount=5");
    let mut desk = Desk::open(&script);
    desk.bid(100, 99, 5);
    let mut signal = Some(format!("kill -INT {}", std::process::id()));
    desk.trader.every(Duration::from_millis(100), move |_, _| {
        if let Some(signal) = signal.take() {
            Command::new("sh").args(["-c", &signal]).status()?;
        }
        // The history must not end before the signal's thread has run.
        std::thread::sleep(Duration::from_millis(10));
        Ok(())
    });
    assert_eq!(desk.trader.run(&mut desk.seen).unwrap(), schemetool_trader::Ending::Interrupted);
    assert_eq!(desk.sent()[1..], ["cancel 13"]);
}
