//! The printable face: one HTML file made from the tools' own answers.
//!
//! Nothing here works out a figure. It chooses which to show, and where on a chart they fall.

mod brief;
mod filters;
mod heatmap;
mod late_route;
mod line_charts;
mod management;
mod scale;
pub mod statement;

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::Value;

use crate::answer::refusal::Outcome;
use crate::error::{Error, Result};
use crate::questions::scope::selection::Selection;
use crate::store::dataset::Dataset;

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/report/templates");

pub fn review(data: &Dataset, selection: &Selection) -> Outcome<String> {
    Ok(lay_out("report.html", &brief::gather(data, selection)?)?)
}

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
    for file in TEMPLATES.files() {
        if let Some((name, text)) = file.path().to_str().zip(file.contents_utf8()) {
            environment.add_template(name, text)?;
        }
    }
    environment.get_template(template)?.render(Serde(contents))
}
