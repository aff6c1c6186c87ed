use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::reason;
use schemetool_runtime::stream::{Event, Mode, Position, RESTART, Row};
use schemetool_runtime::{Layout, TableLayout};

use super::duplicates::{DataEvent, StoredTail};
use super::{Change, ResumeTracker};
use crate::clock::Clock;
use crate::event::{ListenerId, SessionEvent};

const ID: ListenerId = ListenerId(1);

/// A word of a script, such as `a3` for revision 3 of the table `a`.
fn stream_event(word: &str) -> Event<'_> {
    match word.split_once('=') {
        Some(("life", life)) => Event::Life(life.parse().unwrap(), 0),
        Some(("state", state)) => Event::State(state),
        _ => match word {
            "(" => Event::Begin,
            ")" => Event::Commit,
            "online" => Event::Online,
            "restart" => Event::ClearDeleted(0, RESTART),
            _ => {
                let table = usize::from(word.as_bytes()[0] - b'a');
                Event::Row(Row { table, rev: word[1..].parse().unwrap(), data: &[], nulls: &[] })
            }
        },
    }
}

fn session_event(word: &str) -> SessionEvent<'_> {
    let close = |why| SessionEvent::Message(ID, Message::Close(why));
    match word {
        "OPEN" => SessionEvent::Opened(ID, Layout::new(vec![TableLayout::new("a", 0, Vec::new())]).into()),
        "CLOSE" => close(reason::USER),
        "DONE" => close(reason::DONE),
        "SNAPSHOT_DONE" => close(reason::SNAPSHOT_DONE),
        "down" => SessionEvent::Down(ID, String::new()),
        "failed" => SessionEvent::Failed(ID),
        _ => SessionEvent::Message(ID, Message::Stream(stream_event(word))),
    }
}

fn word_of(change: Change<'_>) -> Option<String> {
    Some(match change {
        Change::Event(Event::Row(row)) => format!("a{}", row.rev),
        Change::Event(Event::Begin) => "(".into(),
        Change::Event(Event::Commit) => ")".into(),
        Change::Event(Event::Online) => "online".into(),
        Change::Event(Event::Life(life, _)) => format!("life={life}"),
        Change::Event(Event::State(state)) => format!("state={state}"),
        Change::Event(Event::ClearDeleted(..)) => "restart".into(),
        Change::Abort => "abort".into(),
        Change::Reset => "reset".into(),
        Change::Opened(_) | Change::Closed => return None,
    })
}

/// Gives the changes and the errors.
fn play(tracker: &mut ResumeTracker, script: &str) -> String {
    let mut words = Vec::new();
    for word in script.split_whitespace() {
        if let Err(error) = tracker.on_event(session_event(word), &mut |change| words.extend(word_of(change))) {
            words.push(format!("{error:?}"));
        }
    }
    words.join(" ")
}

/// Gives the settings after the mode.
fn open(tracker: &mut ResumeTracker) -> String {
    tracker.open(|_, _| None).split_once(';').map_or("", |(_, position)| position).into()
}

fn opening(url: &str, mode: Mode) -> ResumeTracker {
    let mut tracker = ResumeTracker::new(url, mode, Position::default());
    assert_eq!(open(&mut tracker), "");
    tracker
}

/// In life 7 with the rows `a1` and `a2`, and then the script.
fn after(script: &str) -> ResumeTracker {
    let mut tracker = opening("p2repl://S", Mode::Both);
    assert_eq!(play(&mut tracker, "life=7 OPEN ( a1 a2 ) online"), "life=7 ( a1 a2 ) online");
    play(&mut tracker, script);
    tracker
}

/// Opens, and plays the script. It gives the position and the changes.
fn reopen(tracker: &mut ResumeTracker, script: &str) -> [String; 2] {
    [open(tracker), play(tracker, script)]
}

fn now() -> Instant {
    Clock::default().now()
}

#[test]
fn a_broken_transaction_is_aborted_and_resumes_at_the_last_commit() {
    let mut tracker = after("");
    assert_eq!(play(&mut tracker, "( a3 down a4 )"), "( a3 abort");
    assert!(!tracker.is_open() && !tracker.is_online());
    assert_eq!(reopen(&mut tracker, "OPEN life=7 ( a2 a3 ) online"), ["lifenum=7;rev.a=2", "( a3 ) online"]);
    assert_eq!(play(&mut tracker, "( a4 ( a4 ) )"), "( a4 abort ( a4 )");
}

