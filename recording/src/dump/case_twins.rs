//! Columns whose names differ only in case.

use indexmap::IndexMap;
use schemetool_model::Diagnostic;
use schemetool_model::internal::list_names;

/// A warning for each group of such names among `columns`, which are all different. `place` says whose they are.
pub(super) fn warnings<'a>(place: &str, columns: impl Iterator<Item = &'a str>) -> Vec<Diagnostic> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for name in columns {
        groups.entry(name.to_ascii_lowercase()).or_default().push(name);
    }
    let mut warnings = Vec::new();
    for twins in groups.into_values().filter(|names| names.len() > 1) {
        let message = format!("{place} has columns that differ only in case: {}", list_names(twins.into_iter()));
        let help = "DuckDB gives the first for each of these names, and renames the later ones with `_1` and so on; \
                    Spark needs `spark.sql.caseSensitive=true`";
        warnings.push(Diagnostic::warning(message).with_help(help.to_owned()));
    }
    warnings
}
