//! What C# reserves, and the names in a class.

use std::collections::HashSet;

use crate::generate::naming::{Rules, Scope, Words};
use crate::{Field, Table};

/// These are escaped with `@`. Some are keywords only where a class is named.
static KEYWORDS: Words = Words::new(
    "__arglist __makeref __reftype __refvalue abstract as async await base bool break byte case catch char checked class
    const continue decimal default delegate do double dynamic else enum event explicit extension extern false file
    finally fixed float for foreach goto if implicit in int interface internal is lock long namespace new null object
    operator out override params partial private protected public readonly record ref required return sbyte scoped
    sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe
    ushort using var virtual void volatile while",
);

/// What the file refers to, and the members that every class has.
static TAKEN: Words = Words::new(
    "BinaryReader BinaryWriter Codec Data DateTime Equals Finalize GetHashCode GetType MemberwiseClone Offset
    P2TypeComposer P2TypeParser ReaderAt ReferenceEquals Schemetool_Generated System ToString UnmanagedMemoryStream WriterAt _offset _reader
    _stream _writer get_Data get_Offset set_Data set_Offset table_index",
);

const MEMBERS: Rules = Rules::reserving(|name| TAKEN.contains(name));
pub(super) const CLASSES: Rules = Rules::reserving(|name| TAKEN.contains(name) || name == "ru");

pub(super) fn escaped(name: &str) -> String {
    if KEYWORDS.contains(name) { format!("@{name}") } else { name.into() }
}

/// A property `x` also takes the names `get_x` and `set_x`. This gives the `x`.
fn accessed(name: &str) -> Option<&str> {
    name.strip_prefix("get_").or(name.strip_prefix("set_"))
}

pub(super) struct Members {
    pub properties: Vec<String>,
    /// For each field that is a decimal.
    pub scales: Vec<Option<String>>,
    /// For what else the class has.
    pub scope: Scope,
}

pub(super) fn members(table: &Table, class: &str) -> Members {
    let mut scope = Scope::new(MEMBERS);
    scope.reserve(class);
    let is_property = |name: &str| {
        let bare = name.trim_end_matches('_');
        [name, bare, bare.trim_end_matches("_scale")].iter().any(|name| table.field(name).is_some())
    };
    let own = |name: &str| if accessed(name).is_some_and(is_property) { format!("_{name}") } else { name.into() };
    accessed(class).into_iter().for_each(|name| scope.reserve(name));

    let properties = scope.claim_all(table.fields().map(Field::name), own);
    let scale = |field: &Field| field.field_type().decimal().map(|_| scope.claim(format!("{}_scale", field.name())));
    let mut scales: Vec<_> = table.fields().map(scale).collect();
    let all: HashSet<_> = properties.iter().chain(scales.iter().flatten()).cloned().collect();
    for scale in scales.iter_mut().flatten().filter(|scale| accessed(scale).is_some_and(|name| all.contains(name))) {
        *scale = scope.claim(format!("_{scale}"));
    }
    Members { properties: properties.iter().map(|name| escaped(name)).collect(), scales, scope }
}
