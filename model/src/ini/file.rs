use std::io::Read;
use std::path::Path;

use indexmap::IndexMap;

use super::faults::Faults;
use super::limits;
use super::read_scheme::Listing;
use super::sections::{Section, Sections};
use crate::diagnostic::Quoted;
use crate::input::Encoding;
use crate::{Diagnostic, Error, Scheme, Selected, Selection, input, suggest};

/// An ini file of one or more schemes.
///
/// Opening it only finds its sections. Faults come from [`select`](Self::select), and only those
/// in what was selected.
#[derive(Debug)]
pub struct SchemeFile {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) sections: Sections,
}

impl SchemeFile {
    /// Reads the file at `path`.
    ///
    /// # Errors
    /// If it cannot be read, or is [too large](Self::from_bytes).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_reader(&path.as_ref().display().to_string(), input::open_file(path.as_ref())?)
    }

    /// Reads to the end of `reader`. Diagnostics call the file `name`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self, Error> {
        Self::from_bytes(name, &input::read_bounded(name, reader)?)
    }

    /// Takes UTF-8, or UTF-16 with a byte order mark. A comment in any other encoding is left out.
    ///
    /// # Errors
    /// If there are more than [`MAX_FILE_SIZE`](crate::MAX_FILE_SIZE) bytes, 100,000 sections, or
    /// 1,000,000 lines and commas.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        Self::decode(name, bytes, Encoding::default())
    }

    /// Like [`from_reader`](Self::from_reader), for a file in another encoding, such as `windows-1251`.
    ///
    /// # Errors
    /// Also if there is no such encoding.
    pub fn from_encoded(name: &str, reader: impl Read, encoding: &str) -> Result<Self, Error> {
        Self::decode(name, &input::read_bounded(name, reader)?, encoding.parse().map_err(Error::new)?)
    }

    fn decode(name: &str, bytes: &[u8], encoding: Encoding) -> Result<Self, Error> {
        let text = encoding.decode(name, bytes)?;
        limits::check(name, &text)?;
        Ok(Self { name: name.into(), sections: Sections::find(&text), text })
    }

    /// The names of its schemes, in file order.
    pub fn scheme_names(&self) -> Vec<&str> {
        self.schemes_by_name().into_keys().collect()
    }

    /// The whole scheme of this name. [`select`](Self::select) also gives the warnings.
    ///
    /// # Errors
    /// If there is no such scheme, or it has faults.
    pub fn scheme(&self, name: &str) -> Result<Scheme, Error> {
        Ok(self.select(&Selection::new().scheme(name))?.schemes.swap_remove(0))
    }

    /// The selected schemes, with their selected tables and fields.
    ///
    /// # Errors
    /// Every fault in what was selected, and every name in the selection that the file lacks.
    pub fn select(&self, selection: &Selection) -> Result<Selected, Error> {
        let mut faults = Faults::new(&self.text);
        let chosen = self.choose_schemes(selection, &mut faults);
        let listings: Vec<_> =
            chosen.iter().map(|same_name| Listing::read(same_name, selection, &mut faults)).collect();
        let available = listings.iter().flat_map(|listing| listing.tables.iter().copied());
        if let (0, Err(error)) = (faults.errors(), selection.check_tables(available)) {
            error.diagnostics().iter().for_each(|fault| faults.add_unplaced(fault.clone()));
        }
        let resolved = listings.iter().map(|listing| listing.resolve(&self.sections, selection, &mut faults));
        let schemes = resolved.filter(|scheme| scheme.tables().len() > 0).collect();
        if faults.errors() > 0 || selection.all_schemes {
            self.warn_of_misspelt_sections(&mut faults);
        }
        Ok(Selected { schemes, warnings: Error::unless_warnings(faults.into_diagnostics(&self.name))? })
    }

    pub(super) fn schemes_by_name(&self) -> IndexMap<&str, Vec<&Section>> {
        let mut by_name = IndexMap::<_, Vec<_>>::new();
        for section in &self.sections.schemes {
            by_name.entry(&self.text[section.scheme.clone()]).or_default().push(section);
        }
        by_name
    }

    pub(super) fn choose_schemes(&self, selection: &Selection, faults: &mut Faults<'_>) -> Vec<Vec<&Section>> {
        let by_name = self.schemes_by_name();
        let names = by_name.keys().copied();
        if by_name.is_empty() {
            let help = match self.text.contains('\0') {
                true => "it is binary, or UTF-16 without a byte order mark; save it as UTF-8",
                false => "a scheme starts with a `[dbscheme:NAME]` line",
            };
            faults.add_unplaced(Diagnostic::error(format!("{} has no scheme", self.name)).with_help(help.to_owned()));
            return Vec::new();
        } else if selection.all_schemes || (selection.schemes.is_empty() && by_name.len() == 1) {
            return by_name.into_values().collect();
        } else if selection.schemes.is_empty() {
            let fault = Diagnostic::error(format!("{} has {} schemes; name one", self.name, by_name.len()));
            faults.add_unplaced(fault.with_help(format!("choose from: {}", suggest::list_names(names.clone()))));
        }
        let mut chosen = IndexMap::new();
        for name in &selection.schemes {
            match by_name.get(name.as_str()) {
                Some(same_name) => _ = chosen.insert(name, same_name.clone()),
                None => {
                    let fault = Diagnostic::error(format!("{} has no scheme {}", self.name, Quoted(name)));
                    faults.add_unplaced(fault.with_help(suggest::nearest_or_all(name, names.clone())));
                }
            }
        }
        chosen.into_values().collect()
    }

    pub(super) fn warn_of_misspelt_sections(&self, faults: &mut Faults<'_>) {
        for (kind, meant) in &self.sections.misspelt {
            let kind = &self.text[kind.clone()];
            let warning = Diagnostic::warning(format!("a section of kind {} is skipped", Quoted(kind)));
            faults.add(kind, warning.with_help(format!("did you mean `{meant}`?")));
        }
    }
}
