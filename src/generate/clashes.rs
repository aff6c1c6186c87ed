//! Named values that want one constant. The rule for clashes settles them, but not always in favour of the older one.

use std::collections::HashMap;

use schemetool_model::internal::{Quoted, list_uses};

use super::naming::{Rules, Scope};
use crate::{Diagnostic, Scheme};

const MOST_WARNINGS: usize = 20;

/// Gives the constant that a value of a list has when no other name is near.
pub(super) type Constant = fn(list: &str, value: &str) -> String;

/// What `wanted` becomes in an empty scope. It is in lower case where case is ignored.
pub(super) fn alone(rules: Rules, wanted: impl Into<String>) -> String {
    let mut scope = Scope::new(rules);
    let name = scope.claim(wanted);
    scope.key(&name)
}

pub(super) fn warnings(schemes: &[Scheme], constant: Constant) -> Vec<Diagnostic> {
    let mut owners = HashMap::new();
    let mut warnings = Vec::new();
    for list in list_uses(schemes).iter().map(|uses| uses.list) {
        for value in list.values() {
            let wanted = constant(list.name(), value.name());
            let (first_list, first) = *owners.entry(wanted.clone()).or_insert((list, value));
            // Where the numbers are equal, a constant means the same whichever value gets it.
            if first.number() != value.number() && warnings.len() < MOST_WARNINGS {
                let message = format!(
                    "value {} of {} and value {} of {} both want the constant {}",
                    Quoted(first.name()),
                    Quoted(first_list.name()),
                    Quoted(value.name()),
                    Quoted(list.name()),
                    Quoted(&wanted)
                );
                let help = "only one value gets the name, so old code may now mean the other: rename the newer value";
                warnings.push(Diagnostic::warning(message).with_help(help.to_owned()));
            }
        }
    }
    warnings
}
