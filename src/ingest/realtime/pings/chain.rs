//! Puts a series of points along a path. The nearest place is not always the right one, so the best series of places is
//! chosen as a whole.

use super::path::{Path, Place, Spot};

/// A link may pass over this many places, or else start from the best chain so far.
const LOOK_BACK: usize = 10;

/// A place at which one of the points may be.
#[derive(Clone, Copy)]
pub struct Link {
    /// Which of the points.
    pub point: usize,
    /// The last point before it that is near the path at all.
    pub point_before: Option<usize>,
    pub place: Place,
    /// Of the best chain that ends here.
    pub score: f64,
    before: Option<usize>,
}

pub struct Chains {
    /// Every place of every point, in order of point.
    pub links: Vec<Link>,
}

impl Chains {
    /// `worth` scores a place, and `step` the move from one to a later point's, where that can be made.
    pub fn new(
        path: &Path,
        spots: impl Iterator<Item = Spot>,
        worth: impl Fn(Place) -> f64,
        step: impl Fn(&Link, &Link) -> Option<f64>,
    ) -> Self {
        let mut links: Vec<Link> = Vec::new();
        let mut best: Option<usize> = None;
        let mut places = Vec::new();
        for (point, spot) in spots.enumerate() {
            path.places_near(spot, &mut places);
            let earlier = links.len();
            let point_before = links.last().map(|last| last.point);
            for &place in &places {
                let mut link = Link {
                    point,
                    point_before,
                    place,
                    score: 0.0,
                    before: None,
                };
                for before in (earlier.saturating_sub(LOOK_BACK)..earlier)
                    .rev()
                    .chain(best)
                {
                    if let Some(score) = step(&links[before], &link)
                        .map(|step| step + links[before].score)
                        .filter(|&score| score > link.score)
                    {
                        link.score = score;
                        link.before = Some(before);
                    }
                }
                link.score += worth(place);
                links.push(link);
            }
            best = best
                .into_iter()
                .chain(earlier..links.len())
                .max_by(|&a, &b| links[a].score.total_cmp(&links[b].score));
        }
        Self { links }
    }

    /// The best chain among the points up to `last_point`.
    pub fn best(&self, last_point: usize) -> Vec<Link> {
        let ends = self
            .links
            .iter()
            .take_while(|link| link.point <= last_point);
        let end = ends.max_by(|a, b| a.score.total_cmp(&b.score));
        let mut chain: Vec<Link> = std::iter::successors(end, |link| self.links.get(link.before?))
            .copied()
            .collect();
        chain.reverse();
        chain
    }
}
