//! The library's URLs, `key=value;…` settings and references to schemes.

use alloc::format;
use alloc::string::String;
use core::str::FromStr;

/// `key=value;…`
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a>(pub &'a str);

impl<'a> Settings<'a> {
    /// What stands between the semicolons, as it is written.
    pub fn items(self) -> impl Iterator<Item = &'a str> {
        self.0.split(';').filter(|item| !item.trim().is_empty())
    }

    pub fn pairs(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.items().filter_map(|item| item.split_once('=')).map(|(key, value)| (key.trim(), value.trim()))
    }

    pub fn has(self, wanted: &str) -> bool {
        self.pairs().any(|(key, _)| key == wanted)
    }

    /// The last value that is not empty.
    pub fn get(self, wanted: &str) -> Option<&'a str> {
        self.pairs().filter(|&(key, value)| key == wanted && !value.is_empty()).map(|(_, value)| value).last()
    }

    pub fn number<T: FromStr>(self, key: &str) -> Result<Option<T>, String> {
        self.get(key).map(|text| text.parse().map_err(|_| format!("`{key}` cannot be `{text}`"))).transpose()
    }

    /// The text with `key=value` at its end, in place of any other value.
    pub fn with(self, key: &str, value: impl core::fmt::Display) -> String {
        let others = self.items().filter(|item| !Settings(item).has(key));
        others.flat_map(|item| [item, ";"]).collect::<String>() + &format!("{key}={value}")
    }
}

/// `kind://name;settings`
#[derive(Clone, Copy, Debug)]
pub struct Url<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub settings: Settings<'a>,
}

impl<'a> Url<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (address, settings) = text.split_once(';').unwrap_or((text, ""));
        let (kind, name) = address.trim().split_once("://")?;
        Some(Self { kind, name, settings: Settings(settings) })
    }

    /// A URL as it is, or a bare name as one of this kind.
    pub fn complete(kind: &str, name_or_url: &str) -> String {
        if name_or_url.contains("://") { name_or_url.into() } else { format!("{kind}://{name_or_url}") }
    }

    /// A URL up to its settings, which may hold a password. It is cut at `=` too, in case of a typo.
    pub fn address(url: &str) -> &str {
        url.split([';', '=']).next().unwrap_or_default()
    }

    /// A listener's stream, made an identifier.
    pub fn scheme_name(url: &str) -> String {
        let stream = Url::address(url).rsplit('/').next().unwrap_or_default();
        let name = stream.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("scheme{name}") }
    }
}

/// `|FILE|path|name`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileReference<'a> {
    pub path: &'a str,
    pub scheme: Option<&'a str>,
}

impl<'a> FileReference<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix("|FILE|")?;
        let (path, scheme) = rest.rsplit_once('|').unwrap_or((rest, ""));
        Some(Self { path, scheme: Some(scheme).filter(|name| !name.is_empty()) })
    }
}
