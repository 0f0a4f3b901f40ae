//! Vehicles and devices by number and by name.

use crate::answer::ask::Ask;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::capability::VEHICLES;
use crate::model::id::{fold, squash};
use crate::model::words::quoted;
use crate::store::{Sql, sql};

const VEHICLE_RUN: Sql = sql!("read/vehicles.sql");

#[derive(Debug, Clone)]
pub struct Vehicle {
    pub number: i32,
    pub plate: String,
    /// In the whole file.
    pub overlap_pairs: u64,
}

fn read(row: &rusqlite::Row<'_>) -> rusqlite::Result<Vehicle> {
    Ok(Vehicle {
        number: row.get(0)?,
        plate: row.get(1)?,
        overlap_pairs: row.get(2)?,
    })
}

pub fn vehicle(ask: &Ask<'_>, number: i32) -> Result<Vehicle> {
    ask.row(VEHICLE_RUN, [number, number], read)
}

pub fn device_id(ask: &Ask<'_>, number: i32) -> Result<String> {
    ask.row(sql!("read/devices.sql"), [number, number], |row| row.get(1))
}

/// The exact plate, else the only one that differs in nothing but punctuation.
pub fn find_vehicle(ask: &Ask<'_>, name: &str) -> Outcome<Vehicle> {
    if !ask.data.capabilities.has(VEHICLES) {
        return Err(Refusal::new("The export names no vehicles.", "Ask without a vehicle.").into());
    }
    let mut all = ask.rows(VEHICLE_RUN, [1, i32::MAX], read)?;
    let (folded, squashed) = (fold(name), squash(name));
    let mut alike: Vec<Vehicle> = all
        .extract_if(.., |vehicle| squash(&vehicle.plate) == squashed)
        .collect();
    if let Some(place) = alike
        .iter()
        .position(|vehicle| alike.len() == 1 || fold(&vehicle.plate) == folded)
    {
        return Ok(alike.swap_remove(place));
    }
    let reason = if alike.is_empty() {
        all.sort_by_cached_key(|vehicle| !squash(&vehicle.plate).contains(&squashed));
        alike = all;
        format!("No vehicle matches {}.", quoted(name))
    } else {
        format!("{} could mean more than one vehicle.", quoted(name))
    };
    let candidates = alike.iter().map(|vehicle| (&vehicle.plate, ""));
    Err(Refusal::new(
        reason,
        "Ask again with a vehicle's exact plate; see candidates.",
    )
    .with_candidates(candidates)
    .into())
}
