use std::time::Duration;

use schemetool_client::Client;

use super::commands::{AddOrder, AddOrderReply, SCHEME_STRING};
use super::exchange;
use super::trade::UserDeal;

fn order(client_code: &str, dir: i32, amount: i32, price: &str) -> AddOrder {
    let (client_code, price) = (client_code.parse().unwrap(), price.parse().unwrap());
    AddOrder { isin_id: 7, client_code, dir, r#type: 1, amount, price, ..AddOrder::default() }
}

/// Gives each reply's code, and each deal's amount and price.
fn play(builder: cgate::Builder, orders: &[AddOrder]) -> (Vec<i32>, Vec<(i64, String)>) {
    let gateway = builder.open().unwrap();
    let mut client = Client::<Vec<(i64, String)>>::builder().library(&gateway).open().unwrap();
    let service = client.publisher("FORTS_SRV").scheme(SCHEME_STRING).category("FORTS_MSG").open().unwrap();
    let own = client
        .subscribe("FORTS_TRADE_REPL")
        .on(|deals: &mut Vec<_>, deal: &UserDeal| {
            deals.push((deal.xamount(), format!("{:.0}", deal.price())));
            Ok(())
        })
        .open()
        .unwrap();
    let mut deals = Vec::new();
    assert!(client.poll_until(&mut deals, Duration::from_secs(60), |_| own.is_online()).unwrap());
    let mut codes = Vec::new();
    for order in orders {
        match client.call(&mut deals, &service, order).unwrap() {
            AddOrderReply::FortsMsg179(reply) => codes.push(reply.code()),
            other => panic!("{other:?}"),
        }
    }
    client.run_to_end(&mut deals).unwrap();
    (codes, deals)
}

#[test]
fn two_accounts_trade_in_an_empty_book_on_either_clock() {
    let orders =
        [order("001", 2, 2, "100"), order("001", 2, 5, "101"), order("002", 1, -5, "abc"), order("002", 1, 4, "102")];
    for builder in [exchange(""), exchange("").virtual_time(), exchange("").virtual_time().vary(4)] {
        assert_eq!(play(builder, &orders), (vec![0, 0, 35, 0], vec![(2, "100".into()), (2, "101".into())]));
    }
}

#[test]
fn a_made_up_market_fills_an_order_that_waits() {
    let day = || exchange("end=10:05\n[made_up]\nseed=1\n");
    for builder in [day(), day().virtual_time()] {
        let (codes, deals) = play(builder, &[order("001", 1, 300, "99")]);
        assert_eq!(codes, [0]);
        assert!(deals.len() > 1 && deals.iter().map(|(amount, _)| amount).sum::<i64>() <= 300, "{deals:?}");
    }
}