#[test]
fn the_short_cut_does_what_the_long_way_does() {
    const WORDS: [&str; 8] = ["(", ")", "a2", "a3", "b1", "restart", "state=x", "down"];
    for number in 0..WORDS.len().pow(4) {
        let script = [0, 1, 2, 3].map(|digit| WORDS[number / WORDS.len().pow(digit) % WORDS.len()]);
        let [mut short, mut long] = [(); 2].map(|()| after("down"));
        for tracker in [&mut short, &mut long] {
            reopen(tracker, "OPEN");
        }
        for word in script {
            let is_usual = word != "down" && short.pass_if_usual(&stream_event(word));
            let changes = if is_usual { word.into() } else { play(&mut short, word) };
            assert_eq!(changes, play(&mut long, word), "{script:?}");
        }
        assert_eq!(play(&mut short, "down"), play(&mut long, "down"), "{script:?}");
        assert_eq!(open(&mut short), open(&mut long), "{script:?}");
    }
    let mut tracker = after("");
    assert!(["(", "a3", ")"].into_iter().all(|word| tracker.pass_if_usual(&stream_event(word))));
}

#[test]
fn a_state_is_used_until_anything_follows_it() {
    let mut tracker = after("state=x CLOSE down");
    assert_eq!(reopen(&mut tracker, "OPEN state=x CLOSE down"), ["replstate=x", ""]);
    assert_eq!(reopen(&mut tracker, "OPEN ( a3 ) down"), ["replstate=x", "( a3 )"]);
    assert_eq!(open(&mut tracker), "lifenum=7;rev.a=3");
}

#[test]
fn a_restart_or_a_new_life_lets_known_revisions_come_again() {
    assert_eq!(reopen(&mut after("down"), "OPEN ( a1 restart a1 )")[1], "( restart a1 )");
    assert_eq!(reopen(&mut after("down"), "life=8 OPEN ( a1 )")[1], "life=8 ( a1 )");
    assert_eq!(reopen(&mut after("down"), "OPEN life=8 ( a1 )")[1], "life=8 ( a1 )");
}

#[test]
fn a_refused_position_is_given_up_step_by_step() {
    let mut tracker = after("state=x down");
    assert_eq!(reopen(&mut tracker, "down"), ["replstate=x", ""], "a lost connection is no refusal");
    assert_eq!(reopen(&mut tracker, "down failed"), ["replstate=x", ""]);
    assert_eq!(reopen(&mut tracker, "down failed"), ["", ""], "the stream itself is away");
    assert_eq!(reopen(&mut tracker, "down failed"), ["replstate=x", ""]);
    assert_eq!(reopen(&mut tracker, "life=7 OPEN ( a1 ) state=y"), ["", ""]);
    let now = now();
    assert_eq!(tracker.reopen_at(now), Some(now));
    play(&mut tracker, "CLOSE down");
    assert_eq!(reopen(&mut tracker, "down failed"), ["replstate=x", ""]);
    assert_eq!(reopen(&mut tracker, "down failed"), ["lifenum=7;rev.a=2", ""]);
    assert_eq!(reopen(&mut tracker, "life=7 OPEN ( a1 )"), ["", "reset ( a1 )"]);
}

#[test]
fn a_probe_that_finds_another_life_or_none_goes_on() {
    for (script, changes) in [
        ("life=5 OPEN ( a1 )", "life=5 ( a1 )"),
        ("OPEN state=y life=5 ( a1 )", "life=5 ( a1 )"),
        ("OPEN ( a1 )", "reset ( a1 )"),
    ] {
        let mut tracker = after("down");
        reopen(&mut tracker, "down failed");
        assert_eq!(reopen(&mut tracker, script), ["", changes]);
        assert_eq!(tracker.reopen_at(now()), None);
    }
}

#[test]
fn a_position_that_is_given_up_is_not_tried_again() {
    let mut tracker = after("down");
    tracker.give_up_position();
    assert_eq!(reopen(&mut tracker, "down failed"), ["", ""]);
    assert_eq!(reopen(&mut tracker, "OPEN ( a1 ) down"), ["", "reset ( a1 )"]);
    assert_eq!(open(&mut tracker), "lifenum=7;rev.a=1");
}

