//! Where a contract makes it cheaper to cancel a trip than to run it late.

use super::Contract;
use super::clause::{Breach, Subject};
use crate::model::words::{clip, list, quoted};

impl Contract {
    /// A sentence or two that say so, with the remedy. Limits on clauses are not looked at.
    pub fn rewards_cancelling(&self) -> Option<String> {
        let of = |subject| {
            self.clauses
                .iter()
                .filter(move |own| own.subject == subject)
        };
        let dearest = |subject| {
            let bands = of(subject).flat_map(|clause| &clause.bands);
            bands.map(|band| band.amount_minor).max().unwrap_or(0)
        };
        let late = dearest(Subject::LateArrival) + dearest(Subject::LateDeparture);
        let rates = of(Subject::Trip).filter_map(|clause| clause.rate.as_ref());
        let amounts = rates.flat_map(|rate| {
            rate.minor
                .named
                .iter()
                .map(|own| own.1)
                .chain(rate.minor.each)
        });
        let cancelled = dearest(Subject::Cancelled) + amounts.min().unwrap_or(0);

        let mut ways = Vec::new();
        // What a cancelled trip loses under a rate by the km depends on its length.
        if late > cancelled && of(Subject::Km).next().is_none() {
            ways.push(format!(
                "A late trip can cost {}, and a cancelled one {}. Charge at least as much under a [[trip_charge]] \
                 with event = \"cancelled\".",
                self.currency.spoken(late),
                self.currency.spoken(cancelled)
            ));
        }
        let targets = self.clauses.iter().filter(|own| {
            own.target.is_some() && own.counts(Breach::Late) && !own.counts(Breach::Cancelled)
        });
        let targets = list(targets.map(|own| quoted(&own.id)), 5);
        if !targets.is_empty() {
            ways.push(format!(
                "A late trip counts against clause {targets}, and a cancelled one does not. Remove cancelled = \"apart\"."
            ));
        }
        (!ways.is_empty()).then(|| {
            format!(
                "Under {}, cancelling a trip is cheaper than arriving late. {}",
                clip(&self.file),
                ways.join(" ")
            )
        })
    }
}
