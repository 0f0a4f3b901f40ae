//! Waivers and ledger lines. They are written last, because each must name a party and a clause that the contract has.

pub mod ledger;

use foldhash::HashMap;
use rusqlite::{Connection, params};

use super::exceptions::Exception;
use crate::error::{Error, Result};
use crate::model::contract::dealings::{Decision, Entry};
use crate::model::kept::spelling;
use crate::model::words::{clip, list, quoted};
use crate::store::contract::Terms;
use crate::store::source::Source;
use crate::store::{aliases, insert};

#[derive(Default)]
pub struct Dealings {
    /// Each with the rows in its scope.
    pub waivers: Vec<(Exception, u64)>,
    pub entries: Vec<Entry>,
}

impl Dealings {
    /// Spells each party as the trips do, and fails on one that the contract lacks.
    pub fn check(
        &mut self,
        connection: &Connection,
        terms: Option<&Terms>,
        sources: &[Source],
    ) -> Result<()> {
        let fault = |source: u16, line: u32, why: String| {
            let file = sources.iter().find(|own| own.id == source);
            Error::Failed(format!(
                "{}, line {line}: {why}",
                clip(file.map_or("", |own| &own.name))
            ))
            .in_source(source)
        };
        let Some(terms) = terms else {
            let approved = self.waivers.iter().map(|(own, _)| own);
            let mut approved = approved.filter(|own| {
                own.terms
                    .waiver
                    .as_ref()
                    .is_some_and(|own| own.status == Decision::Approved)
            });
            let first = (self.entries.first().map(|own| (own.source, own.line)))
                .or(approved.next().map(|own| (own.source, own.line)));
            let why = "only a contract's statements heed a ledger, or an exception that is limited to a party, a clause or some \
                       hours. Ingest with --contract, or leave it out.";
            return first.map_or(Ok(()), |(source, line)| {
                Err(fault(source, line, why.into()))
            });
        };
        let (aliases, called) = (aliases::read(connection)?, &terms.first().party.value);
        let key = |party: &str| aliases.key(called, &spelling(party));
        let known: HashMap<String, &String> = terms
            .parties
            .iter()
            .map(|party| (key(party), party))
            .collect();
        let respell = |party: &mut String| match known.get(&key(party)) {
            Some(&spelt) => {
                party.clone_from(spelt);
                Ok(())
            }
            None => Err(format!(
                "there is no {} {}. Write one of {}.",
                clip(called),
                quoted(party),
                list(terms.parties.iter().map(|party| quoted(party)), 10)
            )),
        };
        let currency = &terms.first().currency;
        for entry in &mut self.entries {
            respell(&mut entry.party).map_err(|why| fault(entry.source, entry.line, why))?;
            if entry.thousandths % currency.thousandths_in_minor() != 0 {
                let why = format!(
                    "the amount has more than the contract's {} decimals. Round it.",
                    currency.decimals
                );
                return Err(fault(entry.source, entry.line, why));
            }
        }
        for (
            Exception {
                source,
                line,
                terms: own,
            },
            _,
        ) in &mut self.waivers
        {
            let Some(waiver) = &mut own.waiver else {
                continue;
            };
            waiver
                .party
                .iter_mut()
                .try_for_each(respell)
                .map_err(|why| fault(*source, *line, why))?;
            let ids = || terms.clauses().map(|clause| &clause.item.id);
            if let Some(clause) = waiver
                .clause
                .as_ref()
                .filter(|clause| !ids().any(|id| id.eq_ignore_ascii_case(clause)))
            {
                let why = format!(
                    "the contract has no clause {}. Write one of {}.",
                    quoted(clause),
                    list(ids(), 20)
                );
                return Err(fault(*source, *line, why));
            }
        }
        self.drop_repeats();
        Ok(())
    }

    /// A ledger that is kept running repeats the lines of the last one. Within one ledger, two like lines are two.
    fn drop_repeats(&mut self) {
        self.entries.sort_by_key(|entry| (entry.source, entry.line));
        let (mut in_file, mut kept) = (HashMap::<_, u32>::default(), HashMap::<_, u32>::default());
        self.entries.retain(|entry| {
            let what = (
                entry.party.clone(),
                entry.date,
                entry.kind.name(),
                entry.thousandths,
                entry.reason.clone(),
            );
            let here = in_file.entry((entry.source, what.clone())).or_default();
            *here += 1;
            let before = kept.entry(what).or_default();
            let is_new = *here > *before;
            *before = (*here).max(*before);
            is_new
        });
    }

    pub fn write(&self, connection: &Connection) -> Result<()> {
        let last_id: u32 =
            connection.query_row("SELECT count(*) FROM exceptions", [], |row| row.get(0))?;
        let mut add = connection.prepare(
            "INSERT INTO waivers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?;
        let mut public = Vec::new();
        for (
            id,
            (
                Exception {
                    source,
                    line,
                    terms,
                },
                rows,
            ),
        ) in (last_id + 1..).zip(&self.waivers)
        {
            let Some(waiver) = &terms.waiver else {
                continue;
            };
            let [first, last] =
                [terms.first_date, terms.last_date].map(|day| day.map(|day| day.to_string()));
            let (from_minute, minutes) = waiver.hours.unzip();
            add.execute(params![
                id,
                source,
                line,
                terms.trip_ids,
                terms.vehicle,
                terms.route,
                first,
                last,
                terms.reason,
                terms.approver,
                rows,
                waiver.party,
                waiver.clause,
                from_minute,
                minutes,
                waiver.status.name()
            ])?;
            public.extend(terms.public_reason.as_ref().map(|reason| (id, reason)));
        }
        insert(connection, "public_reasons", public)?;
        let entries = self.entries.iter().map(|own| {
            (
                own.source,
                own.line,
                &own.party,
                own.date.to_string(),
                own.kind.name(),
                own.thousandths,
                &own.reason,
                &own.approver,
            )
        });
        insert(connection, "ledger", entries)
    }
}