#[test]
fn a_new_life_has_ten_seconds_for_its_online() {
    let start = now();
    let mut tracker = after("life=8");
    assert!(!tracker.is_online());
    for waited in [0, 4, 11].map(Duration::from_secs) {
        assert_eq!(tracker.reopen_at(start + waited), Some(start + Duration::from_secs(10)));
    }
    assert_eq!(after("life=8 online").reopen_at(start), None);
    assert_eq!(after("life=8 down").reopen_at(start), None);
}

#[test]
fn an_order_book_resets_at_each_opening_and_its_rows_get_transactions() {
    let mut tracker = opening("p2ordbook://LOG;snapshot=BOOK", Mode::Both);
    assert_eq!(play(&mut tracker, "OPEN a1 a2 online a3 state=x down"), "reset ( a1 a2 ) online ( a3 )");
    assert_eq!(reopen(&mut tracker, "OPEN a1 CLOSE"), ["", "reset ( a1 abort"]);
}

#[test]
fn an_order_book_is_reopened_at_a_life_that_follows_its_snapshot() {
    let now = now();
    for (script, changes, reopen_at) in [
        ("OPEN life=2 a1 online", "reset life=2 ( a1 ) online", None),
        ("OPEN a1 life=2 a2 online", "reset ( a1 ) life=2", Some(now)),
        ("OPEN online life=2 online a3", "reset online life=2", Some(now)),
    ] {
        let mut tracker = opening("p2ordbook://LOG;snapshot=BOOK", Mode::Both);
        assert_eq!((play(&mut tracker, script).as_str(), tracker.reopen_at(now)), (changes, reopen_at));
    }
}

#[test]
fn a_snapshot_is_whole_cut_short_or_tried_again() {
    for (end, changes, is_done) in [
        ("online CLOSE", "( a1 ) online", true),
        ("SNAPSHOT_DONE", "( a1 ) online", true),
        ("DONE", "( a1 ) CutShort", false),
        ("CLOSE", "( a1 )", false),
    ] {
        let mut tracker = opening("p2repl://S", Mode::Snapshot);
        assert_eq!(play(&mut tracker, &format!("OPEN ( a1 ) {end} down failed")), changes);
        assert_eq!(tracker.is_done(), is_done);
    }
}

#[test]
fn a_table_outside_the_scheme_is_an_error() {
    assert_eq!(play(&mut after(""), "b1"), "UnknownTable(1)");
    assert_eq!(reopen(&mut after("down"), "a3 restart")[1], "UnknownTable(0) UnknownTable(0)");
}

#[test]
fn only_a_whole_repetition_of_the_stored_tail_is_left_out() {
    for (script, changes) in [
        ("online ( a3 ) state=x restart ( a2 ) ( a3 )", "online online ( a3 )"),
        ("( a3 ) online ( a4 )", "( a3 ) online ( a4 )"),
        ("( a3 ) ( a4 )", "( a3 ) ( a4 )"),
        ("( a3 ) life=8", "( a3 ) life=8"),
        ("( a3 ) CLOSE", ""),
    ] {
        let mut tracker = after("down");
        let stored = ["a3", "restart", "a2"].map(|word| Ok(DataEvent::of(&stream_event(word)).unwrap()));
        tracker.open(|_, _| Some(Box::new(stored.into_iter()) as StoredTail));
        assert_eq!(play(&mut tracker, &format!("OPEN {script}")), changes);
    }
}

#[test]
fn a_stream_is_not_online_while_rows_are_held_and_starts_anew_after_ten_seconds() {
    for script in ["OPEN online ( a3 )", "OPEN ( a3 ) online"] {
        let mut tracker = after("down");
        let stored = ["a3", "restart"].map(|word| Ok(DataEvent::of(&stream_event(word)).unwrap()));
        tracker.open(|_, _| Some(Box::new(stored.into_iter()) as StoredTail));
        play(&mut tracker, script);
        let now = Clock::default().now();
        let deadline = now + Duration::from_secs(10);
        assert!(!tracker.is_online());
        assert_eq!([now, deadline].map(|at| tracker.reopen_at(at)), [Some(deadline); 2]);
        play(&mut tracker, "down");
        assert_eq!(tracker.open(|_, _| None), "mode=snapshot+online");
    }
}

