use indexmap::IndexMap;

use super::{Field, Scheme, Table, ValueList};

/// A list, and the fields that have it.
pub struct ListUses<'a> {
    /// The list.
    pub list: &'a ValueList,
    /// At least one.
    pub fields: Vec<(&'a Table, &'a Field)>,
}

/// The lists that these schemes use, in the order of first use. Those of different streams may share a name.
pub fn list_uses(schemes: &[Scheme]) -> Vec<ListUses<'_>> {
    let mut by_name = IndexMap::<&str, Vec<ListUses<'_>>>::new();
    for table in schemes.iter().flat_map(Scheme::tables) {
        for (field, list) in table.fields().filter_map(|field| Some((field, field.values()?))) {
            let namesakes = by_name.entry(list.name()).or_default();
            match namesakes.iter_mut().find(|known| known.is_of(list)) {
                Some(known) => known.fields.push((table, field)),
                None => namesakes.push(ListUses { list, fields: vec![(table, field)] }),
            }
        }
    }
    by_name.into_values().flatten().collect()
}

impl ListUses<'_> {
    /// Whether `list` is this one, or its equal.
    fn is_of(&self, list: &ValueList) -> bool {
        std::ptr::eq(self.list, list) || self.list == list
    }
}
