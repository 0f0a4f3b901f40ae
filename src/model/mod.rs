//! Trips, dates, settings and arithmetic. Nothing here reads or writes anything.

pub mod aliases;
pub mod archive;
pub mod capability;
pub mod clock;
pub mod contract;
mod date_words;
pub mod day;
pub mod doubt;
pub mod flag;
pub mod geo;
pub mod id;
pub mod kept;
pub mod lookup;
pub mod mode;
pub mod moment;
pub mod place_name;
pub mod policy;
pub mod retime;
pub mod rounding;
pub mod search;
pub mod spelling;
pub mod standard;
pub mod stats;
pub mod times;
pub mod toml_text;
pub mod trip;
pub mod visit;
pub mod words;
pub mod zone;

/// Declares an enum whose variants have fixed names in files, flags and answers.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        #[allow(dead_code, reason = "not every enum needs every accessor")]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const NAMES: &[&str] = &[$($text),+];

            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

pub(crate) use named_enum;