#[test]
fn a_table_that_is_sent_again_is_not_held_past_online() {
    let mut tracker = ResumeTracker::of_store("p2repl://S", Mode::Both, after("down").position().clone());
    let stored = ["restart", "a1", "a2"].map(|word| Ok(DataEvent::of(&stream_event(word)).unwrap()));
    tracker.open(|_, _| Some(Box::new(stored.into_iter()) as StoredTail));
    assert_eq!(play(&mut tracker, "OPEN restart ( a1 ) online ( a3 )"), "restart ( a1 ) online ( a3 )");
}

/// What a server does with one opening.
#[derive(Clone, Debug)]
struct Opening {
    is_refused: bool,
    is_in_new_life: bool,
    resends_last_row: bool,
    sends_life_first: bool,
    /// The words that come before the break.
    length: usize,
    sends_state: bool,
}

fn any_opening() -> impl Strategy<Value = Opening> {
    use proptest::bool::weighted;
    (weighted(0.4), weighted(0.1), any::<[bool; 3]>(), 0..16usize).prop_map(
        |(is_refused, is_in_new_life, [resends_last_row, sends_life_first, sends_state], length)| Opening {
            is_refused,
            is_in_new_life,
            resends_last_row,
            sends_life_first,
            length,
            sends_state,
        },
    )
}

const LAST_REVISION: i64 = 12;

/// A server whose table has the revisions from 1, in transactions of three.
fn serve(opening: &Opening, life: u32, position: &str) -> String {
    if opening.is_refused {
        return "down failed".into();
    }
    let numbers: Vec<i64> = position.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok()).collect();
    let is_same_life = numbers.first() == Some(&life.into());
    let mut committed = if is_same_life { numbers.get(1).copied().unwrap_or(0) } else { 0 };
    let mut words = vec!["OPEN".to_owned()];
    if !is_same_life {
        words.insert(usize::from(!opening.sends_life_first), format!("life={life}"));
    }
    if opening.resends_last_row && committed > 0 && position.contains("rev.") {
        words.extend(["(".into(), format!("a{committed}"), ")".into()]);
    }
    let greeting = words.len();
    for first in (committed + 1..=LAST_REVISION).step_by(3) {
        words.push("(".into());
        words.extend((first..first + 3).map(|rev| format!("a{rev}")));
        words.push(")".into());
    }
    words.push("online".into());
    words.truncate(opening.length);
    committed += 3 * words.iter().skip(greeting).filter(|word| *word == ")").count() as i64;
    if opening.sends_state && words.len() >= greeting {
        words.push(format!("state={life}-{committed} CLOSE"));
    }
    words.join(" ") + " down"
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_row_is_committed_once_through_any_breaks_and_refusals(
        openings in proptest::collection::vec(any_opening(), 0..14),
    ) {
        let whole = Opening {
            is_refused: false,
            is_in_new_life: false,
            resends_last_row: true,
            sends_life_first: true,
            length: usize::MAX,
            sends_state: false,
        };
        let mut tracker = ResumeTracker::new("p2repl://S", Mode::Both, Position::default());
        let mut life = 1;
        let mut rows = Vec::new();
        let mut staged: Option<Vec<i64>> = None;
        // The first of the two may be spent on a probe.
        for opening in openings.iter().chain([&whole, &whole]) {
            life += u32::from(opening.is_in_new_life);
            let script = serve(opening, life, &open(&mut tracker));
            for word in play(&mut tracker, &script).split_whitespace() {
                match word {
                    "(" => prop_assert!(staged.replace(Vec::new()).is_none()),
                    ")" => rows.extend(staged.take().unwrap()),
                    "abort" => prop_assert!(staged.take().is_some()),
                    "online" => prop_assert_eq!(rows.last(), Some(&LAST_REVISION)),
                    _ if word == "reset" || word.starts_with("life=") => rows.clear(),
                    _ if word.starts_with("state=") => prop_assert!(staged.is_none()),
                    _ => staged.as_mut().unwrap().push(word[1..].parse().unwrap()),
                }
            }
            prop_assert!(staged.is_none() && rows.iter().copied().eq(1..=rows.len() as i64), "{:?}", rows);
        }
        prop_assert_eq!((rows.len() as i64, tracker.position().life()), (LAST_REVISION, Some(life)));
    }
}
