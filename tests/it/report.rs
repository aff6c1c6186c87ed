//! `schemetool report`, on tables that are small enough to work out by hand, and on a simulated day.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use schemetool_client::Client;
use schemetool_trader::{Side, Trader};
use serde_json::{Value, json};

use crate::exports::python;
use crate::support::{Work, code_block, read_project_file, run};

/// Each stream's rows. A row is a time of day, a table or a script word, and its fields.
#[derive(Clone)]
struct Day {
    date: &'static str,
    session: i32,
    streams: [String; 4],
    scheme: fn(String) -> String,
}

const STREAMS: [&str; 4] = ["TRADE", "POS", "REFDATA", "COMMON"];
const TRADE: usize = 0;
const POS: usize = 1;
const REFDATA: usize = 2;

impl Day {
    fn with(mut self, stream: usize, rows: &str) -> Self {
        self.streams[stream] += &format!("\n{rows}");
        self
    }

    fn replacing(mut self, old: &str, new: &str) -> Self {
        assert!(self.streams.iter().any(|rows| rows.contains(old)), "{old}");
        self.streams = self.streams.map(|rows| rows.replace(old, new));
        self
    }

    /// A row gets the day's session, and its own time as that of the exchange, unless it names others.
    fn table(&self, rows: &str) -> String {
        let mut parsed = Vec::new();
        for line in rows.lines().filter(|line| !line.trim().is_empty()) {
            let (time, rest) = line.trim().split_once(' ').unwrap();
            let (topic, fields) =
                rest.split_at(if rest.starts_with('[') { rest.len() } else { rest.find(' ').unwrap() });
            let time = format!("{}T{time}", self.date);
            let mut cells = Vec::from_iter(fields.split_whitespace().map(|cell| cell.split_once('=').unwrap()));
            let session = self.session.to_string();
            match topic {
                "user_deal" | "orders_log" => cells.extend([("moment", &*time), ("sess_id", &session)]),
                "session" => cells.extend([("begin", &*time), ("sess_id", &session)]),
                "common" => cells.push(("deal_time", &time)),
                "fut_sess_contents" => cells.push(("sess_id", &session)),
                _ => {}
            }
            let cells = Vec::from_iter(cells.into_iter().map(|(name, cell)| (name.to_owned(), cell.to_owned())));
            parsed.push((format!("{topic}\t{time}"), cells));
        }
        let names = BTreeSet::from_iter(parsed.iter().flat_map(|(_, cells)| cells).map(|cell| &cell.0));
        let mut table = names.iter().fold("TOPIC\tTIME".to_owned(), |header, name| header + "\t" + name);
        for (start, cells) in &parsed {
            table += &format!("\n{start}");
            for name in &names {
                table += &format!("\t{}", cells.iter().find(|cell| cell.0 == **name).map_or("", |cell| &cell.1));
            }
        }
        table + "\n"
    }

    fn save(&self, work: &Work, folder: &str) {
        let mut import = format!("schemetool import -o {folder}");
        for (stream, rows) in STREAMS.iter().zip(&self.streams) {
            let name = format!("FORTS_{stream}_REPL");
            let scheme = (self.scheme)(read_project_file(&format!("schemes/exchange/{name}.ini")));
            work.write(&format!("{name}.ini"), scheme);
            work.write(&format!("{name}.tsv"), self.table(&(self.scheme)(format!("09:00 [online]\n{rows}"))));
            import += &format!(" {name}.tsv");
        }
        work.run(&import).ok();
    }

    fn saved(&self) -> Work {
        let work = Work::new();
        self.save(&work, "day");
        work
    }
}

