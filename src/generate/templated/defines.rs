//! The `-D` options.

use indexmap::IndexMap;
use schemetool_model::internal::is_identifier;
use schemetool_model::internal::{Quoted, nearest_or_all};

use crate::Diagnostic;

#[derive(Clone, Copy)]
enum Takes {
    OneOf(&'static [&'static str]),
    /// Identifiers joined by this separator, and what to call that in an error.
    Words(&'static str, &'static str),
}

const FLAG: Takes = Takes::OneOf(&["0", "1"]);

const KNOWN: &[(&str, Takes)] = &[
    ("gen-namespaces", FLAG),
    ("gen-table-prefix", FLAG),
    ("gen-typedef", FLAG),
    ("gen-scheme-string", FLAG),
    ("gen-helpers", FLAG),
    ("gen-standalone", FLAG),
    ("java-class-name", Takes::Words("\0", "an identifier")),
    ("java-user-package", Takes::Words(".", "a package name such as `a.b`")),
    ("java-time-format", Takes::OneOf(&["date", "long"])),
    ("java-bcd-format", Takes::OneOf(&["bigdecimal", "long"])),
    ("java-encoding", Takes::OneOf(&["ascii", "utf-8"])),
    ("net-user-namespace", Takes::Words(".", "a namespace such as `A.B`")),
    ("net-time-format", Takes::OneOf(&["datetime", "long"])),
    ("net-bcd-format", Takes::OneOf(&["decimal", "long"])),
    ("net-span", FLAG),
    ("c-wchar-type", Takes::Words(" ", "the name of a 16-bit C type")),
    ("c-values-namespace", Takes::Words("\0", "an identifier")),
    ("cpp-namespace", Takes::Words("::", "a namespace such as `a::b`")),
];

/// How Java and C# read and write fields.
#[derive(Clone, Copy)]
pub(super) struct Accessors {
    pub standalone: bool,
    pub long_times: bool,
    pub long_decimals: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Defines(IndexMap<String, String>);

impl Defines {
    /// The last value of a key wins.
    pub fn set(&mut self, key: String, value: String) {
        // The exchange's own scripts spell it so.
        let key = if key == "get-scheme-string" { "gen-scheme-string".into() } else { key };
        self.0.insert(key, value);
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key) == Some("1")
    }

    /// `language` is how its options start: `java` or `net`.
    pub fn accessors(&self, language: &str) -> Accessors {
        let is_long = |what| self.get(&format!("{language}-{what}-format")) == Some("long");
        Accessors {
            standalone: self.flag("gen-standalone"),
            long_times: is_long("time"),
            long_decimals: is_long("bcd"),
        }
    }

    pub fn wants_scheme_string(&self) -> bool {
        self.get("gen-scheme-string") != Some("0")
    }

    /// An unknown key is only a warning, so that a script written for another version still runs.
    pub fn check(&self) -> Vec<Diagnostic> {
        self.0.iter().filter_map(|(key, value)| check_one(key, value)).collect()
    }
}

fn check_one(key: &str, value: &str) -> Option<Diagnostic> {
    let Some(&(_, takes)) = KNOWN.iter().find(|(known, _)| *known == key) else {
        let help = nearest_or_all(key, KNOWN.iter().map(|(known, _)| *known));
        return Some(
            Diagnostic::warning(format!("the option {} is unknown, and is ignored", Quoted(key))).with_help(help),
        );
    };
    let help = match takes {
        Takes::OneOf(values) if !values.contains(&value) => nearest_or_all(value, values.iter().copied()),
        Takes::Words(separator, what) if !value.split(separator).all(is_identifier) => format!("it takes {what}"),
        _ => return None,
    };
    Some(Diagnostic::error(format!("`-D{key}` cannot be {}", Quoted(value))).with_help(help))
}
