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
    let (viewer, template) =
        (Viewer::new(schemes, defines), Template::new(include_str!("../../../templates/c_scheme.j2"))?);
    let render = |style, each_apart| -> Result<Vec<String>, Error> {
        let names = names::name_all(schemes, style, each_apart);
        parallel::map(&names, |names| template.render(viewer.scheme(names, style))).into_iter().collect()
    };
    let prefixed = Style { prefix: true, ..style };
    let body = if style.prefix || !naming::tables_clash(schemes, names::GLOBALS) {
        render(style, false)?
    } else if style.namespaces {
        // C has no namespaces, so it gets the prefix.
        let directive = |text: &str| vec![format!("\n{text}\n")];
        let (cpp, c) = (render(style, true)?, render(Style { namespaces: false, ..prefixed }, false)?);
        [directive("#ifdef __cplusplus"), cpp, directive("#else /* C */"), c, directive("#endif")]
            .into_iter()
            .flatten()
            .collect()
    } else {
        render(prefixed, false)?
    };

    let mut fields = schemes.iter().flat_map(Scheme::tables).flat_map(|table| table.fields());
    let frame = Template::new(include_str!("../../../templates/c_header.j2"))?.render(context! {
        origin => origin(schemes),
        guard => format!("SCHEMETOOL_{}_{:016X}_H", schemes[0].name().to_ascii_uppercase(), naming::fingerprint(&body)),
        wide_header => fields.any(|field| matches!(field.field_type(), FieldType::WideText(_))).then(|| viewer.wide_header()).flatten(),
        helpers => if style.helpers { include_str!("../../../templates/c_helpers.h") } else { "" },
        body => BODY_MARK,
    })?;
    // The body can be large, so it is spliced in rather than copied through the template.
    let (head, tail) = frame.split_once(BODY_MARK).unwrap_or((&frame, ""));
    Ok(body.into_iter().fold(head.to_owned(), |text, part| text + &part) + tail)
}

const BODY_MARK: &str = "\0";