/// A point of Si is worth 2 roubles, and one of RI 1.85. The account A100001 opens with 3 of Si, which were settled at 100.
///
/// | time  | what happens                       | Si    | RI  | total | contracts held |
/// | 10:01 | it buys 2 at 101, with a fee of 1.5 | 4.5   |     | 4.5   | 5 |
/// | 10:02 | Si trades at 104                    | 34.5  |     | 34.5  | 5 |
/// | 10:03 | A100002 sells 2 of RI, with a fee of 2 |    | -2  | 32.5  | 7 |
/// | 10:04 | Si trades at 97                     | -35.5 |     | -37.5 | 7 |
/// | 10:05 | it sells 4 at 98, with a fee of 0.5 | -26   |     | -28   | 3 |
/// | 10:06 | Si is at 99, and RI is 100 lower    | -24   | 368 | 344   | 3 |
fn monday() -> Day {
    let order = |time, id, action, rest, more| {
        format!(
            "{time} orders_log public_order_id={id} public_action={action} public_amount_rest={rest} {more} isin_id=7 client_code=A100001 dir=1 public_amount=1\n"
        )
    };
    let trade = [
        order("10:00", 1, 1, 2, "public_amount=2"),
        order("10:01", 1, 2, 0, "public_amount=2 id_deal=11"),
        "10:01 user_deal isin_id=7 id_deal=11 xamount=2 price=101 code_buy=A100001 fee_buy=1.5\n".into(),
        order("10:02", 2, 1, 9, ""),
        order("10:02", 2, 0, 0, "xstatus=1048576"),
        order("10:02", 3, 1, 9, "xstatus=1048576"),
        order("10:03", 4, 1, 2, "isin_id=8 client_code=A100002"),
        order("10:03", 4, 2, 1, "isin_id=8 client_code=A100002 id_deal=5"),
        order("10:03", 4, 2, 0, "isin_id=8 client_code=A100002 id_deal=6"),
        "10:03 user_deal isin_id=8 id_deal=5 xamount=1 price=110000 code_sell=A100002 fee_sell=1\n".into(),
        "10:03 user_deal isin_id=8 id_deal=6 xamount=1 price=110000 code_sell=A100002 fee_sell=1\n".into(),
        order("10:05", 3, 2, 5, "public_amount=4 id_deal=12"),
        "10:05 user_deal isin_id=7 id_deal=12 xamount=4 price=98 code_sell=A100001 fee_sell=0.5\n".into(),
        order("10:06", 3, 0, 0, ""),
    ];
    let positions = "09:00 position client_code=A100001 isin_id=7 xopen_qty=3 xpos=3
        09:00 position client_code=A100000 isin_id=7 xopen_qty=3 xpos=3 account_type=1
        10:03 position client_code=A100002 isin_id=8 xopen_qty=0 xpos=-2 xsells_qty=2
        10:05 position client_code=A100001 isin_id=7 xopen_qty=3 xpos=1 xbuys_qty=2 xsells_qty=4";
    let reference = "09:00 session state=1
        09:00 fut_sess_contents isin_id=7 isin=Si min_step=1 step_price=2 settlement_price_open=100
        09:00 fut_sess_contents isin_id=8 isin=RI min_step=10 step_price=18.5 settlement_price_open=110500
        09:00 fut_sess_contents isin_id=9 isin=untraded min_step=0 step_price=0";
    let common = "09:00 common isin_id=7 price=0
        10:02 common isin_id=7 price=104
        10:04 common isin_id=7 price=97
        10:06 common isin_id=7 price=99
        10:06 common isin_id=8 price=109900";
    let streams = [trade.concat(), positions.into(), reference.into(), common.into()];
    Day { date: "2024-03-04", session: 5, streams, scheme: |text| text }
}

/// By itself it earns 2 - 1 on Si, and 400 on RI. Monday's contracts lose 8 and 740 on their way to these settlement prices.
fn tuesday() -> Day {
    let streams = [
        "10:01 user_deal isin_id=7 id_deal=21 xamount=1 price=96 code_sell=A100001 fee_sell=1",
        "09:00 position client_code=A100001 isin_id=7 xopen_qty=1 xpos=1
         09:00 position client_code=A100002 isin_id=8 xopen_qty=-2 xpos=-2
         10:01 position client_code=A100001 isin_id=7 xopen_qty=1 xpos=0 xsells_qty=1",
        "09:00 session state=1
         09:00 fut_sess_contents isin_id=7 isin=Si min_step=1 step_price=2 settlement_price_open=95
         09:00 fut_sess_contents isin_id=8 isin=RI min_step=10 step_price=20 settlement_price_open=110100",
        "10:06 common isin_id=8 price=110000",
    ];
    Day { date: "2024-03-05", session: 6, streams: streams.map(Into::into), scheme: |text| text }
}

fn report(work: &Work, folders: &str) -> Value {
    serde_json::from_str(&work.run(&format!("schemetool report --format json {folders}")).ok()).unwrap()
}

#[track_caller]
fn assert_profit(report: &Value, profit: &str, warnings: &[&str]) {
    let found = report["warnings"].as_array().unwrap();
    let is_as_expected = found.iter().zip(warnings).all(|(found, words)| found.as_str().unwrap().contains(words));
    assert!(is_as_expected && found.len() == warnings.len(), "{found:#?}");
    assert_eq!(report["total"]["profit"], profit);
}

