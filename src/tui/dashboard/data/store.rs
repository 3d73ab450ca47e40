//! The library, opened on first use, and what has been computed from it.

use std::rc::Rc;
use std::sync::Arc;

use color_eyre::eyre::{Result, eyre};
use jiff::tz::TimeZone;

use super::commands::{self, ProjectCommands};
use crate::Ms;
use crate::id::Id;
use crate::library::{Borrow, Library, Progress};
use crate::report::{self, Filter, Report, notes};
use crate::settings::Settings;
use crate::system::Env;
use crate::timeline::{Segment, Session, account};
use crate::tui::dashboard::Source;

/// Enough that going back from a day within a project is instant.
const KEPT_REPORTS: usize = 6;

pub struct Store {
    pub env: Env,
    pub source: Source,
    pub settings: Settings,
    progress: Progress,
    library: Option<Result<Rc<Library>, String>>,
    reports: Vec<(Filter, Arc<Report>)>,
    commands: Option<Rc<[ProjectCommands]>>,
}

/// One session, cut into its buckets.
pub struct Opened {
    pub session: Session,
    pub segments: Vec<Segment>,
}

impl Store {
    pub fn new(env: Env, source: Source, settings: Settings, progress: Progress) -> Self {
        Self { env, source, settings, progress, library: None, reports: Vec::new(), commands: None }
    }

    /// Forgets what was read, so that the next job reads it anew.
    pub fn reset(&mut self, settings: Settings) {
        *self = Self::new(self.env.clone(), self.source.clone(), settings, self.progress.clone());
    }

    pub fn now(&self) -> Ms {
        self.env.now()
    }

    pub fn zone(&self) -> &TimeZone {
        self.settings.zone()
    }

    pub fn library(&mut self) -> Result<Rc<Library>> {
        let opened = self
            .library
            .take()
            .unwrap_or_else(|| self.open().map(Rc::new).map_err(|error| format!("{error:#}")));
        self.library.insert(opened).clone().map_err(|message| eyre!(message))
    }

    #[cfg(test)]
    pub fn hold(&mut self, library: Library) {
        self.library = Some(Ok(Rc::new(library)));
    }

    fn open(&self) -> Result<Library> {
        match &self.source {
            Source::Demo => {
                Ok(Library::of_sessions(report::demo::sessions(self.env.now(), self.zone())))
            }
            Source::Library(origin) => {
                self.progress.reset();
                Library::open(
                    &self.env,
                    &self.settings,
                    origin.clone(),
                    Borrow::ProjectsAndTools,
                    &self.progress,
                )
            }
        }
    }

    pub fn report(&mut self, filter: &Filter) -> Result<Arc<Report>> {
        let report = match self.reports.iter().position(|(known, _)| known == filter) {
            Some(index) => self.reports.remove(index).1,
            None => Arc::new(Report::compute(&*self.library()?, filter, self.zone())?),
        };
        self.reports.insert(0, (filter.clone(), report.clone()));
        self.reports.truncate(KEPT_REPORTS);
        Ok(report)
    }

    /// Why `report`, which is empty, is so.
    pub fn why_empty(&mut self, report: &Report, filter: &Filter) -> Result<String> {
        let library = &*self.library()?;
        let origin = if let Source::Library(origin) = &self.source { Some(origin) } else { None };
        let notes = notes::Context { library, origin, settings: &self.settings, filter };
        Ok(notes.about(report, None)?.into_iter().next().unwrap_or_default())
    }

    pub fn session(&mut self, key: Id, idle_after: Option<Ms>) -> Result<Opened> {
        let missing = || eyre!("This session has no recorded turn yet, or has left the history.");
        let session = self.library()?.session(key)?.ok_or_else(missing)?;
        Ok(Opened { segments: account(&session, idle_after), session })
    }

    pub(super) fn taught_commands(&mut self) -> Result<Rc<[ProjectCommands]>> {
        let known = match self.commands.take() {
            Some(known) => known,
            None => commands::taught(self)?.into(),
        };
        Ok(self.commands.insert(known).clone())
    }
}
