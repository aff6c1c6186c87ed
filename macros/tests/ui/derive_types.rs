#[derive(schemetool_macros::FromMessage)]
#[scheme(file = "trades.ini", table = "orders_log")]
struct WrongTypes {
    id_ord: i32,
    price: f64,
    comment: schemetool_runtime::Text<20>,
}

fn main() {}
