//! Which sessions a report covers.

use color_eyre::eyre::Result;

use super::Period;
use super::projects::{Clue, Projects};
use crate::Ms;
use crate::library::Library;
use crate::timeline::Session;

/// What `--project` takes for the sessions that have no project name.
pub const UNNAMED: &str = "-";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub period: Period,
    /// A project's name, or [`UNNAMED`].
    pub project: Option<String>,
    pub client: Option<String>,
    /// A wait this long is `away`. With `None`, no wait is.
    pub idle_after: Option<Ms>,
}

/// A filter's project and client, ready to be tried on sessions.
pub struct Selection<'a> {
    client: Option<&'a str>,
    project: Option<(&'a str, Projects)>,
}

impl Filter {
    /// A name selects its project's other clones too, which takes a look at every session.
    pub fn select(&self, library: &Library) -> Result<Selection<'_>> {
        let project = match &self.project {
            Some(name) => Some((name.as_str(), Projects::of(library)?)),
            None => None,
        };
        Ok(Selection { client: self.client.as_deref(), project })
    }
}

impl Selection<'_> {
    pub fn admits(&self, session: &Session) -> bool {
        let in_project =
            |(name, known): &(&str, Projects)| known.is_called(&Clue::of(session), name);
        self.client.is_none_or(|client| session.header.client == client)
            && self.project.as_ref().is_none_or(in_project)
    }
}
