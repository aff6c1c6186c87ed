//! The names of the lists of values in a header.

use std::collections::HashSet;

use schemetool_model::internal::Quoted;

use super::names::{ORDINARY_GLOBALS, own};
use super::system;
use crate::generate::clashes::alone;
use crate::generate::lists::Lists;
use crate::generate::naming::Scope;
use crate::{Diagnostic, Error, Scheme, Table, ValueList};

pub(super) struct ListNames {
    pub tag: String,
    pub constants: Vec<String>,
    /// `X_print` for flags, and otherwise `X_name`.
    pub function: String,
}

impl ListNames {
    fn new(list: &ValueList, scope: &mut Scope) -> Self {
        let tag = scope.claim(own(list.name()));
        let mut claim = |suffix: &str| scope.claim(compose(&tag, suffix));
        let constants = list.values().iter().map(|value| claim(value.name())).collect();
        let (name, print) = (claim("name"), claim("print"));
        Self { constants, function: if list.is_flags() { print } else { name }, tag }
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.constants.iter().chain([&self.tag, &self.function])
    }

    /// What stands for the names of a namespace in C.
    pub fn prefixed(&self, namespace: &str) -> Self {
        let prefixed = |name: &String| format!("{namespace}_{name}");
        Self {
            tag: prefixed(&self.tag),
            constants: self.constants.iter().map(prefixed).collect(),
            function: prefixed(&self.function),
        }
    }

    /// What a member's comment calls its values.
    pub fn family(&self) -> String {
        format!("{}_*", self.tag.trim_end_matches('_'))
    }
}

fn compose(tag: &str, suffix: &str) -> String {
    own(&format!("{}_{suffix}", tag.trim_end_matches('_')))
}

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    alone(ORDINARY_GLOBALS, compose(&own(list), value))
}

pub(super) struct HeaderLists<'a> {
    pub own: Lists<'a, ListNames>,
    pub place: Place<'a>,
}

pub(super) enum Place<'a> {
    /// Where a field has changed a name, `common` has the names that a header without that field gives.
    Global { common: Option<Lists<'a, ListNames>> },
    /// A namespace in C++, and a prefix in C.
    Namespace(&'a str),
}

impl<'a> HeaderLists<'a> {
    /// `globals` are the header's other names. A constant may be a macro, so it keeps clear of the members too.
    pub fn global(schemes: &'a [Scheme], globals: &[&str]) -> Self {
        let own = beside(schemes, globals.iter().copied().chain(constant_like_fields(schemes)));
        let is_any_changed = all_names(&own).any(|name| name.ends_with('_'));
        let common = is_any_changed.then(|| beside(schemes, globals.iter().copied()));
        Self { place: Place::Global { common: common.filter(|common| can_have_both(&own, common)) }, own }
    }

    /// Each list is named as if it were alone, so that it has the same names in every header, and a clash is an error.
    /// With `is_reopened`, the namespace is also that of a scheme.
    pub fn in_namespace(
        schemes: &'a [Scheme],
        globals: &[&str],
        namespace: &'a str,
        is_reopened: bool,
    ) -> Result<Self, Error> {
        let lists = each_alone(schemes);
        let refuse = |name: &str, help: &str| {
            let message = format!("with `-Dc-values-namespace={namespace}`, the name {} is taken", Quoted(name));
            Err(Diagnostic::error(message).with_help(help.to_owned()).into())
        };
        let mut seen = HashSet::new();
        if let Some(name) = all_names(&lists).find(|name| !seen.insert(*name)) {
            return refuse(name, "two lists have this name: rename one of the lists, or its value");
        }

        let mut wanted = Vec::from_iter(all_names(&lists).map(|name| format!("{namespace}_{name}")));
        match is_reopened {
            true => wanted.extend(all_names(&lists).cloned()),
            false => wanted.push(namespace.to_owned()),
        }
        let mut taken = scope_with(globals.iter().copied().chain(constant_like_fields(schemes)));
        match wanted.iter().find(|name| taken.claim(own(name)) != **name) {
            Some(name) => refuse(name, "choose another namespace"),
            None => Ok(Self { own: lists, place: Place::Namespace(namespace) }),
        }
    }
}

/// The tags and constants, as C has them, that `windows.h` may have too.
pub(super) fn like_windows_names(schemes: &[Scheme], namespace: Option<&str>) -> Vec<String> {
    let prefix = namespace.map(|namespace| format!("{namespace}_")).unwrap_or_default();
    let mut clashing = Vec::new();
    for (list, names) in each_alone(schemes).iter() {
        let declared = is_enum(list).then_some(&names.tag).into_iter().chain(&names.constants);
        let in_c = declared.map(|name| format!("{prefix}{name}"));
        clashing.extend(in_c.filter(|name| system::is_windows_name(name) || system::is_like_windows_macro(name)));
    }
    clashing
}

/// An enumerator is an `int`. A flag has 64 bits even where it is small, or `~flag` would clear the upper ones.
pub(super) fn is_enum(list: &ValueList) -> bool {
    !list.is_flags() && list.values().iter().all(|value| i32::try_from(value.number()).is_ok())
}

fn each_alone(schemes: &[Scheme]) -> Lists<'_, ListNames> {
    Lists::new(schemes, |uses| ListNames::new(uses.list, &mut Scope::new(ORDINARY_GLOBALS)))
}

fn constant_like_fields(schemes: &[Scheme]) -> impl Iterator<Item = &str> {
    let fields = schemes.iter().flat_map(Scheme::tables).flat_map(Table::fields);
    fields.map(|field| field.name()).filter(|name| name.contains('_'))
}

fn scope_with<'n>(taken: impl Iterator<Item = &'n str>) -> Scope {
    let mut scope = Scope::new(ORDINARY_GLOBALS);
    for name in taken {
        scope.reserve(name);
    }
    scope
}

fn beside<'a, 'n>(schemes: &'a [Scheme], mut taken: impl Iterator<Item = &'n str>) -> Lists<'a, ListNames> {
    // Most headers have no list, and need no scope.
    let mut scope = None;
    Lists::new(schemes, |uses| ListNames::new(uses.list, scope.get_or_insert_with(|| scope_with(&mut taken))))
}

fn all_names<'n>(lists: &'n Lists<'_, ListNames>) -> impl Iterator<Item = &'n String> {
    lists.iter().flat_map(|(_, names)| names.all())
}

/// Not if one name means one thing here, and another thing in other headers.
fn can_have_both(own: &Lists<'_, ListNames>, common: &Lists<'_, ListNames>) -> bool {
    let in_common: HashSet<_> = all_names(common).collect();
    all_names(own).zip(all_names(common)).all(|(own, common)| own == common || !in_common.contains(own))
}
