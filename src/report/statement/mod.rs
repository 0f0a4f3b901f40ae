//! One party's statements, for that party to read and dispute. Nothing about any other party reaches it.

pub mod workbook;

use serde::Serialize;

use crate::answer::caveat::Caveat;
use crate::answer::envelope::Answer;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Doubt, Limits};
use crate::answer::watch::Watch;
use crate::error::Error;
use crate::model::day::DateRange;
use crate::model::words::shell_word;
use crate::questions::contract::each_party::EachParty;
use crate::questions::contract::figures::{PartyTotals, Reference};
use crate::questions::contract::statement::{GetStatement, Settlement};
use crate::store::dataset::Dataset;
use crate::store::signature::signers::Signer;

/// All that the page and the workbook may show. The answer's own command may hold a whole draft, and an
/// exception's scope other parties' trips, so neither is here.
#[derive(Serialize)]
pub struct PartyPage {
    version: &'static str,
    pub party: String,
    is_what_if: bool,
    pub dates: Option<DateRange>,
    totals: PartyTotals,
    /// One for each statement.
    references: Vec<Reference>,
    summary: String,
    #[serde(flatten)]
    settlement: Settlement,
    caveats: Vec<String>,
    doubts: Vec<Doubt>,
    exceptions: Vec<Approval>,
    seal: String,
    signed_by: Vec<Signer>,
    attribution: Option<String>,
    command: String,
}

#[derive(Serialize)]
struct Approval {
    exception_id: u32,
    reason: String,
    approver: String,
    status: Option<String>,
    limits: Limits,
}

/// `question` must name a party.
pub fn gather(data: &Dataset, question: GetStatement) -> Outcome<PartyPage> {
    let watch = Watch::default();
    let answer = EachParty::of(data, &question, &watch)?
        .answers(data, &watch)
        .next();
    Ok(PartyPage::of(answer.ok_or_else(|| {
        Error::Failed("the party has no statement.".into())
    })??))
}

impl PartyPage {
    pub fn of(Answer { body, envelope, .. }: Answer<Settlement>) -> Self {
        let is_what_if = envelope.provenance.what_if;
        let party = body
            .statements
            .first()
            .map(|own| own.party.clone())
            .unwrap_or_default();
        let dates = envelope
            .dates
            .map(DateRange::as_argument)
            .unwrap_or_default();
        let draft = if is_what_if { " --draft FILE" } else { "" };
        let without_pointer = |caveat: &Caveat| caveat.worded(|_| ".");
        let approvals = envelope.exceptions.into_iter().map(|exception| Approval {
            exception_id: exception.exception_id,
            reason: exception.reason,
            approver: exception.approver,
            status: exception.status,
            limits: exception.limits,
        });
        Self {
            version: env!("CARGO_PKG_VERSION"),
            command: format!(
                "tripseal statement --party={} --date-range {dates}{draft}",
                shell_word(&party)
            ),
            party,
            is_what_if,
            dates: envelope.dates,
            summary: envelope.summary,
            totals: body
                .statements
                .first()
                .map(|own| own.party_totals.clone())
                .unwrap_or_default(),
            references: body
                .statements
                .iter()
                .map(|own| own.reference.clone())
                .collect(),
            settlement: body,
            caveats: envelope.caveats.iter().map(without_pointer).collect(),
            doubts: envelope.doubts.unwrap_or_default(),
            exceptions: approvals.collect(),
            seal: envelope.provenance.seal,
            signed_by: envelope.provenance.signed_by,
            attribution: envelope.provenance.attribution,
        }
    }
}
