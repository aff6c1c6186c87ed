//! What C and C++ reserve, and the file-level names of a header.

use crate::Scheme;
use crate::generate::naming::{Rules, Scope, Words};

static KEYWORDS: Words = Words::new(
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t char8_t class
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    contract_assert decltype default delete do double dynamic_cast else enum explicit export extern false float for
    friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast requires restrict return short signed sizeof static static_assert
    static_cast struct switch template this thread_local throw true try typedef typeid typename typeof
    typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq
    _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Countof _Decimal128 _Decimal32 _Decimal64 _ExtInt _Float128
    _Float16 _Float32 _Float32x _Float64 _Float64x _Generic _Imaginary _Noreturn _Nonnull _Nullable _Pragma
    _Static_assert _Thread_local _Float128x _Null_unspecified _Accum _Fract _Sat",
);

/// Object-like macros of the compilers and of the headers that nearly every program includes.
static MACROS: Words = Words::new(
    "BUFSIZ CGATE_HEADER EOF FILENAME_MAX FOPEN_MAX L_ctermid L_cuserid L_tmpnam NDEBUG NULL P_tmpdir SEEK_CUR SEEK_DATA
    SEEK_END SEEK_HOLE SEEK_SET SIZE_MAX TMP_MAX WIN32 _IOFBF _IOLBF _IONBF _LP64
    _WIN32 _WIN64 errno i386 linux stderr stdin stdout unix",
);

/// Types of the standard headers and of `cgate.h`, which a struct must not be named after.
static TYPES: Words = Words::new(
    "FILE fpos_t int16_t int32_t int64_t int8_t intptr_t max_align_t nullptr_t off_t ptrdiff_t size_t ssize_t std time_t
    timespec tm uint16_t uint32_t uint64_t uint8_t uintptr_t va_list",
);

/// Functions of the common headers. A struct may share a name with one; a typedef or namespace may not.
static FUNCTIONS: Words = Words::new(
    "abort abs access alarm bcopy calloc ceil clock close cos div dup exit exp fclose ffs floor fopen fork fprintf fputc
    fputs free gamma getc getchar getline gets index link log main malloc memcpy memset nan open pause perror pipe pow
    printf putc putchar puts raise rand random read realloc remainder remove rename rewind rindex round scanf select
    signal sin sleep snprintf sprintf sqrt stat strcmp strcpy strlen sync system tan time times tmpfile trunc truncate
    unlink wait write y0 y1 yn j0 j1 jn",
);

fn is_reserved(name: &str) -> bool {
    KEYWORDS.contains(name) || MACROS.contains(name)
}

pub(in crate::generate) const MEMBERS: Rules = Rules::reserving(is_reserved);

pub(super) const GLOBALS: Rules = Rules::reserving(|name| {
    is_reserved(name) || TYPES.contains(name) || (name.starts_with("cg_") && name.ends_with("_t"))
});

pub(in crate::generate) const ORDINARY_GLOBALS: Rules = Rules::reserving(|name| {
    (GLOBALS.is_reserved)(name) || FUNCTIONS.contains(name) || (name.starts_with("cg_") && !name.ends_with('_'))
});

/// Moves a name out of the families that belong to the compiler, to `cgate.h` and to this header.
pub(in crate::generate) fn own(name: &str) -> String {
    // The system's headers define hundreds of macros such as `_SIZE_T_`; real tables start `_TSReply`.
    let is_like_system_macro =
        name.starts_with('_') && name[1..].contains('_') && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_foreign = is_like_system_macro
        || ["__", "CG_", "SCHEMETOOL_", "schemetool_"].iter().any(|prefix| name.starts_with(prefix));
    if is_foreign { format!("x{name}") } else { name.into() }
}

/// Whether a member can have this very name.
pub(in crate::generate) fn stays(name: &str) -> bool {
    !is_reserved(name) && own(name) == name
}

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub namespaces: bool,
    pub prefix: bool,
    pub typedefs: bool,
    pub helpers: bool,
}

pub(super) struct SchemeNames<'a> {
    pub scheme: &'a Scheme,
    pub namespace: Option<String>,
    pub scheme_string: String,
    pub verify: Option<String>,
    pub tables: Vec<TableNames>,
}

pub(super) struct TableNames {
    pub tag: String,
    pub size: String,
    pub index: String,
    pub msg_id: Option<String>,
    pub helpers: Option<HelperNames>,
}

pub(super) struct HelperNames {
    pub layout: String,
    pub init: String,
    pub print: String,
    /// The getter and setter of each decimal field.
    pub decimals: Vec<[String; 2]>,
}

impl SchemeNames<'_> {
    pub fn all(&self) -> impl Iterator<Item = &String> {
        let helpers = self.tables.iter().flat_map(|table| &table.helpers);
        let functions = helpers.flat_map(|names| {
            [&names.layout, &names.init, &names.print].into_iter().chain(names.decimals.as_flattened())
        });
        let tables = self
            .tables
            .iter()
            .flat_map(|table| [&table.tag, &table.size, &table.index].into_iter().chain(&table.msg_id));
        tables.chain(functions).chain(&self.namespace).chain(&self.verify).chain([&self.scheme_string])
    }
}

/// With `each_apart`, every scheme has a scope of its own, as in C++ with namespaces.
pub(super) fn name_all(schemes: &[Scheme], style: Style, each_apart: bool) -> Vec<SchemeNames<'_>> {
    let namespaces = Scope::new(ORDINARY_GLOBALS).claim_all(schemes.iter().map(Scheme::name), own);
    let groups = schemes.chunks(if each_apart { 1 } else { schemes.len() });
    let named = groups.flat_map(|group| name_together(group, style)).zip(namespaces);
    named.map(|(names, namespace)| SchemeNames { namespace: style.namespaces.then_some(namespace), ..names }).collect()
}

fn name_together(schemes: &[Scheme], style: Style) -> Vec<SchemeNames<'_>> {
    let tables = schemes.iter().flat_map(|scheme| scheme.tables().map(move |table| (scheme.name(), table.name())));
    let stems: Vec<_> =
        tables.map(|(scheme, table)| if style.prefix { format!("{scheme}_{table}") } else { table.into() }).collect();
    let mut scope = Scope::new(if style.typedefs { ORDINARY_GLOBALS } else { GLOBALS });
    let tags = scope.claim_all(stems.iter().map(String::as_str), own);
    let mut named = stems.iter().zip(tags);
    let mut claim = |name: String| scope.claim(own(&name));
    let name_scheme = |scheme| SchemeNames {
        scheme,
        namespace: None,
        scheme_string: claim(format!("{}_scheme_string", scheme.name())),
        verify: style.helpers.then(|| claim(format!("{}_verify", scheme.name()))),
        tables: Vec::from_iter(scheme.tables().zip(&mut named).map(|(table, (stem, tag))| TableNames {
            tag,
            size: claim(format!("sizeof_{stem}")),
            index: claim(format!("{stem}_index")),
            msg_id: table.msg_id().map(|_| claim(format!("{stem}_msgid"))),
            helpers: style.helpers.then(|| {
                let decimals = table.fields().filter(|field| field.field_type().decimal().is_some());
                HelperNames {
                    layout: claim(format!("{stem}_layout")),
                    init: claim(format!("{stem}_init")),
                    print: claim(format!("{stem}_print")),
                    decimals: decimals
                        .map(|field| ["get", "set"].map(|verb| claim(format!("{stem}_{verb}_{}", field.name()))))
                        .collect(),
                }
            }),
        })),
    };
    schemes.iter().map(name_scheme).collect()
}
