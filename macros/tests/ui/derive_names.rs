use schemetool_macros::FromMessage;

#[derive(FromMessage)]
#[scheme(file = "trades.ini", table = "orders_log")]
struct UnknownFields {
    prise: i64,
    #[scheme(rename = "id_order")]
    id: i64,
    #[scheme(skip)]
    comment: String,
}

#[derive(FromMessage)]
#[scheme(file = "trades.ini", table = "order_log")]
struct UnknownTable {}

#[derive(FromMessage)]
#[scheme(file = "broken.ini", table = "t")]
struct BrokenFile {}

#[derive(FromMessage)]
struct NoAttribute {}

#[derive(FromMessage)]
struct Unnamed(i64);

fn main() {}
