//! A header for C and C++.

mod helpers;
mod names;
mod view;

use minijinja::context;

use self::names::Style;
use self::view::Viewer;
use super::template::{Template, origin};
use super::{Generator, naming};
use crate::{Error, FieldType, Scheme, parallel};

pub(super) fn generate(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let defines = &generator.defines;
    let style = Style {
        namespaces: defines.flag("gen-namespaces"),
        prefix: defines.flag("gen-table-prefix"),
        helpers: defines.flag("gen-helpers"),
        typedefs: defines.flag("gen-typedef"),
    };
    let viewer = Viewer::new(schemes, defines);
    let template = Template::new(include_str!("../../../templates/c_scheme.j2"))?;
    let mut text = String::new();
    let render = |text: &mut String, style, each_apart| {
        parallel::append(text, &names::name_all(schemes, style, each_apart), |names| {
            template.render(viewer.scheme(names, style))
        })
    };
    let prefixed = Style { prefix: true, ..style };
    if style.prefix || !naming::tables_clash(schemes, names::GLOBALS) {
        render(&mut text, style, false)?;
    } else if style.namespaces {
        // C has no namespaces, so it gets the prefix.
        text += "\n#ifdef __cplusplus\n";
        render(&mut text, style, true)?;
        text += "\n#else /* C */\n";
        render(&mut text, Style { namespaces: false, ..prefixed }, false)?;
        text += "\n#endif\n";
    } else {
        render(&mut text, prefixed, false)?;
    }

    let mut fields = schemes.iter().flat_map(Scheme::tables).flat_map(|table| table.fields());
    let frame = Template::new(include_str!("../../../templates/c_header.j2"))?.render(context! {
        origin => origin(schemes),
        guard => format!("SCHEMETOOL_{}_{:016X}_H", schemes[0].name().to_ascii_uppercase(), naming::fingerprint(&text)),
        wide_header => fields.any(|field| matches!(field.field_type(), FieldType::WideText(_))).then(|| viewer.wide_header()).flatten(),
        helpers => if style.helpers { include_str!("../../../templates/c_helpers.h") } else { "" },
        body => BODY_MARK,
    })?;
    // The body can be large, so it is spliced in rather than copied through the template.
    let (head, tail) = frame.split_once(BODY_MARK).unwrap_or((&frame, ""));
    text.insert_str(0, head);
    Ok(text + tail)
}

const BODY_MARK: &str = "\0";
