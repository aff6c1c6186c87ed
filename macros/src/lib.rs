//! Plaza-2 data schemes as Rust, with no build script. The code that these macros write needs the
//! crate `schemetool-runtime`.
//!
//! Paths are relative to your `Cargo.toml`, and editing a scheme file rebuilds your crate.

mod derive;
mod source;

use proc_macro::TokenStream;
use schemetool::{Format, Generator};
use syn::parse::Parser;

use self::source::Source;

/// Generates the records of a scheme. Give it a module of its own.
///
/// The scheme's name may be left out where the file has only one. `tables` and `fields` make a
/// client scheme; open the stream with its `SCHEME_STRING`. `values = "…"` names a values file
/// or the built-in `spectra`, and may be repeated. `encoding = "windows-1251"` names the file's encoding.
///
/// ```
/// mod all {
///     schemetool_macros::scheme!("tests/trades.ini", "FutTrade");
/// }
/// mod prices {
///     schemetool_macros::scheme!(
///         "tests/trades.ini",
///         "FutTrade",
///         tables = ["orders_log"],
///         fields = { "orders_log": ["replID", "price"] },
///     );
/// }
///
/// use schemetool_runtime::Message;
///
/// assert_eq!(prices::OrdersLog::SIZE, 20);
/// let order = all::OrdersLog { price: "101.5".parse()?, ..Default::default() };
/// assert_eq!(all::Record::decode(0, order.as_bytes())?, all::Record::OrdersLog(&order));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[proc_macro]
pub fn scheme(input: TokenStream) -> TokenStream {
    let expand = || {
        let source = Source::parse_arguments.parse(input)?;
        let code = Generator::new(Format::Rust).generate(&[source.read()?]).map_err(|error| source.error(&error))?;
        let items = code.parse::<proc_macro2::TokenStream>()?;
        let dependency = source.dependency();
        Ok(quote::quote!(#dependency #items))
    };
    expand().unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Fills your own struct from some of a table's fields, in any order.
///
/// `#[scheme(…)]` on the struct takes `file`, `table`, the scheme's `name` if the file has several,
/// and the options of [`scheme!`]. A field is found by its name in the scheme, by
/// that name in snake case, or by `#[scheme(rename = "…")]`. Its type is the one that a generated
/// record has, or any that implements `FromField`, such as `Decimal`, `String` or an `Option`.
/// So is a type of named values that [`scheme!`] generated; with `values`, only the field's own.
///
/// ```
/// use schemetool_macros::FromMessage;
/// use schemetool_runtime::{Decimal, FromMessage};
///
/// #[derive(FromMessage)]
/// #[scheme(file = "tests/trades.ini", name = "FutTrade", table = "orders_log")]
/// struct Order {
///     price: Decimal,
///     #[scheme(rename = "id_ord")]
///     id: i64,
/// }
///
/// # mod trades { schemetool_macros::scheme!("tests/trades.ini"); }
/// # let record = trades::OrdersLog { id_ord: 7, price: "101.5".parse()?, ..Default::default() };
/// # let bytes = schemetool_runtime::Message::as_bytes(&record);
/// # let live = schemetool::SchemeFile::open("tests/trades.ini")?.scheme("FutTrade")?.to_layout();
/// let order = Order::from_message(bytes)?;
/// assert_eq!((order.id, order.price), (7, Decimal::new(1015, 1)));
///
/// // Or by name, in the scheme that the stream really opened with.
/// let reader = Order::bind(&live)?;
/// assert_eq!(reader.read(bytes)?.id, 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[proc_macro_derive(FromMessage, attributes(scheme))]
pub fn from_message(input: TokenStream) -> TokenStream {
    syn::parse(input).and_then(|input| derive::expand(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}