#[test]
fn each_figure_is_as_worked_out() {
    let work = monday().saved();
    let expected = json!({
        "version": 1, "simulated": false, "folders": ["day"], "sessions": 1, "warnings": [],
        "from": "2024-03-04T09:00:00.000+03:00", "to": "2024-03-04T10:06:00.000+03:00",
        "total": {
            "profit": "344.00", "fees": "4.00", "drawdown": "72.00", "turnover": "408188.00", "contracts": 8, "fills": 4,
            "largest_position": 7, "orders": 4, "moves": 1, "orders_filled": 3, "percent_filled": "75.00",
        },
        "instruments": [{
            "ticker": "RI", "position": -2, "last_price": "109900",
            "profit": "368.00", "fees": "2.00", "drawdown": "2.00", "turnover": "407000.00", "contracts": 2, "fills": 2,
            "largest_position": 2, "orders": 1, "moves": 0, "orders_filled": 1, "percent_filled": "100.00",
        }, {
            "ticker": "Si", "position": 1, "last_price": "99",
            "profit": "-24.00", "fees": "2.00", "drawdown": "70.00", "turnover": "1188.00", "contracts": 6, "fills": 2,
            "largest_position": 5, "orders": 3, "moves": 1, "orders_filled": 2, "percent_filled": "66.67",
        }],
    });
    assert_eq!(report(&work, "day"), expected);
    let text = work.run("schemetool report day").quiet();
    assert!(read_project_file("docs/report.md").contains(&text), "{text}");
}

#[test]
fn the_names_of_2020_give_the_same() {
    let scheme = |text: String| {
        let names = [("public_order_id", "id_ord"), ("public_action", "action"), ("public_amount", "xamount")];
        names.iter().fold(text.replace("private_", "unknown_"), |text, (new, old)| text.replace(new, old))
    };
    let work = Day { scheme, ..monday() }.saved();
    for (new, old) in [("TRADE", "FUTTRADE"), ("REFDATA", "FUTINFO"), ("COMMON", "FUTCOMMON")] {
        let path = |name| work.path(&format!("day/FORTS_{name}_REPL.rec"));
        std::fs::rename(path(new), path(old)).unwrap();
    }
    assert_eq!(report(&work, "day"), report(&monday().saved(), "day"));
}

#[test]
fn what_is_sent_again_counts_once() {
    let once = report(&monday().saved(), "day");
    let again = String::from_iter(monday().streams[TRADE].lines().map(|row| {
        let (time, rest) = row.split_once(' ').unwrap();
        format!("11:00 {rest} moment=2024-03-04T{time}\n")
    }));
    for restart in ["11:00 [lifenum 2]", "11:00 [cleardeleted user_deal max]\n11:00 [cleardeleted orders_log max]"] {
        assert_eq!(report(&monday().with(TRADE, restart).with(TRADE, &again).saved(), "day"), once);
    }
    let work = monday().saved();
    monday().save(&work, "copy");
    assert_eq!(report(&work, "day copy")["instruments"], once["instruments"]);
}

#[test]
fn a_deal_between_own_accounts_costs_its_fees_and_one_off_the_book_sets_no_price() {
    let deals = "10:07 user_deal isin_id=7 id_deal=13 xamount=1 price=99 code_sell=A100001 code_buy=A100002 fee_sell=1 fee_buy=2
        10:08 user_deal isin_id=7 id_deal=3 xamount=1 price=150 code_sell=A100002 nosystem=1";
    let position = "10:07 position client_code=A100001 isin_id=7 xopen_qty=3 xpos=0";
    let report = report(&monday().with(TRADE, deals).with(POS, position).saved(), "day");
    assert_profit(&report, "443.00", &[]);
    assert_eq!((&report["total"]["fills"], &report["instruments"][1]["last_price"]), (&json!(7), &json!("99")));
}

