//! What every page may look at.

use jiff::tz::TimeZone;

use super::Source;
use super::data::{Store, Worker};
use crate::library::Progress;
use crate::report::{Filter, Period};
use crate::session::Running;
use crate::settings::Settings;
use crate::system::Env;
use crate::tui::Waker;

pub struct Context {
    pub env: Env,
    pub source: Source,
    pub settings: Settings,
    pub filter: Filter,
    /// Goes up each time that the data is read anew.
    pub edition: u64,
    pub running: Vec<Running>,
    pub progress: Progress,
    pub worker: Worker,
    /// For jobs that need no library, and so should neither wait for it nor hold it up.
    pub side_worker: Worker,
}

impl Context {
    pub fn new(
        env: &Env,
        settings: Settings,
        source: Source,
        filter: Filter,
        waker: &Waker,
    ) -> Self {
        let progress = Progress::hidden();
        let start = || {
            let (env, source, settings, progress) =
                (env.clone(), source.clone(), settings.clone(), progress.clone());
            Worker::start(move || Store::new(env, source, settings, progress), waker.clone())
        };
        let (worker, side_worker) = (start(), start());
        let (env, running) = (env.clone(), Vec::new());
        Self { env, source, settings, filter, edition: 0, running, progress, worker, side_worker }
    }

    pub fn zone(&self) -> &TimeZone {
        self.settings.zone()
    }

    pub fn is_demo(&self) -> bool {
        matches!(self.source, Source::Demo)
    }

    pub fn reload(&mut self) {
        let settings = self.settings.clone();
        self.worker.tell(move |store| store.reset(settings));
        self.edition += 1;
    }

    /// Why there are no `things`, and what would bring some.
    pub fn none(&self, things: &str, otherwise: &str) -> String {
        let Filter { period, project, client, .. } = &self.filter;
        let filters = [
            (*period != Period::default(), "p changes the period"),
            (project.is_some(), "P changes the project"),
            (client.is_some(), "c changes the client"),
        ];
        let keys: Vec<_> = filters.iter().filter(|(set, _)| *set).map(|(_, key)| *key).collect();
        match keys.is_empty() {
            true => format!("No {things} yet.\n{otherwise}"),
            false => format!("No {things} within these filters.\n{}.", keys.join(", ")),
        }
    }
}
