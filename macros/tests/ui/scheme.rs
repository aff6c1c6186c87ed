schemetool_macros::scheme!("broken.ini", "Broken");
schemetool_macros::scheme!("absent.ini", "FutTrade");
schemetool_macros::scheme!("trades.ini", "FutTrades");
schemetool_macros::scheme!("trades.ini", tables = ["order_log"]);
schemetool_macros::scheme!("trades.ini", fields = { orders_log: [prise] });
schemetool_macros::scheme!("trades.ini", columns = []);

fn main() {}
