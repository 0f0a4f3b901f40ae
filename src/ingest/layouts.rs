//! Chooses for each export the profile and the mapping that its header fits, so that layouts can be mixed.

use super::kept::choice::Keep;
use super::layout::find::fitting_header;
use super::layout::profile::{PingColumns, Profile};
use super::options::ReadOptions;
use super::read::container::Container;
use super::read::input::Input;
use crate::model::id::squash;

pub struct Layouts {
    /// In the order in which they are tried. The first is what the flags say, as they stand.
    choices: Vec<ReadOptions>,
    pings: Option<PingColumns>,
}

impl Layouts {
    /// Of `others`, a later one is tried first.
    pub fn new(given: &ReadOptions, others: &[Profile]) -> Self {
        let all = || given.profile.iter().chain(others.iter().rev());
        let mut profiles = Vec::from_iter(
            all()
                .filter(|profile| !profile.columns.is_empty())
                .map(Some),
        );
        profiles.push(None);
        // One that numbers its columns fits almost any table.
        let is_named = |profile: &Profile| {
            given
                .profile
                .as_ref()
                .is_some_and(|own| own.text == profile.text)
        };
        profiles
            .sort_by_key(|profile| profile.is_some_and(|own| !own.has_header() && !is_named(own)));
        let mut maps = vec![given.map.clone(), Default::default()];
        maps.dedup();
        let choices = maps.iter().flat_map(|map| {
            profiles.iter().map(|profile| ReadOptions {
                profile: profile.cloned(),
                map: map.clone(),
                ..given.clone()
            })
        });
        let mut choices = Vec::from_iter(choices);
        let as_given = ReadOptions {
            profile: given
                .profile
                .clone()
                .filter(|profile| !profile.columns.is_empty()),
            ..given.clone()
        };
        choices.insert(0, as_given);
        Self {
            choices,
            pings: all().find_map(|profile| profile.pings.clone()),
        }
    }

    /// For a file that nothing fits, so that the message is about what the user asked for.
    pub fn first(&self) -> &ReadOptions {
        &self.choices[0]
    }

    pub fn pings(&self) -> Option<&PingColumns> {
        self.pings.as_ref()
    }

    /// The first that fits one of its tables, with that table's header.
    pub fn fitting(&self, container: &Container<'_>) -> Option<(&ReadOptions, Vec<String>)> {
        self.choices[1..].iter().find_map(|options| {
            let profiles = options.profiles().ok()?;
            let mut parts = container.parts.iter();
            Some((
                options,
                parts.find_map(|part| fitting_header(container, part, &profiles))?,
            ))
        })
    }

    /// A flag that fits none of the `inputs` is probably a slip, and is applied to all, so that they say so.
    pub fn for_each(&self, inputs: &[Input]) -> Vec<ReadOptions> {
        let given = self.first();
        if self.choices.len() == 2 && (given.keep.is_empty() || inputs.len() == 1) {
            return vec![given.clone(); inputs.len()];
        }
        let fit = |input| {
            let (options, header) = self.fitting(&given.open(input, None).ok()?)?;
            Some((options.clone(), header))
        };
        let fits = Vec::from_iter(inputs.iter().map(fit));
        let text =
            |options: &ReadOptions| options.profile.as_ref().map(|profile| profile.text.clone());
        let is_any =
            |is_it: &dyn Fn(&ReadOptions) -> bool| fits.iter().flatten().any(|(own, _)| is_it(own));
        if !is_any(&|own| own.map == given.map)
            || (given.profile.is_some() && !is_any(&|own| text(own) == text(given)))
        {
            return vec![given.clone(); inputs.len()];
        }
        let has = |header: &[String], keep: &Keep| {
            header.iter().any(|own| squash(own) == squash(&keep.column))
        };
        let is_somewhere =
            |keep: &&Keep| fits.iter().flatten().any(|(_, header)| has(header, keep));
        let found = Vec::from_iter(given.keep.iter().filter(is_somewhere));
        let for_one = |fit: Option<(ReadOptions, Vec<String>)>| {
            let Some((mut options, header)) = fit else {
                return given.clone();
            };
            let is_for_another = |keep: &Keep| {
                !keep.name.is_empty()
                    && !keep.is_inherited
                    && found.contains(&keep)
                    && !has(&header, keep)
            };
            options.keep.retain(|keep| !is_for_another(keep));
            options
        };
        fits.iter().cloned().map(for_one).collect()
    }
}
