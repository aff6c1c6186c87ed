//! These macros turn Plaza-2 data schemes into Rust at compile time, so you need no build script. The code that
//! they generate needs the crate `schemetool-runtime`.
//!
//! A path that you give to a macro is relative to the folder of your `Cargo.toml`. When you edit a scheme file,
//! Cargo rebuilds your crate.
//!
//! The manual is in `docs/rust.md`, in the project's repository and in the package of the crate `schemetool`.

mod derive;
mod source;

use proc_macro::TokenStream;
use schemetool::{Format, Generator};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{LitStr, Token};

use self::source::{Module, compile_error, read_values, values_dependency};

/// Generates the records of a scheme. Give it a module of its own.
///
/// The scheme's name may be left out where the file has only one. `tables` and `fields` make a
/// client scheme; open the stream with its `SCHEME_STRING`. `values = "…"` names a values file
/// or the built-in `spectra`, and may be repeated. `encoding = "windows-1251"` names the file's encoding.
/// `values_module = "crate::values"` takes the types of those values from [`shared_values!`].
///
/// If `tables` leaves out a reply that a command may get, such as 99 or 100, the build prints a warning.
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
        let Module { source, values_module } = Module::parse_arguments.parse(input)?;
        let generator =
            values_module.iter().map(LitStr::value).fold(Generator::new(Format::Rust), Generator::values_module);
        let schemes = [source.read()?];
        for warning in generator.warnings(&schemes) {
            source.warn(&warning);
        }
        let code = generator.generate(&schemes).map_err(|error| source.error(&error))?;
        let items = code.parse::<proc_macro2::TokenStream>()?;
        let dependency = source.dependency();
        Ok(quote::quote!(#dependency #items))
    };
    expand().unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Generates a type for every list of these values files, for several modules to share. Give it a module of its own.
///
/// `"spectra"` stands for the built-in values. Each [`scheme!`] still names its `values`, which tell the fields that
/// have each list. If a list there differs from the shared one, the crate does not compile.
///
/// ```
/// mod values {
///     schemetool_macros::shared_values!("spectra");
/// }
/// mod trades {
///     schemetool_macros::scheme!("../schemes/trades.ini", values = "spectra", values_module = "crate::values");
/// }
///
/// fn main() {
///     let order = trades::OrdersLog { dir: 1, ..Default::default() };
///     assert_eq!(order.dir(), values::Side::BUY);
/// }
/// ```
#[proc_macro]
pub fn shared_values(input: TokenStream) -> TokenStream {
    let expand = || {
        let files = Vec::from_iter(Punctuated::<LitStr, Token![,]>::parse_terminated.parse(input)?);
        let code = Generator::new(Format::Rust).generate_shared_values(&read_values(&files)?);
        let code = code.map_err(|error| compile_error(proc_macro2::Span::call_site(), &error))?;
        let items = code.parse::<proc_macro2::TokenStream>()?;
        let dependency = values_dependency(&files);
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
