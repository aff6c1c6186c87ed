//! What a publisher may send, and the replies that it gets.

use super::{ORDERS, Steps, table};

#[test]
fn replies_come_late_never_or_as_flood_control() {
    let steps = Steps::new();
    steps.stream("a", "[online]/a,@0,0/a,@1,1/a,@2,2/a,@4,4");
    steps.replies("Ask,[timeout]/Ask,Answer,2,1500/Ask,Answer,3/Ask,Answer,4,3001");
    assert_eq!(
        steps.run("", &format!("{ORDERS} lsn p2repl://a next next post Ask post Ask post Ask post Ask run")),
        "life:1 online | ( a=0 ) | Answer#2:3=3 ( a=1 ) Answer#2:2=2 ( a=2 ) timeout:1 timeout:4 ( a=4 )"
    );
    let early = steps.replies("Ask,Answer,1,1500").run("", &format!("{ORDERS} post Ask lsn p2repl://a run"));
    assert_eq!(early, "life:1 online ( a=0 ) ( a=1 ) Answer#2:1=1 ( a=2 ) ( a=4 )");
    steps.replies(",[rate=2]/Ask,Answer,1");
    let flooded = steps.run("", &format!("{ORDERS} run post Ask post Ask post Ask run"));
    assert_eq!(flooded, "| Answer#2:1=1 Answer#2:2=1 #99:3=1000");
}

#[test]
fn a_reply_echoes_a_field_of_its_request() {
    let steps = Steps::new();
    let script = format!("{ORDERS} run post Ask post Ask run");
    assert_eq!(steps.replies("Ask,Answer,[request v]").run("", &script), "| Answer#2:1=-1 Answer#2:2=-2");
    let retype = |answer: &str| {
        let scheme = steps.0.0.read("O.ini");
        let (start, _) = scheme.split_once("[table:O:Answer]").unwrap();
        steps.0.0.write("O.ini", format!("{start}[table:O:Answer]\nfield=v,{answer}\nmsgid=2\n"));
    };
    retype("i8");
    assert_eq!(steps.run("", &script), "| Answer#2:1=-1 Answer#2:2=-2");
    retype("i2");
    steps
        .0
        .run("", "./program pub p2mq://O")
        .fails(0, "line 2, column 3 (`v`): `Ask.v` is `i4`, which does not fit `i2`");
    steps.replies("Ask,Answer,[request w]").0.run("", "./program pub p2mq://O").fails(0, "has no field `w`");
}

#[test]
fn a_request_that_is_cut_off_times_out() {
    let steps = Steps::new();
    steps.replies("Ask,Answer,1,2000");
    let after = |step| steps.run("", &format!("{ORDERS} run post Ask post Ask {step} run"));
    assert_eq!(after("close_pub"), "| timeout:1 timeout:2");
    assert_eq!(after("close_conn"), "| timeout:1 timeout:2 close:1");
    assert_eq!(after("destroy_pub"), "| timeout:1 timeout:2 close:0");
    steps.stream("a", "[online]/[wait Ask]/[drop]");
    assert_eq!(
        steps.run("", &format!("{ORDERS} lsn p2repl://a run post Ask run")),
        "life:1 online | timeout:1 close:2 close:2 BREAK online"
    );
}

#[test]
fn the_router_logs_in_and_out_or_refuses() {
    let steps = Steps::new();
    let login = "send 1 USERNAME=me;PASSWORD=secret run";
    let script = format!(
        "conn p2sys://router lsn p2sys://;name=in pub p2sys://;name=out run {login} {login} lsn p2sys:// run send 2 x run"
    );
    steps.0.0.write("p2sys.tsv", table("REQUEST,TOPIC/RouterLogin,LogonFailed/RouterLogin,RouterConnected"));
    assert_eq!(
        steps.run("SCHEMETOOL_SENT=sent.jsonl", &script),
        "ConnectionConnected#3:0=2 RouterDisconnected#2:0=1 | LogonFailed#5:0=1 | login:me | \
         ConnectionConnected#3:0=2 login:me | RouterDisconnected#2:0=1"
    );
    assert_eq!(steps.0.0.read("sent.jsonl"), "");
}

#[test]
fn a_message_whose_size_was_raised_is_refused() {
    let steps = Steps::new();
    for publisher in ["pub p2mq://O", "conn p2sys://router pub p2sys://"] {
        let ran = steps.0.run("", &format!("./program {publisher} oversize 1"));
        assert!(ran.stderr.contains("but the message has"), "{}", ran.stderr);
        assert_eq!(ran.ok(), "CG_ERR_INVALIDARGUMENT ");
    }
}

#[test]
fn a_strict_gateway_warns_of_settings_that_the_exchange_needs() {
    let steps = Steps::new();
    let publisher = "pub p2mq://FORTS_SRV;scheme=|FILE|O.ini|O";
    let warnings = steps.0.run("", &format!("./program {publisher}")).stderr;
    assert!(warnings.contains("needs `category=FORTS_MSG`") && warnings.contains("needs an `app_name`"), "{warnings}");
    assert_eq!(steps.run("", &format!("conn p2tcp://router;app_name=robot {publisher};category=FORTS_MSG")), "");
}
