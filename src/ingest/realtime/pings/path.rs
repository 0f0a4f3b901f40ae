//! A line on a flat map, and the places along it that a point is near.

use crate::model::geo::Point;

const METRES_PER_UNIT: f64 = 0.011_119_508;
const FULL_TURN: i64 = 3_600_000_000;
const SEGMENTS_PER_BOX: usize = 4;
/// Places closer than this along the line are one.
const SAME_PLACE_M: f64 = 30.0;
const MOST_PLACES: usize = 6;

/// In metres from the centre of a [`Map`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    east: f64,
    north: f64,
}

impl Spot {
    pub fn metres_to(self, other: Self) -> f64 {
        let east = other.east - self.east;
        let north = other.north - self.north;
        (east * east + north * north).sqrt()
    }
}

/// Flat around one point, which is true enough over the length of a bus route.
#[derive(Clone, Copy)]
pub struct Map {
    centre: Point,
    narrowing: f64,
}

impl Map {
    pub fn around(centre: Point) -> Self {
        // The system's cosine may differ in its last bit, and the same input must give the same bytes anywhere.
        Self {
            centre,
            narrowing: libm::cos(centre.lat().to_radians()),
        }
    }

    pub fn spot(self, point: Point) -> Spot {
        let east = (i64::from(point.lon_e7) - i64::from(self.centre.lon_e7) + FULL_TURN / 2)
            .rem_euclid(FULL_TURN)
            - FULL_TURN / 2;
        let north = i64::from(point.lat_e7) - i64::from(self.centre.lat_e7);
        Spot {
            east: east as f64 * METRES_PER_UNIT * self.narrowing,
            north: north as f64 * METRES_PER_UNIT,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub along_m: f64,
    pub off_m: f64,
}

struct Segment {
    from: Spot,
    to: Spot,
    along_m: f64,
    length_m: f64,
    reach_m: f64,
}

impl Segment {
    /// How far along it the nearest point is, from 0 to 1.
    fn share(&self, spot: Spot) -> f64 {
        let Self { from, to, .. } = self;
        let projected = (spot.east - from.east) * (to.east - from.east)
            + (spot.north - from.north) * (to.north - from.north);
        (projected / (self.length_m * self.length_m)).clamp(0.0, 1.0)
    }

    fn at(&self, share: f64) -> Spot {
        let Self { from, to, .. } = self;
        Spot {
            east: from.east + share * (to.east - from.east),
            north: from.north + share * (to.north - from.north),
        }
    }

    /// Around all that it reaches.
    fn bounds(&self) -> Bounds {
        let Self { from, to, .. } = self;
        Bounds {
            west: from.east.min(to.east) - self.reach_m,
            south: from.north.min(to.north) - self.reach_m,
            east: from.east.max(to.east) + self.reach_m,
            north: from.north.max(to.north) + self.reach_m,
        }
    }
}

#[derive(Clone, Copy)]
struct Bounds {
    west: f64,
    south: f64,
    east: f64,
    north: f64,
}

impl Bounds {
    const NOWHERE: Self = Self {
        west: f64::MAX,
        south: f64::MAX,
        east: f64::MIN,
        north: f64::MIN,
    };

    fn with(self, other: Self) -> Self {
        Self {
            west: self.west.min(other.west),
            south: self.south.min(other.south),
            east: self.east.max(other.east),
            north: self.north.max(other.north),
        }
    }

    fn contains(&self, spot: Spot) -> bool {
        (self.west..=self.east).contains(&spot.east)
            && (self.south..=self.north).contains(&spot.north)
    }
}

pub struct Path {
    segments: Vec<Segment>,
    /// A binary tree from 1, whose second half are the leaves: each is around all that its segments reach.
    boxes: Vec<Bounds>,
}

impl Path {
    /// `reach_m` gives how far from a segment of some length a point may be.
    pub fn new(spots: &[Spot], reach_m: impl Fn(f64) -> f64) -> Self {
        let mut segments = Vec::new();
        let mut along_m = 0.0;
        for &[from, to] in spots.array_windows().filter(|[from, to]| from != to) {
            let length_m = from.metres_to(to);
            segments.push(Segment {
                from,
                to,
                along_m,
                length_m,
                reach_m: reach_m(length_m),
            });
            along_m += length_m;
        }
        let leaves = segments
            .len()
            .div_ceil(SEGMENTS_PER_BOX)
            .next_power_of_two();
        let mut boxes = vec![Bounds::NOWHERE; 2 * leaves];
        for (place, segment) in segments.iter().enumerate() {
            let leaf = &mut boxes[leaves + place / SEGMENTS_PER_BOX];
            *leaf = leaf.with(segment.bounds());
        }
        for node in (1..leaves).rev() {
            boxes[node] = boxes[2 * node].with(boxes[2 * node + 1]);
        }
        Self { segments, boxes }
    }

    /// Each place at which the line comes nearest to `spot` and goes away again. A loop has several.
    pub fn places_near(&self, spot: Spot, found: &mut Vec<Place>) {
        found.clear();
        self.search(1, spot, found);
        if found.len() > MOST_PLACES {
            found.sort_by(|a, b| a.off_m.total_cmp(&b.off_m));
            found.truncate(MOST_PLACES);
        }
    }

    fn search(&self, node: usize, spot: Spot, found: &mut Vec<Place>) {
        if !self.boxes[node].contains(spot) {
            return;
        }
        let Some(leaf) = node.checked_sub(self.boxes.len() / 2) else {
            self.search(2 * node, spot, found);
            return self.search(2 * node + 1, spot, found);
        };
        for place in leaf * SEGMENTS_PER_BOX..self.segments.len().min((leaf + 1) * SEGMENTS_PER_BOX)
        {
            let segment = &self.segments[place];
            let share = segment.share(spot);
            let next_is_no_further = share == 1.0 && place + 1 < self.segments.len();
            if next_is_no_further
                || (share == 0.0 && place > 0 && self.segments[place - 1].share(spot) < 1.0)
            {
                continue;
            }
            let off_m = spot.metres_to(segment.at(share));
            let near = Place {
                along_m: segment.along_m + share * segment.length_m,
                off_m,
            };
            match found.last_mut() {
                _ if off_m > segment.reach_m => {}
                Some(last) if near.along_m - last.along_m < SAME_PLACE_M => {
                    *last = if off_m < last.off_m { near } else { *last }
                }
                _ => found.push(near),
            }
        }
    }
}
