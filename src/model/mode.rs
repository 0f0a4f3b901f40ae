//! Kinds of vehicle: from a route's `route_type`, and from what people call them.

use super::named_enum;
use super::place_name::plain;

named_enum! {
    Mode {
        Tram = "tram",
        Metro = "metro",
        SuburbanRail = "suburban rail",
        Rail = "rail",
        Bus = "bus",
        Coach = "coach",
        Trolleybus = "trolleybus",
        Ferry = "ferry",
        CableTram = "cable tram",
        AerialLift = "aerial lift",
        Funicular = "funicular",
        Monorail = "monorail",
        Air = "air",
        Taxi = "taxi",
        Other = "other",
    }
}

/// Everyday names, in lower case and without spaces or hyphens. A mode's own name that is not here means only itself.
const EVERYDAY: [(&str, &[Mode]); 10] = [
    (
        "sbahn suburban suburbantrain commuterrail",
        &[Mode::SuburbanRail],
    ),
    ("ubahn subway underground tube", &[Mode::Metro]),
    (
        "train trains rail railway zug",
        &[Mode::Rail, Mode::SuburbanRail],
    ),
    ("bus buses", &[Mode::Bus, Mode::Coach, Mode::Trolleybus]),
    (
        "tram trams streetcar lightrail strassenbahn",
        &[Mode::Tram, Mode::CableTram],
    ),
    ("ferries boat fahre", &[Mode::Ferry]),
    ("cablecar", &[Mode::CableTram, Mode::AerialLift]),
    ("gondola", &[Mode::AerialLift]),
    ("coaches", &[Mode::Coach]),
    ("plane flight", &[Mode::Air]),
];

impl Mode {
    /// The reference's own types, and the extended ones, which are numbered in hundreds.
    pub fn of(route_type: u16) -> Option<Self> {
        Some(match route_type {
            0 | 900..=999 => Self::Tram,
            109 | 300..=399 => Self::SuburbanRail,
            2 | 100..=199 => Self::Rail,
            12 | 405 => Self::Monorail,
            1 | 400..=699 => Self::Metro,
            3 | 700..=799 => Self::Bus,
            200..=299 => Self::Coach,
            11 | 800..=899 => Self::Trolleybus,
            4 | 1000..=1099 | 1200..=1299 => Self::Ferry,
            5 | 1701 => Self::CableTram,
            6 | 1300..=1399 => Self::AerialLift,
            7 | 1400..=1499 => Self::Funicular,
            1100..=1199 => Self::Air,
            1500..=1599 => Self::Taxi,
            1600..=1799 => Self::Other,
            _ => return None,
        })
    }
}

/// The modes that a call asks for.
#[derive(Debug, Clone)]
pub struct Modes(Vec<Mode>);

impl Modes {
    pub const FORMS: &str = "bus, tram, train, S-Bahn, U-Bahn, metro, ferry, coach, trolleybus, monorail, funicular, cable car, \
                             air or taxi, or several with commas between";

    pub fn parse(text: &str) -> Option<Self> {
        let squeezed = |name: &str| plain(name).replace(' ', "");
        let mut modes = Vec::new();
        for word in text.split(',').map(squeezed) {
            match EVERYDAY
                .iter()
                .find(|(names, _)| names.split(' ').any(|name| name == word))
            {
                Some((_, meant)) => modes.extend(*meant),
                None => modes.push(
                    *Mode::ALL
                        .iter()
                        .find(|mode| squeezed(mode.name()) == word)?,
                ),
            }
        }
        Some(Self(modes))
    }

    /// Feeds with only the reference's types call an S-Bahn plain rail, so there its number, such as S9, tells.
    pub fn admit(&self, route_type: Option<u16>, short_name: Option<&str>) -> bool {
        let number = short_name.and_then(|name| name.strip_prefix('S'));
        let is_s_bahn = matches!(route_type, Some(2 | 100))
            && number.is_some_and(|number| {
                number
                    .trim_start()
                    .starts_with(|c: char| c.is_ascii_digit())
            });
        let mode = if is_s_bahn {
            Some(Mode::SuburbanRail)
        } else {
            route_type.and_then(Mode::of)
        };
        mode.is_some_and(|mode| self.0.contains(&mode))
    }

    /// `tram or ferry`, but only `bus` for a bus, a coach or a trolleybus.
    pub fn spoken(&self) -> String {
        let is_implied = |mode: &Mode| match mode {
            Mode::Coach | Mode::Trolleybus => self.0.contains(&Mode::Bus),
            Mode::SuburbanRail => self.0.contains(&Mode::Rail),
            Mode::CableTram => self.0.contains(&Mode::Tram),
            _ => false,
        };
        let named = Mode::ALL
            .iter()
            .filter(|mode| self.0.contains(mode) && !is_implied(mode));
        named
            .map(|mode| mode.name())
            .collect::<Vec<_>>()
            .join(" or ")
    }
}
