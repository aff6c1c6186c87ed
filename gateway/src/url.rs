//! What the gateway makes of a URL.

use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::{FileReference, Settings, Url};

use crate::error::{FeedError, Result, invalid};
use crate::log;

/// `kinds` are the ones that the gateway has for this sort of object.
pub fn parse<'a>(text: &'a str, kinds: &[&str]) -> Result<Url<'a>> {
    let url = Url::parse(text).ok_or_else(|| invalid("a URL starts with `type://`"))?;
    if !kinds.contains(&url.kind) {
        log::own(&format!("`{}://` is not supported here, only {}", url.kind, kinds.join(", ")));
        return Err(code::UNSUPPORTED);
    }
    Ok(url)
}

/// The scheme that a setting names.
pub fn scheme(settings: Settings<'_>, key: &str) -> Result<Option<Scheme>> {
    let read = |source: &str| match FileReference::parse(source) {
        Some(FileReference { path, scheme }) => {
            let selection = scheme.into_iter().fold(Selection::new(), Selection::scheme);
            Ok(SchemeFile::open(path)?.select(&selection)?.schemes.swap_remove(0))
        }
        None => Scheme::from_scheme_string("client", source),
    };
    settings.get(key).map(read).transpose().map_err(|error| invalid(FeedError::from(error)))
}

/// `p2sys` objects need a connection of their own kind, which carries nothing else.
pub fn check_connection(url: &Url<'_>, is_system: bool) -> Result {
    match (url.kind == "p2sys", is_system) {
        (true, false) => Err(invalid("`p2sys://` needs a connection of its own, `p2sys://HOST:PORT`")),
        (false, true) => Err(invalid(format_args!("a `p2sys://` connection does not carry `{}://`", url.kind))),
        _ => Ok(()),
    }
}
