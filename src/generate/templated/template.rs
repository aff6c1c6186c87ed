//! The template engine, set up once for the built-in templates and for users' own.

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};

use crate::{Error, Scheme};

pub(super) fn environment<'source>() -> Result<Environment<'source>, minijinja::Error> {
    let mut environment = Environment::new();
    environment
        .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    Ok(environment)
}

/// A compiled built-in template. Several threads can render it at once.
pub(super) struct Template(Environment<'static>);

impl Template {
    const NAME: &str = "built-in";

    pub fn new(source: &'static str) -> Result<Self, Error> {
        let mut environment = environment().map_err(internal)?;
        environment.set_debug(false);
        environment.add_template(Self::NAME, source).map_err(internal)?;
        Ok(Self(environment))
    }

    pub fn render(&self, view: Value) -> Result<String, Error> {
        self.0.get_template(Self::NAME).and_then(|template| template.render(view)).map_err(internal)
    }

    /// For a template that names `body`. That can be large, so it is spliced in rather than copied through the template.
    pub fn render_around(&self, mut body: String, view: Value) -> Result<String, Error> {
        const MARK: &str = "\0";
        let frame = self.render(context! { body => MARK, ..view })?;
        let (head, tail) = frame.split_once(MARK).unwrap_or((&frame, ""));
        body.insert_str(0, head);
        Ok(body + tail)
    }
}

fn internal(cause: minijinja::Error) -> Error {
    Error::new(format!("a built-in template failed, which is a bug in schemetool: {cause}"))
}

/// "scheme A" or "schemes A, B", for the comment that opens a file.
pub(super) fn origin(schemes: &[Scheme]) -> String {
    match schemes {
        [only] => format!("scheme {}", only.name()),
        few if few.len() <= 3 => format!("schemes {}", few.iter().map(Scheme::name).collect::<Vec<_>>().join(", ")),
        many => format!("{} schemes", many.len()),
    }
}

/// The scheme string in pieces of one line each. It has no character that a literal must escape.
pub(super) fn scheme_string_lines(scheme: &Scheme) -> Vec<String> {
    const WIDTH: usize = 96;
    let text = scheme.to_scheme_string();
    (0..text.len()).step_by(WIDTH).map(|start| text[start..text.len().min(start + WIDTH)].into()).collect()
}
