//! Which sessions are one project, and what it is called.

use std::collections::{BTreeMap, BTreeSet};

use color_eyre::eyre::Result;
use compact_str::CompactString;

use super::{Merge, UNNAMED};
use crate::Ms;
use crate::id::Id;
use crate::library::Library;
use crate::timeline::{Interval, Session};

/// The best that a session itself says about its project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Clue {
    Project(Id),
    /// A row of the plugin's history.
    Name(CompactString),
    /// Recorded while names were off.
    Place(Id),
    Nothing,
}

/// What all sessions together say.
#[derive(Default)]
pub struct Projects {
    /// Every name that a project went by, with the last time that it did.
    names: BTreeMap<Clue, BTreeMap<CompactString, Latest>>,
    places: BTreeMap<Id, Id>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Latest(Ms);

impl Merge for Latest {
    fn absorb(&mut self, other: Self) {
        *self = other.max(*self);
    }
}

impl Merge for Projects {
    fn absorb(&mut self, other: Self) {
        self.names.absorb(other.names);
        self.places.extend(other.places);
    }
}

impl Clue {
    pub(super) fn of(session: &Session) -> Self {
        match (&session.header.project, session.project_name()) {
            (Some(project), Some(_)) => Self::Project(project.id),
            (None, Some(name)) => Self::Name(name.into()),
            (_, None) => session.header.place.map_or(Self::Nothing, Self::Place),
        }
    }
}

impl Projects {
    pub fn of(library: &Library) -> Result<Self> {
        library.fold(Interval::ALWAYS, Self::default, Self::observe, Self::merged)
    }

    /// Every name that `--project` can select, in order.
    pub fn names(&self) -> BTreeSet<&str> {
        self.names.values().flat_map(BTreeMap::keys).map(CompactString::as_str).collect()
    }

    pub(super) fn observe(&mut self, session: &Session) {
        let Some(name) = session.project_name() else { return };
        let clue = Clue::of(session);
        if let (Clue::Project(id), Some(place)) = (&clue, session.header.place) {
            self.places.insert(place, *id);
        }
        let latest = self.names.entry(clue).or_default().entry(name.into()).or_default();
        latest.absorb(Latest(session.span.to));
    }

    /// The same clue for all sessions of a project, and `Nothing` for all that have no name.
    pub(super) fn identify(&self, clue: &Clue) -> Clue {
        match clue {
            Clue::Place(place) => {
                self.places.get(place).map_or(Clue::Nothing, |&id| Clue::Project(id))
            }
            Clue::Name(name) => {
                let projects =
                    self.names.iter().filter(|(clue, _)| matches!(clue, Clue::Project(_)));
                let namesakes = projects.filter_map(|(clue, names)| Some((names.get(name)?, clue)));
                namesakes.max().map_or(clue, |(_, project)| project).clone()
            }
            Clue::Project(_) | Clue::Nothing => clue.clone(),
        }
    }

    /// The name that an identified project had last.
    pub(super) fn name(&self, project: &Clue) -> Option<CompactString> {
        let names = self.names.get(project)?;
        names.iter().max_by_key(|&(_, latest)| latest).map(|(name, _)| name.clone())
    }

    pub(super) fn is_called(&self, clue: &Clue, name: &str) -> bool {
        let names = self.names.get(&self.identify(clue));
        names.map_or(name == UNNAMED, |names| names.contains_key(name))
    }
}
