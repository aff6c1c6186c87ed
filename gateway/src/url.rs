//! URLs, and `key=value;…` settings.

use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_runtime::cgate::code;

use crate::{Result, invalid, log};

pub struct Settings<'a>(pub &'a str);

impl<'a> Settings<'a> {
    pub fn pairs(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.0.split(';').filter_map(|item| item.split_once('=')).map(|(key, value)| (key.trim(), value.trim()))
    }

    pub fn get(&self, wanted: &str) -> Option<&'a str> {
        self.pairs().filter(|&(key, value)| key == wanted && !value.is_empty()).map(|(_, value)| value).last()
    }

    pub fn number<T: std::str::FromStr>(&self, key: &str) -> Result<Option<T>> {
        self.get(key)
            .map(|text| text.parse().map_err(|_| invalid(format_args!("`{key}` cannot be `{text}`"))))
            .transpose()
    }

    /// The scheme that `scheme=` names.
    pub fn scheme(&self) -> Result<Option<Scheme>> {
        let read = |source: &str| match source
            .strip_prefix("|FILE|")
            .map(|rest| rest.rsplit_once('|').unwrap_or((rest, "")))
        {
            Some((path, "")) => Ok(SchemeFile::open(path)?.select(&Selection::new())?.schemes.swap_remove(0)),
            Some((path, name)) => SchemeFile::open(path)?.scheme(name),
            None => Scheme::from_scheme_string("client", source),
        };
        self.get("scheme").map(read).transpose().map_err(invalid)
    }
}

/// `kind://name;settings`
pub struct Url<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub settings: Settings<'a>,
}

impl<'a> Url<'a> {
    /// `kinds` are the ones that the gateway has for this sort of object.
    pub fn parse(text: &'a str, kinds: &[&str]) -> Result<Self> {
        let (address, settings) = text.split_once(';').unwrap_or((text, ""));
        let (kind, name) = address.trim().split_once("://").ok_or_else(|| invalid("a URL starts with `type://`"))?;
        if !kinds.contains(&kind) {
            log::own(&format!("`{kind}://` is not supported here, only {}", kinds.join(" and ")));
            return Err(code::UNSUPPORTED);
        }
        Ok(Self { kind, name, settings: Settings(settings) })
    }
}
