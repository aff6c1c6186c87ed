//! Named values. Each list has its own guard, so that headers can share it.

use minijinja::{Value, context};

use super::comment::comment;
use super::lists::{HeaderLists, ListNames, Place, is_enum};
use super::system;
use crate::generate::documentation;
use crate::generate::templated::scopes::fingerprint;
use crate::generate::templated::template::Template;
use crate::{Error, ValueList};

pub(super) fn text(lists: &HeaderLists<'_>, helpers: bool) -> Result<String, Error> {
    if lists.own.iter().next().is_none() {
        return Ok(String::new());
    }
    let template = Template::new(include_str!("../../../../templates/c_values.j2"))?;
    let render = |views: Vec<Value>, macros: bool| template.render(context! { lists => views, helpers, macros });
    let own = || lists.own.iter();
    let text = match &lists.place {
        Place::Global { common } => {
            let pairs = own().zip(common.as_ref().unwrap_or(&lists.own).iter());
            render(pairs.map(|((list, own), (_, common))| view(list, own, common, "")).collect(), true)?
        }
        Place::Namespace(namespace) => {
            let in_c = own().map(|(list, names)| (list, names.prefixed(namespace)));
            let names = own().flat_map(|(_, names)| names.all());
            let shielded = names.filter(|name| system::may_be_macro(name) || system::is_like_windows_macro(name));
            Template::new(include_str!("../../../../templates/c_values_namespace.j2"))?.render(context! {
                namespace => *namespace,
                shielded => Value::from_iter(shielded),
                in_cpp => render(own().map(|(list, names)| view(list, names, names, namespace)).collect(), false)?,
                in_c => render(in_c.map(|(list, names)| view(list, &names, &names, namespace)).collect(), true)?,
            })?
        }
    };
    Ok(if helpers { include_str!("../../../../templates/c_names.h") } else { "" }.to_owned() + &text)
}

/// The macros that another header with the same lists defines, and that would replace members of this one.
pub(super) fn foreign_macros<'a>(lists: &'a HeaderLists<'_>) -> Vec<&'a str> {
    let Place::Global { common: Some(common) } = &lists.place else { return Vec::new() };
    let of_macros = lists.own.iter().zip(common.iter()).filter(|((list, _), _)| !is_enum(list));
    let pairs = of_macros.flat_map(|((_, own), (_, common))| own.constants.iter().zip(&common.constants));
    pairs.filter(|(own, common)| own != common).map(|(_, common)| common.as_str()).collect()
}

/// `common` are the names that other headers have for this list. Its guards without a namespace are released.
fn view(list: &ValueList, own: &ListNames, common: &ListNames, namespace: &str) -> Value {
    let is_enum = is_enum(list);
    let literal = |number: i128| match (list.is_flags(), i64::try_from(number)) {
        _ if is_enum => number.to_string(),
        (true, Ok(_)) => format!("{number:#x}LL"),
        (true, Err(_)) => format!("{number:#x}ULL"),
        (false, Ok(i64::MIN)) => format!("({}LL - 1)", number + 1),
        (false, Ok(..0)) => format!("({number}LL)"),
        (false, Ok(_)) => format!("{number}LL"),
        (false, Err(_)) => format!("{number}ULL"),
    };
    let guard_of = |names: &ListNames| {
        let named = list.values().iter().zip(&names.constants);
        let identity: String = named.map(|(value, name)| format!("{name}={},", literal(value.number()))).collect();
        let place = if namespace.is_empty() { String::new() } else { format!("{namespace}_") };
        format!("SCHEMETOOL_VALUES_{place}{:016X}", fingerprint(&identity))
    };
    let guard = guard_of(own);
    let common_guard = (own.constants != common.constants).then(|| guard_of(common));

    let function_guards = [&guard].into_iter().chain(&common_guard).map(|guard| format!("{guard}_HELPERS"));
    let mut functions =
        vec![context! { name => &common.function, guards => Value::from_iter(function_guards), alias => () }];
    if own.function != common.function {
        // The guards above do not tell which name an earlier header has defined, so this one is a macro.
        let name = format!("schemetool_{}", own.function);
        functions.push(context! { name, guards => vec![format!("{guard}_{}", own.function)], alias => &own.function });
    }

    let values = list.values().iter().zip(&own.constants).zip(&common.constants).map(|((value, constant), common)| {
        context! {
            constant,
            common => (common != constant).then_some(common),
            name => value.name(),
            literal => literal(value.number()),
            mask => format!("{:#x}", value.mask().unwrap_or(value.number() as u64)),
            doc => comment(documentation::value(value)),
        }
    });
    context! {
        tag => &own.tag,
        functions,
        guard,
        common_guard,
        doc => comment(documentation::lines(list.doc())),
        is_enum,
        is_flags => list.is_flags(),
        values => Value::from_iter(values),
    }
}
