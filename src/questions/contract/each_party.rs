//! Each party's own statements, with their trips, from one query of them all. Asking for each in turn would read
//! every party's trips for every party.

use std::sync::Arc;

use foldhash::HashMap;

use super::charged_trips::{self, ChargedTrip, EVERY_CLAUSE, HELD};
use super::figures::{PartyStatement, Statements};
use super::query::Known;
use super::reasons;
use super::statement::{Found, GetStatement, Settlement};
use super::summary;
use crate::answer::context::Context;
use crate::answer::envelope::{Answer, ask_by};
use crate::answer::page::Page;
use crate::answer::refusal::Outcome;
use crate::answer::reply::Remarks;
use crate::answer::watch::Watch;
use crate::model::contract::money::is_nothing;
use crate::store::dataset::Dataset;

pub struct EachParty {
    /// Of them all.
    pub summary: String,
    question: GetStatement,
    shares: Vec<Share>,
}

struct Share {
    party: String,
    found: Found,
    known: Known,
    trips: Vec<ChargedTrip>,
    held_trips: Vec<ChargedTrip>,
}

impl EachParty {
    pub fn of(data: &Dataset, question: &GetStatement, watch: &Watch) -> Outcome<Self> {
        let answer = ask_by(question, data, watch, Page::WHOLE, |cx| {
            let (summary, shares) = shares(cx, question)?;
            Ok(Remarks::default().reply(summary, shares))
        })?;
        Ok(Self {
            summary: answer.envelope.summary,
            question: question.clone(),
            shares: answer.body,
        })
    }

    pub fn party_count(&self) -> usize {
        self.shares.len()
    }

    /// As if each party had been asked about alone.
    pub fn answers(
        self,
        data: &Dataset,
        watch: &Watch,
    ) -> impl Iterator<Item = Outcome<Answer<Settlement>>> {
        let asked = self.question;
        self.shares.into_iter().map(move |share| {
            let Share {
                party,
                found,
                known,
                trips,
                held_trips,
            } = share;
            let question = GetStatement {
                party: Some(party),
                ..asked.clone()
            };
            let mut answer = ask_by(&question, data, watch, Page::WHOLE, |cx| {
                question.reckon(cx, Some(&known), |query, asked, remarks| {
                    question.settle(cx, query, asked, found, remarks)
                })
            })?;
            (answer.body.trips, answer.body.held_trips) = (trips, held_trips);
            Ok(answer)
        })
    }
}

fn shares(cx: &Context<'_>, question: &GetStatement) -> Outcome<(String, Vec<Share>)> {
    question.reckon(cx, None, |query, asked, _| {
        let Found {
            statements,
            official,
        } = Found::of(cx, query, asked)?;
        let listed = |clause| -> Outcome<_> {
            let mut by_party = HashMap::<String, Vec<ChargedTrip>>::default();
            for trip in charged_trips::page(cx, query, clause)?.0 {
                by_party.entry(trip.party.clone()).or_default().push(trip);
            }
            Ok(by_party)
        };
        let mut trips = listed(EVERY_CLAUSE)?;
        let has_held =
            !is_nothing(&statements.total_held) && charged_trips::is_for_held(query.terms, HELD);
        let mut held = if has_held {
            listed(HELD)?
        } else {
            HashMap::default()
        };
        let has_exceptions = statements
            .all
            .iter()
            .any(|own| !own.exception_ids.is_empty());
        let private = has_exceptions
            .then(|| reasons::private(cx, query.terms))
            .transpose()?;
        let private = Arc::new(private.unwrap_or_default());

        let scopes = Arc::new([query.scope.clone(), query.with_history.clone()]);
        let groups = Vec::from_iter(statements.all.chunk_by(|a, b| a.party == b.party));
        let parties = Vec::from_iter(groups.iter().map(|own| own[0].party.as_str()));
        let mut shares = Vec::new();
        for (own, scope) in groups.into_iter().zip(query.scopes_of(cx, &parties)?) {
            let PartyStatement {
                party,
                party_totals: totals,
                ..
            } = own[0].clone();
            shares.push(Share {
                trips: trips.remove(&party).unwrap_or_default(),
                held_trips: held
                    .remove(&party)
                    .filter(|_| !is_nothing(&totals.held))
                    .unwrap_or_default(),
                known: Known {
                    runs: scope.runs,
                    private: private.clone(),
                    scopes: scopes.clone(),
                },
                found: Found {
                    statements: Statements {
                        all: own.to_vec(),
                        total: totals.deduction,
                        total_held: totals.held,
                        total_payable: totals.payable,
                    },
                    official: official.clone().filter(|_| query.party.is_some()),
                },
                party,
            });
        }
        Ok((summary::of(query, &statements, official.as_deref()), shares))
    })
}
