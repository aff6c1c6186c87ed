//! Where one layout has the fields that mean something here.

use schemetool_runtime::{FieldType, TableLayout};

use super::names::Name;

/// A table as the built-in schemes have it.
#[derive(Debug)]
pub struct TableSpec {
    pub name: &'static str,
    /// In groups, since tables share some. A type may be followed by the rest of a `field=` line.
    pub fields: &'static [&'static [(Name, &'static str)]],
}

impl TableSpec {
    pub fn fields(&self) -> impl Iterator<Item = (Name, &'static str)> {
        self.fields.iter().flat_map(|group| group.iter().copied())
    }

    /// Its section of a scheme file.
    pub fn section(&self, scheme: &str) -> String {
        let mut text = format!("\n[table:{scheme}:{}]\n", self.name);
        for (name, rest) in self.fields() {
            text += &format!("field={},{rest}\n", name.spellings()[0]);
        }
        text
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Column {
    pub field_type: FieldType,
    pub offset: usize,
    pub size: usize,
    /// Its place in the NULL map.
    pub index: usize,
    /// For an integer: its bits in a word that starts with it, and its sign's bit if it has one.
    mask: u64,
    sign: u64,
}

impl Column {
    fn new(field_type: FieldType, offset: usize, index: usize) -> Self {
        let size = field_type.size();
        let mask = u64::MAX >> (64 - 8 * size.clamp(1, 8));
        let sign = if matches!(field_type, FieldType::Signed(_)) { mask ^ (mask >> 1) } else { 0 };
        Self { field_type, offset, size, index, mask, sign }
    }

    /// The value of an integer field that the word starts with. It takes no branch, whatever the width.
    #[inline(always)]
    pub fn integer_in(&self, word: u64) -> i64 {
        ((word & self.mask) ^ self.sign).wrapping_sub(self.sign).cast_signed()
    }

    /// Whether an integer field can hold the value.
    #[inline(always)]
    pub fn holds(&self, value: i64) -> bool {
        self.integer_in(value.cast_unsigned()) == value && (value >= 0 || self.sign != 0)
    }
}

#[derive(Clone, PartialEq)]
pub struct Binding {
    pub(super) columns: Box<[Option<Column>; Name::COUNT]>,
    pub(super) layout: TableLayout,
    /// Where the last of the columns ends.
    pub(super) end: usize,
}

/// What a field of this type holds, as far as it is read here.
fn kind(field_type: FieldType) -> Option<&'static str> {
    match field_type {
        FieldType::Signed(_) | FieldType::Unsigned(_) => Some("an integer"),
        FieldType::Decimal(..) | FieldType::SDecimal(..) => Some("a decimal"),
        FieldType::Time => Some("a time"),
        FieldType::Text(_) => Some("text"),
        _ => None,
    }
}

impl Binding {
    /// A field that the layout lacks is an error only if it is `required`. One of another kind always is.
    pub fn new(spec: &TableSpec, layout: &TableLayout, required: &[Name]) -> Result<Self, String> {
        let mut binding = Self { columns: Box::new([None; Name::COUNT]), layout: layout.clone(), end: 0 };
        let table = &layout.name;
        for (name, usual) in spec.fields() {
            let position = |spelling: &&str| layout.fields.iter().position(|field| field.name == *spelling);
            let Some(index) = name.spellings().iter().find_map(position) else { continue };
            let field = &layout.fields[index];
            let wanted = usual.split(',').next().and_then(|usual| kind(usual.parse().ok()?));
            let found =
                field.type_name.parse().ok().filter(|&found| kind(found) == wanted && found.size() == field.size);
            let Some(field_type) = found else {
                let wanted = wanted.unwrap_or_default();
                return Err(format!("`{table}.{}` is `{}`, but must be {wanted}", field.name, field.type_name));
            };
            let end = field.offset.checked_add(field.size).filter(|&end| end <= layout.size);
            binding.end =
                binding.end.max(end.ok_or_else(|| format!("`{table}.{}` lies past the record's end", field.name))?);
            binding.columns[name as usize] = Some(Column::new(field_type, field.offset, index));
        }
        match required.iter().find(|&&name| !binding.has(name)) {
            Some(missing) => Err(format!("the table `{table}` has no field `{}`", missing.spellings()[0])),
            None => Ok(binding),
        }
    }

    #[inline]
    pub fn has(&self, name: Name) -> bool {
        self.columns[name as usize].is_some()
    }

    /// An error that names the table and the field.
    #[cold]
    pub(super) fn fault(&self, name: Name, cause: impl std::fmt::Display) -> String {
        let spelt =
            self.columns[name as usize].map_or(name.spellings()[0], |column| &self.layout.fields[column.index].name);
        format!("`{}.{spelt}`: {cause}", self.layout.name)
    }
}
