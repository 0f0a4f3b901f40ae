//! Terms to try in place of the sealed ones: a draft, or a contract with some trips left out.

use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Error;
use crate::model::contract::clause::{ClauseKind, Condition};
use crate::model::contract::parse::parse;
use crate::questions::scope::conditions;
use crate::store::contract::{File, Sourced, Terms};

pub struct WhatIf {
    pub terms: Terms,
    /// It follows "What if".
    pub in_words: String,
}

pub fn of(cx: &Context<'_>, draft: Option<&str>, without: &[String]) -> Outcome<Option<WhatIf>> {
    let mut words = Vec::new();
    let mut contracts = match (draft, &cx.data.terms) {
        (Some(text), _) => {
            let contract =
                parse(text, "the draft").map_err(|error| Error::Usage(error.to_string()))?;
            words.push("the draft were the contract".to_owned());
            vec![Sourced {
                source_id: 0,
                contract,
            }]
        }
        (None, Some(terms)) if !without.is_empty() => terms.sourced().to_vec(),
        _ => return Ok(None),
    };
    if cx.meta.count("format_version") == 1 {
        let possible = "Ingest its sources again, and try the draft on that.";
        return Err(Refusal::new(
            "A file of format 1 cannot be judged by a contract.",
            possible,
        )
        .into());
    }
    if !without.is_empty() {
        words.push(format!(
            "{} were not judged",
            conditions::without(cx, without)?.1
        ));
    }
    for (name, values) in conditions::by_name(cx, "without", without)? {
        if values.iter().any(String::is_empty) {
            return Err(Refusal::new(
                "A statement cannot leave out trips that lack a value.",
                "Name a value.",
            )
            .into());
        }
        // Trips that ran still earn their rates, and still show that their bus ran.
        let clauses = contracts
            .iter_mut()
            .flat_map(|own| &mut own.contract.clauses);
        for clause in clauses.filter(|own| {
            own.rate.is_none() && (own.kind != ClauseKind::BusDayCharge || name == "date")
        }) {
            clause.limits.may_match_nothing = true;
            clause.limits.conditions.push(Condition {
                line: clause.line,
                is_without: true,
                name: name.clone(),
                values: values.clone(),
            });
        }
    }
    let file = File {
        connection: cx.connection,
        meta: cx.meta,
        sources: &cx.data.sources,
    };
    let terms = file.accept(contracts).map_err(|error| {
        Refusal::new(
            format!("This file cannot be judged by it: {error}"),
            "Change that and ask again.",
        )
    })?;
    Ok(terms.map(|terms| WhatIf {
        terms,
        in_words: words.join(", and "),
    }))
}
