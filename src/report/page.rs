//! Fills a template. Every value is escaped.

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::Value;

use super::filters;
use crate::error::{Error, Result};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/report/templates");

pub fn lay_out(template: &str, contents: &impl serde::Serialize) -> Result<String, Error> {
    let mut contents = serde_json::to_value(contents)?;
    filters::disarm(&mut contents);
    render(template, &contents)
        .map_err(|error| Error::Failed(format!("cannot lay out the page: {error}")))
}

fn render(template: &str, contents: &Value) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?,
    );
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    // A field that a tool renames must fail the report, not leave a blank in it.
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    filters::register(&mut environment);
    environment.set_loader(|name| {
        Ok(TEMPLATES
            .get_file(name)
            .and_then(|file| file.contents_utf8()))
    });
    environment.get_template(template)?.render(Serde(contents))
}
