use std::time::Duration;

use schemetool_client::{Client, ErrorKind};

use super::{Log, MINUTE, client_of, everything, feed, heard, rows_as, run, timed_client};
use crate::scripts::table;

#[test]
fn routers_take_turns_and_the_user_may_disconnect() {
    let gateway = feed("a,,1/[drop]/[online]").open().unwrap();
    let builder = Client::builder().library(&gateway).retry_pause(Duration::ZERO).key("sesame");
    let builder = builder.router("p2tcp://one;local_pass=hunter2").router("p2tcp://two");
    assert!(!format!("{builder:?}").contains("sesame") && !format!("{builder:?}").contains("hunter2"));
    let mut client = builder.open().unwrap();
    client.on_link(|log: &mut Log, event| log.say(format_args!("<{event}>")));
    everything(client.subscribe("S")).open().unwrap().detach();
    assert_eq!(
        heard(&mut client),
        "<connecting to p2tcp://one> <connected to p2tcp://one> a1 commit \
         <lost p2tcp://one: cg_conn_process returned 0x20000 (CG_ERR_INTERNAL)> \
         <connecting to p2tcp://two> <connected to p2tcp://two> online"
    );
    client.disconnect();
    assert_eq!(
        (heard(&mut client).as_str(), client.is_connected()),
        ("offline <disconnected from p2tcp://two>", false)
    );
    assert_eq!(gateway.objects(), 0);
    client.connect();
    assert_eq!(heard(&mut client), "<connecting to p2tcp://two> <connected to p2tcp://two> online");
    assert!(client.is_connected());
}

#[test]
fn timers_run_in_order_until_they_are_dropped() {
    let (mut client, _) = timed_client(&feed("").open().unwrap());
    let millis = Duration::from_millis;
    client.after(millis(2), |log: &mut Log| log.say("first")).detach();
    client.after(millis(2), |log| log.say("second")).detach();
    drop(client.after(millis(0), |log| log.say("dropped")));
    let _never = client.after(Duration::MAX, |log| log.say("never"));
    let mut log = Log::default();
    assert!(client.poll_until(&mut log, MINUTE, |log| log.0.len() == 2).unwrap());
    let ticks = client.every(millis(1), |log| log.say("tick"));
    assert!(client.poll_until(&mut log, MINUTE, |log| log.0.len() == 4).unwrap());
    drop(ticks);
    assert!(!client.poll_until(&mut log, millis(5), |log| log.0.len() > 4).unwrap());
    assert_eq!(log.take(), "first second tick tick");
}

#[test]
fn clients_share_a_process_each_on_its_thread() {
    let gateway = feed("a,,1/a,,2").open().unwrap();
    let follow = || {
        let mut client = client_of(&gateway);
        let _subscription = rows_as("a", client.subscribe("S")).open();
        heard(&mut client)
    };
    let logs = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(follow)).map(|thread| thread.join().unwrap()));
    assert_eq!((logs, gateway.objects()), (["a1 a2"; 4].map(String::from), 0));
}

#[test]
fn a_handler_may_drop_another_client_but_not_poll_it() {
    let gateway = feed("a,,1").open().unwrap();
    let mut inner = client_of::<Log>(&gateway);
    rows_as("inner", inner.subscribe("S")).open().unwrap().detach();
    assert_eq!(heard(&mut inner), "inner1");
    let mut inner = Some(inner);
    let mut outer = client_of(&gateway);
    let subscription =
        outer.subscribe("S").on_online(move |log: &mut Log| Ok(inner.take().unwrap().poll(log, MINUTE)?));
    subscription.open().unwrap().detach();
    let errors = run(&mut outer, &mut Log::default());
    assert!(errors.len() == 1 && errors[0].to_string().contains("inside a handler of another"));
    let handle = outer.handle();
    drop(outer);
    assert_eq!((gateway.objects(), handle.subscribe("S").open().unwrap_err().kind()), (0, ErrorKind::Closed));
}

#[test]
fn a_login_comes_first_and_a_refusal_is_not_retried() {
    let script = table("REQUEST,TOPIC/RouterLogin,LogonFailed/RouterLogin,RouterConnected/RouterLogin,LogonFailed");
    let gateway = feed("a,,1/[drop]/a,,2").file("p2sys.tsv", script).open().unwrap();
    let builder = Client::builder().library(&gateway).retry_pause(Duration::ZERO).login("me", "hunter2");
    assert!(!format!("{builder:?}").contains("hunter2"));
    assert_eq!(builder.clone().login("me", "a;b").open().unwrap_err().kind(), ErrorKind::Settings);
    let mut client = builder.router("p2tcp://one;name=link").router("p2tcp://two").open().unwrap();
    client.on_link(|log: &mut Log, event| {
        log.say(event.to_string().rsplit("to ").next().unwrap().split(": ").next().unwrap())
    });
    let _subscription = rows_as("a", client.subscribe("S")).open();
    let mut log = Log::default();
    let errors = run(&mut client, &mut log);
    assert!(errors.len() == 1 && errors[0].kind() == ErrorKind::Login && !errors[0].to_string().contains("hunter2"));
    assert_eq!((log.take().as_str(), gateway.objects()), ("p2sys://one", 0));
    client.connect();
    assert_eq!(
        heard(&mut client),
        "p2sys://one p2tcp://one p2tcp://one a1 lost p2tcp://one p2sys://two p2tcp://two p2tcp://two a2"
    );
}
