//! A `p2ordbook` listener, which joins a snapshot and a log.

use super::{BOOK, Steps, table, write_book};

#[test]
fn an_order_book_is_a_whole_snapshot_and_the_log_after_it() {
    let steps = Steps::new();
    write_book(&steps.0.0);
    assert_eq!(
        steps.run("", &format!("lsn {BOOK} run")),
        "clear:2:max clear:3:max orders=1 orders=2 online ( sys_events=8 ) ( orders_log=3 ) ( orders_log=4 ) close:2 BREAK \
         clear:2:max clear:3:max orders=2 orders=4 online ( orders_log=5 )"
    );
    steps.0.0.makesrc("-O ini -o own.ini LOG.ini -t orders_log").quiet();
    let own_scheme = steps.run("", &format!("lsn {BOOK};online.scheme=|FILE|own.ini|S;snapshot.bind=info.v next"));
    assert!(
        own_scheme.starts_with("clear:1:max clear:2:max orders=1 orders=2 online ( orders_log=1 ) ( ) "),
        "{own_scheme}"
    );
    for (file, from, to, cause) in [
        ("LOG.tsv", "lifenum 6", "lifenum 7", "life number 6, which LOG does not have"),
        ("BOOK.tsv", "6\t1", "6\t0", "never has a whole snapshot"),
    ] {
        steps.0.0.write(file, steps.0.0.read(file).replace(from, to));
        steps.0.run("", &format!("./program lsn {BOOK} run")).fails(0, cause);
    }
}

#[test]
fn an_order_book_starts_from_the_last_snapshot_so_far_and_has_no_hole() {
    let steps = Steps::new();
    let work = &steps.0.0;
    write_book(work);
    let write = |book: &str, log: &str| {
        work.write("BOOK.tsv", table(&format!("TOPIC,TIME,v,trades_rev,trades_lifenum,publication_state/{book}")));
        work.write("LOG.tsv", table(&format!("TOPIC,TIME,v,replRev/{log}")));
    };
    let cleared = "clear:2:max clear:3:max";
    let book = "orders,@0,1/info,@0,,1,1,1/[online]/orders,@2,2/info,@2,,2,1,1";
    write(book, "orders_log,@0,1/[online]/orders_log,@1,2/orders_log,@4,3");
    let late = steps.run(&table("SCHEMETOOL_START=@3"), &format!("lsn {BOOK} run"));
    assert_eq!(late, format!("{cleared} orders=1 orders=2 online ( orders_log=3 )"));

    let after_new_life = || steps.run("", &format!("lsn {BOOK} run")).split_once("BREAK ").unwrap().1.to_owned();
    write("orders,,1/info,,,1,1,1/[online]/orders,,2/info,,,2,2,1", "orders_log,,1/[lifenum 2]/[drop]/orders_log,,3,3");
    assert_eq!(after_new_life(), format!("{cleared} orders=1 orders=2 online ( orders_log=3 )"));
    write("orders,,1/info,,,1,1,1", "orders_log,,1/[lifenum 2]/orders_log,,5/[drop]/orders_log,,6");
    assert_eq!(after_new_life(), format!("{cleared} online ( orders_log=5 ) ( orders_log=6 )"));

    write("orders,,1/info,,,1,1,1", "[cleardeleted orders_log 7]/orders_log,,7,7");
    steps.0.run("", &format!("./program lsn {BOOK} run")).fails(0, "ends at revision 1, but LOG starts at 7");
}
