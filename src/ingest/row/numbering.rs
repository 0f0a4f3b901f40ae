//! Numbers the rows' buses, trackers and kept values. A large fleet's names do not fit the processor's cache, so that takes
//! nearly as long as judging the rows, and can be done beside it.

use ecow::EcoString;
use rayon::prelude::*;

use crate::ingest::kept::cells::Cells;
use crate::ingest::kept::choice::Chosen;
use crate::ingest::ledger::Ledger;
use crate::ingest::names::Names;
use crate::ingest::read::batch::Batch;

/// What reading a batch leaves to be numbered.
#[derive(Default)]
pub struct Unnumbered {
    /// The places in the batch of the records whose cells lie under their headings.
    pub sound_records: Vec<usize>,
    /// A vehicle and a device for each row that it added to the ledger.
    pub buses: Vec<[EcoString; 2]>,
}

#[derive(Default)]
pub struct Numbering<'a> {
    kept: &'a [Chosen],
    null: &'a [String],
    cells: Cells,
    /// Vehicles, and then devices.
    names: [Names; 2],
    by_row: [Vec<u32>; 2],
}

impl<'a> Numbering<'a> {
    /// `null` has the texts that stand for no value.
    pub fn new(kept: &'a [Chosen], null: &'a [String]) -> Self {
        Self {
            kept,
            null,
            cells: Cells::new(kept.iter().map(|chosen| &chosen.name)),
            ..Self::default()
        }
    }

    pub fn add(&mut self, batch: &Batch, unnumbered: Unnumbered) {
        let records = Vec::from_iter(batch.records());
        let sound = Vec::from_iter(unnumbered.sound_records.iter().map(|&place| records[place]));
        self.cells.read(&sound, self.kept, self.null);
        for (column, (names, numbers)) in self.names.iter_mut().zip(&mut self.by_row).enumerate() {
            numbers.extend(
                unnumbered
                    .buses
                    .iter()
                    .map(|bus| names.number(&bus[column])),
            );
        }
    }

    pub fn finish(self, ledger: &mut Ledger) {
        let [vehicles, devices] = self.by_row;
        let rows = ledger.rows.par_iter_mut().zip(vehicles).zip(devices);
        rows.for_each(|((row, vehicle), device)| (row.vehicle, row.device) = (vehicle, device));
        [ledger.vehicles, ledger.devices] = self.names;
        ledger.cells = self.cells;
    }
}