#[test]
fn live_days_carry_their_positions() {
    let work = Work::new();
    let reset = "23:55 position client_code=A100001 isin_id=7 xopen_qty=1 xpos=1";
    monday().with(POS, reset).save(&work, "mon");
    let old_deal =
        "09:00 user_deal sess_id=5 moment=2024-03-04T10:05 isin_id=7 id_deal=12 xamount=4 price=98 code_sell=A100001";
    tuesday().replacing("10:01 user_deal", &format!("{old_deal}\n10:01 user_deal")).save(&work, "tue");
    Day { session: 8, ..tuesday() }.save(&work, "later");
    tuesday().replacing("xopen_qty=-2 xpos=-2", "xopen_qty=0 xpos=0").save(&work, "flat");
    assert_profit(&report(&work, "tue"), "401.00", &["session 5 was over before the recording"]);
    assert_profit(&report(&work, "tue mon"), "-3.00", &[]);
    assert_profit(&report(&work, "mon later"), "745.00", &["the session before 8 is missing"]);
    assert_profit(
        &report(&work, "mon flat"),
        "337.00",
        &["opens session 6 with 0 of RI, but the deals before it leave -2"],
    );

    // One recording of both days does not have RI's unchanged position a second time.
    let mut both = monday().with(POS, reset);
    for (stream, rows) in tuesday().streams.iter().enumerate() {
        for row in rows.lines().map(str::trim).filter(|row| !row.starts_with("09:00 position")) {
            let session = if stream == POS { "" } else { " sess_id=6" };
            both = both.with(stream, &format!("23:56:{}{}{session}", &row[3..5], &row[5..]));
        }
    }
    assert_profit(&report(&both.saved(), "day"), "-3.00", &[]);
}

#[test]
fn simulated_days_start_flat_and_use_their_ids_again() {
    let scheme = |text: String| text.replacen("\ntable=", "\nsimulated=1\ntable=", 1);
    let day = Day { scheme, ..monday() }.replacing("xopen_qty=3 xpos=3", "xopen_qty=0 xpos=0");
    let day = day.replacing("xopen_qty=3 xpos=1", "xopen_qty=0 xpos=-2");
    let work = monday().saved();
    day.save(&work, "a");
    Day { date: "2024-03-05", ..day }.save(&work, "b");
    // Without the 3 contracts that fell by a point, each day earns 6 more.
    let both = report(&work, "b a");
    assert_profit(&both, "700.00", &[]);
    assert_eq!((&both["simulated"], &both["folders"]), (&json!(true), &json!(["a", "b"])));
    assert_eq!((&both["total"]["orders"], &both["total"]["largest_position"]), (&json!(8), &json!(4)));
    assert_eq!(both["instruments"][1]["position"], -2);
    assert!(work.run("schemetool report a").quiet().starts_with("1 simulated session"));
    work.run("schemetool report a day").fails(2, "a is simulated and day is not");
}

#[test]
fn a_fallback_or_a_difference_is_told() {
    let without = |stream| {
        let work = monday().saved();
        std::fs::remove_file(work.path(&format!("day/FORTS_{stream}_REPL.rec"))).unwrap();
        work
    };
    assert_profit(&report(&without("COMMON"), "day"), "-28.00", &["valued at your own last deal"]);
    assert_profit(&report(&without("POS"), "day"), "350.00", &["is not checked"]);
    without("TRADE").run("schemetool report day").fails(2, "day has no FORTS_TRADE_REPL.rec");
    without("REFDATA").run("schemetool report day").fails(2, "day has no FORTS_REFDATA_REPL.rec");
    let changed = |old, new| report(&monday().replacing(old, new).saved(), "day");
    let difference = "the deals of A100001 add up to 1 of Si, but the exchange's position is 6";
    assert_profit(&changed("xpos=1", "xpos=6"), "344.00", &[difference]);
    assert_profit(&changed("settlement_price_open=100", ""), "338.00", &["valued at its first trade"]);
    let scheme = |text: String| match text.contains("[dbscheme:FORTS_REFDATA_REPL]") {
        true => {
            text.replacen("\ntable=", "\ntable=opt_sess_contents\ntable=", 1)
                + "[table:FORTS_REFDATA_REPL:opt_sess_contents]\nfield=isin_id,i4\n"
        }
        false => text,
    };
    let option = Day { scheme, ..monday() }.replacing("isin_id=8 isin=RI", "isin_id=80 isin=RI");
    let option = option.with(REFDATA, "09:00 opt_sess_contents isin_id=8");
    assert_profit(&report(&option.saved(), "day"), "-24.00", &["the instrument 8 is an option"]);
}

#[test]
fn a_day_with_no_order_points_to_the_replies() {
    let mut day = monday().replacing("xpos=1", "xpos=3").replacing("xpos=-2", "xpos=0");
    day.streams[TRADE].clear();
    assert_profit(&report(&day.saved(), "day"), "-6.00", &["a refused command leaves no row"]);
}

