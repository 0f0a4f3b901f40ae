//! What the buses would have done on other times, had each trip taken as long on the road as it did.

use super::service::Service;

/// To one departure. Each part is whole minutes, and none is negative.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Change {
    pub longer_s: i64,
    /// Later, because it leaves late though its bus is there.
    pub for_start_s: i64,
    /// Later, because it waits for its bus.
    pub for_layover_s: i64,
    /// Later, because its bus is now due in later, from `pushed_by`.
    pub pushed_s: i64,
    pub pushed_by: Option<usize>,
}

impl Change {
    pub fn later_s(&self) -> i64 {
        self.for_start_s + self.for_layover_s + self.pushed_s
    }

    /// How much later it is due in.
    pub fn end_s(&self) -> i64 {
        self.later_s() + self.longer_s
    }

    pub fn is_any(&self) -> bool {
        self.end_s() > 0
    }
}

/// A measured trip on the new times.
#[derive(Clone, Copy)]
pub struct Replayed {
    /// How late it would leave with its bus at hand.
    pub own_start_s: i64,
    /// How much longer it waits for its bus.
    pub wait_s: i64,
    /// When its bus is ready to leave, from the old departure time.
    pub ready_s: Option<i64>,
    pub delay_s: i64,
}

pub struct Replay<'a> {
    pub service: &'a Service,
    /// Each departure's.
    pub changes: Vec<Change>,
    /// By how much each trip's arrival has moved on the clock, as far as it has been run.
    moved_s: Vec<i64>,
}

impl<'a> Replay<'a> {
    /// With no change, on which every trip does just what it did.
    pub fn new(service: &'a Service) -> Self {
        Self {
            service,
            changes: vec![Change::default(); service.departures.len()],
            moved_s: vec![0; service.trips.len()],
        }
    }

    /// `None` for a trip that was not measured.
    pub fn trip(&self, place: usize) -> Option<Replayed> {
        let trip = &self.service.trips[place];
        let on_the_road_s = trip.delay_s? - trip.left_late_s;
        let change = &self.changes[trip.departure];
        let habits = self.service.habits[self.service.departures[trip.departure].route];
        let usual_start_s = trip.left_late_s.min(habits.start_s);
        let (start_s, ready_s) = match self.service.bus_in_s(place) {
            None => (trip.left_late_s, None),
            // It waited for its bus, so its own turn shows, and its own start does not.
            Some(in_s) if in_s + habits.turn_s > 0 => (usual_start_s, Some(trip.left_late_s)),
            Some(in_s) => (
                trip.left_late_s,
                Some(trip.left_late_s.min(in_s + habits.turn_s)),
            ),
        };
        let ready_s = ready_s.map(|ready_s| ready_s + self.moved_s[place - 1]);
        // A late start follows the timetable, unless the timetable moves to meet it or an unseen trip may have caused it.
        let met_s = match ready_s.is_some() && trip.follows_closely() {
            true => change.for_start_s,
            false => change.later_s(),
        };
        let own_start_s = (start_s - met_s).max(usual_start_s);
        let wait_s = ready_s.map_or(0, |ready_s| {
            (ready_s - change.later_s() - own_start_s).max(0)
        });
        Some(Replayed {
            own_start_s,
            wait_s,
            ready_s,
            delay_s: own_start_s + wait_s + on_the_road_s - change.longer_s,
        })
    }

    /// Passes a trip's arrival on to its bus's next one.
    pub fn run(&mut self, place: usize) {
        let trip = &self.service.trips[place];
        if let Some((replayed, delay_s)) = self.trip(place).zip(trip.delay_s) {
            self.moved_s[place] = replayed.delay_s + self.changes[trip.departure].end_s() - delay_s;
        }
    }

    pub fn run_all(&mut self) {
        (0..self.moved_s.len()).for_each(|place| self.run(place));
    }

    /// Whether a trip would be due out before its bus is due in.
    pub fn clashes(&self, place: usize) -> bool {
        let change = |place: usize| self.changes[self.service.trips[place].departure];
        let layover_s = self.service.trips[place].layover_s;
        layover_s.is_some_and(|layover_s| {
            layover_s + change(place).later_s() < change(place - 1).end_s()
        })
    }
}
