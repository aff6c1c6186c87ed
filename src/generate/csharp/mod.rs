//! A C# class for each table.

mod access;

use minijinja::{Value, context};

use self::access::access;
use super::Generator;
use super::defines::Accessors;
use super::naming::{Rules, Scope, Words, fingerprint, tables_clash};
use super::template::{Template, origin, scheme_string_lines};
use crate::{Error, Field, FieldType, Scheme, Table};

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
const CLASSES: Rules = Rules::reserving(|name| TAKEN.contains(name) || name == "ru");

fn escaped(name: &str) -> String {
    if KEYWORDS.contains(name) { format!("@{name}") } else { name.into() }
}

pub(super) fn generate(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let defines = &generator.defines;
    let style = defines.accessors("net");
    let own_namespaces = defines.flag("gen-namespaces") || tables_clash(schemes, CLASSES);
    let user_namespace =
        defines.get("net-user-namespace").map(|path| path.split('.').map(escaped).collect::<Vec<_>>().join("."));
    let mut shared = Scope::new(CLASSES);
    let mut identity = Vec::new();
    let views = schemes.iter().map(|scheme| {
        let own_namespace = own_namespaces.then(|| escaped(&shared.claim(scheme.name())));
        let namespace = user_namespace.iter().cloned().chain(own_namespace).collect::<Vec<_>>().join(".");
        let mut own = own_namespaces.then(|| Scope::new(CLASSES));
        let classes = own.as_mut().unwrap_or(&mut shared).claim_all(scheme.tables().map(Table::name), str::to_owned);
        identity.push(format!("{namespace} {}", classes.join(" ")));
        context! {
            name => scheme.name(),
            pad => if namespace.is_empty() { "" } else { "    " },
            namespace,
            string_lines => defines.wants_scheme_string().then(|| scheme_string_lines(scheme)),
            tables => Value::from_iter(scheme.tables().zip(classes).map(|(table, class)| table_view(table, &class, style))),
        }
    });
    let views = Value::from_iter(views);
    let mut types = schemes.iter().flat_map(Scheme::tables).flat_map(Table::fields).map(Field::field_type);
    Template::new(include_str!("../../../templates/csharp.j2"))?.render(context! {
        origin => origin(schemes),
        standalone => style.standalone,
        calls_sdk => !style.standalone && types.any(|kind| matches!(kind, FieldType::Text(_) | FieldType::Time) || kind.decimal().is_some()),
        // Two files in one program cannot have the same classes, so this tells their helpers apart.
        codec => format!("Codec{:016X}", fingerprint(&identity.join("\n"))),
        schemes => views,
    })
}

/// A property `x` also takes the names `get_x` and `set_x`. This gives the `x`.
fn accessed(name: &str) -> Option<&str> {
    name.strip_prefix("get_").or(name.strip_prefix("set_"))
}

fn table_view(table: &Table, class: &str, style: Accessors) -> Value {
    let mut scope = Scope::new(MEMBERS);
    scope.reserve(class);
    let is_property = |name: &str| {
        let bare = name.trim_end_matches('_');
        [name, bare, bare.trim_end_matches("_scale")].iter().any(|name| table.field(name).is_some())
    };
    let own = |name: &str| if accessed(name).is_some_and(is_property) { format!("_{name}") } else { name.into() };
    accessed(class).into_iter().for_each(|name| scope.reserve(name));

    let names = scope.claim_all(table.fields().map(Field::name), own);
    let fields = table.fields().zip(names).map(|(field, name)| {
        let (net_type, read, write) = access(field, style);
        let scale = field.field_type().decimal().map(|(_, scale)| {
            let read = format!("P2TypeParser.ParseBCDAsScale(ReaderAt({}), _stream)", field.offset());
            (scope.claim(format!("{}_scale", field.name())), if style.standalone { scale.to_string() } else { read })
        });
        context! { name => escaped(&name), net_type, read, write, scale, kind => field.field_type().to_string() }
    });
    let fields = Value::from_iter(fields);
    let msg_id = table.msg_id().unwrap_or(0);
    context! {
        class => escaped(class),
        index => table.index(),
        size => (scope.claim("MSG_SIZE"), table.size()),
        msg_id => (scope.claim("MSG_ID"), msg_id, if i32::try_from(msg_id).is_ok() { "int" } else { "uint" }),
        string_name => scope.claim("SCHEME_STRING"),
        fields,
    }
}