#[test]
fn bad_input_is_named_and_leaves_no_page() {
    let no_fee = Day { scheme: |text| text.replace("fee_buy", "other"), ..monday() };
    for (day, words) in [
        (no_fee, "FORTS_TRADE_REPL.rec: the table `user_deal` has no field `fee_buy`"),
        (monday().replacing("xamount=4", "xamount=-4"), "`user_deal.xamount`: -4 is not from 1"),
        (monday().replacing("code_buy=A100001", ""), "neither side of the deal has an account"),
        (monday().replacing("isin_id=8 isin=RI", "isin_id=80"), "the instrument 8 has deals in session 5, but no row"),
        (monday().replacing("min_step=10", "min_step=0"), "the instrument 8 has a step of 0"),
    ] {
        let work = day.saved();
        work.run("schemetool report day -o page.html").fails(2, words);
        assert!(!work.path("page.html").exists());
    }
    let work = monday().saved();
    work.run("schemetool report day ./day/").fails(2, "is given twice");
    work.run("schemetool report day/FORTS_POS_REPL.rec").fails(2, "is not a folder");
    work.run("schemetool report day -o day/FORTS_POS_REPL.rec").fails(2, "is not written over");
}

#[test]
fn the_page_keeps_text_as_text_and_is_small_for_any_number_of_fills() {
    for fills in [0, 1, 5000] {
        let mut day = monday().replacing("isin=Si", "isin=<script>\u{1b}[2J");
        day.streams[TRADE] = String::from_iter((1..=fills).map(|id| {
            let (time, side) =
                (format!("{}:{:02}:{:02}", 10 + id / 3600, id / 60 % 60, id % 60), ["buy", "sell"][id % 2]);
            format!(
                "{time} user_deal isin_id=7 id_deal={id} xamount=1 price={} code_{side}=A100001\n",
                90 + id * id % 23
            )
        }));
        let work = Work::new();
        day.save(&work, "a&b");
        let ran = work.run("schemetool report a&b -o page.html");
        assert!(!ran.stderr.contains('\u{1b}') && ran.ok().contains(r"<script>\u{1b}[2J"));
        let page = work.read("page.html");
        assert!(page.contains("&lt;script&gt;") && page.contains("a&amp;b") && !page.contains("<script"));
        assert!(page.len() < 200_000 && !page.contains("src=") && !page.contains("href=") && !page.contains("NaN"));
        assert!((fills.min(100)..=fills.min(1024)).contains(&page.matches("<polygon").count()));
    }
}

#[test]
#[ignore = "needs duckdb"]
fn the_profit_of_a_simulated_day_is_that_of_the_manual_s_query() -> anyhow::Result<()> {
    let work = Work::new();
    // With this step, a price's worth must be rounded.
    let settings = read_project_file("examples/day/exchange.ini").replace("step_price=1", "step_price=0.73519");
    let exchange = cgate::Gateway::builder().file("exchange.ini", settings).record(work.path("day"));
    let gateway = exchange.stop_at(UNIX_EPOCH + Duration::from_secs(1_709_277_000)).virtual_time().open()?;
    let client = Client::<()>::builder().library(&gateway).open()?;
    let mut trader = Trader::builder(client).account("A100001").max_position(5).open()?;
    let instrument = trader.instrument("SiH4");
    trader.on_change(instrument, move |_, market| {
        for side in Side::BOTH {
            // Its bid takes the best ask when it is short, so that there are fees.
            let is_short = market.position(instrument).is_some_and(|position| position.contracts < 0);
            if let Some(best) = market.book(instrument).without_own().best(if is_short { Side::Sell } else { side }) {
                market.quote(instrument, side, best.price + i32::from(is_short && side == Side::Sell).into(), 2)?;
            }
        }
        Ok(())
    });
    trader.run(&mut ())?;
    drop((trader, gateway));

    let manual = read_project_file("docs/report.md");
    let check = manual.split_once("## Checking the profit").unwrap().1;
    let block = |language| code_block(check, language);
    for line in block("sh").lines() {
        work.run(line).quiet();
    }
    let query = "import duckdb, sys; print(duckdb.sql(sys.argv[1]).fetchall()[0][0])";
    let profit = run(python(&work).args(["-c", query, block("sql")])).quiet();
    let report = report(&work, "day");
    assert_profit(&report, profit.trim(), &[]);
    assert!(report["simulated"] == true && report["total"]["fees"] != "0.00", "{report}");
    Ok(())
}
