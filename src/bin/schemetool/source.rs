//! Where schemes come from, and which parts of them to take.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use same_file::Handle;
use schemetool::{Scheme, SchemeFile, Selection, Values};
use schemetool_model::internal::{Encoding, open_file, write_ini};
use schemetool_recording::file::{EntryReader, is_recording};
use schemetool_recording::summary::last_scheme;
use schemetool_runtime::cgate::url::FileReference;

use crate::report;

/// The exchange's tool calls a scheme so that has no name of its own.
pub const USUAL_NAME: &str = "scheme";

/// A SOURCE operand: a scheme file's or recording's path, `-`, `|FILE|path|name` or `|STRING|…`.
pub struct Source {
    origin: Origin,
    scheme: Option<String>,
    encoding: Encoding,
}

enum Origin {
    File(PathBuf),
    Stdin,
    /// A scheme string, and the name to give its scheme.
    String(String, String),
}

impl Source {
    pub fn file(path: &Path) -> Self {
        Self { origin: Origin::File(path.into()), scheme: None, encoding: Encoding::default() }
    }

    pub fn parse(operand: &Path, encoding: Encoding) -> Result<Self> {
        let text = operand.to_str().unwrap_or_default();
        // As it is copied from generated code: in quoted pieces.
        let joined = text.replace(|c: char| c.is_whitespace() || "\"'+;".contains(c), "");
        let origin = if let Some(FileReference { path, scheme }) = FileReference::parse(text) {
            return Ok(Self { origin: Origin::File(path.into()), scheme: scheme.map(String::from), encoding });
        } else if joined.starts_with("|STRING|") {
            Origin::String(joined, USUAL_NAME.into())
        } else if text.contains("://") {
            // It is not repeated, since it may hold a password.
            bail!("the source is a URL; give a router's URL with --conn");
        } else if text.starts_with('|') {
            bail!("a source is a path, `-`, `|FILE|path|name` or `|STRING|…`");
        } else if text == "-" {
            Origin::Stdin
        } else {
            Origin::File(operand.into())
        };
        Ok(Self { origin, scheme: None, encoding })
    }

    /// A scheme string has no name, so it takes the one that the user asks it for.
    pub fn asked_for(mut self, scheme: Option<&str>) -> Self {
        if let (Origin::String(_, name), Some(scheme)) = (&mut self.origin, scheme) {
            *name = scheme.into();
        }
        self
    }

    pub fn is_string(&self) -> bool {
        matches!(self.origin, Origin::String(..))
    }

    pub fn scheme(&self) -> Option<&str> {
        self.scheme.as_deref()
    }

    /// Its path, if it is a recording.
    pub fn recording(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path) if is_recording(path) => Some(path),
            _ => None,
        }
    }

    pub fn open(&self) -> Result<SchemeFile> {
        let encoding = self.encoding.name();
        Ok(match &self.origin {
            Origin::File(path) if is_recording(path) => {
                let (scheme, warning) = last_scheme(&EntryReader::open(path)?)?;
                report::diagnostics(warning.as_slice());
                as_file(&format!("<the scheme of {}>", path.display()), &[scheme])?
            }
            Origin::File(path) => SchemeFile::from_encoded(&path.display().to_string(), open_file(path)?, encoding)?,
            Origin::Stdin => SchemeFile::from_encoded("<stdin>", io::stdin().lock(), encoding)?,
            Origin::String(text, name) => as_file("<string>", &[Scheme::from_scheme_string(name, text)?])?,
        })
    }

    /// Reads the selected schemes, and prints their warnings.
    pub fn read(&self, selection: Selection) -> Result<Vec<Scheme>> {
        let selected = self.open()?.select(&self.scheme.iter().fold(selection, Selection::scheme))?;
        report::diagnostics(&selected.warnings);
        Ok(selected.schemes)
    }

    /// Whether `other` is this very file, under any name.
    pub fn is_same_file(&self, other: &Path) -> bool {
        // Opening a pipe to compare it could block, and only a regular file can be overwritten.
        let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
        let own = match &self.origin {
            Origin::File(path) => handle(path),
            Origin::Stdin => Handle::stdin().ok(),
            Origin::String(..) => None,
        };
        own.is_some() && own == handle(other)
    }
}

/// As a file, schemes can be selected from, and each warning has a line to show.
pub fn as_file(name: &str, schemes: &[Scheme]) -> Result<SchemeFile> {
    Ok(SchemeFile::from_bytes(name, write_ini(schemes).as_bytes())?)
}

#[derive(clap::Args)]
pub struct ValuesFiles {
    /// Take names for the values of integer fields from this values file; `spectra` is the built-in file (repeatable)
    #[arg(long = "values", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
}

impl ValuesFiles {
    pub fn read(&self) -> Result<Values> {
        Ok(self.paths.iter().try_fold(Values::new(), Values::file)?)
    }
}

#[derive(clap::Args)]
pub struct Subset {
    /// Use only these tables, in this order. Their indices are counted again from 0
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    pub tables: Vec<String>,

    /// Use only these fields of a table, in this order (repeatable)
    #[arg(long, value_name = "TABLE=a,b", value_parser = parse_fields)]
    pub fields: Vec<(String, Vec<String>)>,
}

impl Subset {
    pub fn selection(&self) -> Selection {
        let mut selection = Selection::new();
        if !self.tables.is_empty() {
            selection = selection.tables(names(self.tables.iter().map(String::as_str)));
        }
        self.fields.iter().fold(selection, |selection, (table, fields)| selection.fields(table, fields))
    }
}

pub fn names<'a>(list: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    list.map(str::trim).filter(|name| !name.is_empty())
}

fn parse_fields(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (table, fields) = text.split_once('=').ok_or("expected TABLE=FIELD,FIELD…")?;
    Ok((table.trim().into(), names(fields.split(',')).map(String::from).collect()))
}
