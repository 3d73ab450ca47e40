//! Every session that a report may draw on, each counted once, wherever it came from.

mod find;
mod index;
mod keeper;
mod open;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use color_eyre::eyre::{Report, Result, eyre};
use rayon::prelude::*;

pub use find::glance;
pub use keeper::Keeper;

use self::index::Index;
use crate::Ms;
use crate::history::{self, Damage, Store};
use crate::id::Id;
use crate::system::Env;
use crate::timeline::{Interval, Session, Timeline};

/// Counts bytes of transcripts. A hidden one can be polled from another thread.
pub type Progress = indicatif::ProgressBar;

#[derive(Clone, Debug)]
pub enum Origin {
    /// The history, brought up to date first.
    History,
    /// These files and folders, or with none the clients' own. Nothing is stored.
    Transcripts(Vec<PathBuf>),
}

/// The names to read from transcripts where the history does not keep them.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Borrow {
    Nothing,
    Projects,
    ProjectsAndTools,
}

/// What a report should say about its sources.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    pub damaged_lines: u64,
    pub damaged_files: u64,
    /// Each names its file and line.
    pub damaged_plugin_rows: Vec<String>,
    /// Sessions that `HISTORY_LIMIT` has removed so far.
    pub cut_by_limit: u64,
    /// `forget` has removed sessions.
    pub some_forgotten: bool,
    /// Project or tool names were read from transcripts, and are not being kept.
    pub names_borrowed: bool,
    /// The setting that kept transcripts from being read, such as `BACKFILL=off`.
    pub backfill_stopped_by: Option<&'static str>,
    /// Anything else that went wrong, as sentences with their fix.
    pub warnings: Vec<String>,
}

pub struct Library {
    shelf: Shelf,
    pub remarks: Remarks,
}

enum Shelf {
    Given(Vec<Session>),
    Stored(Box<Stored>),
}

struct Stored {
    env: Env,
    store: Mutex<Store>,
    /// The same sessions as their transcripts tell them, for the names alone.
    lender: Option<Mutex<Store>>,
    index: Index,
    /// The present, for each session that may have a turn running.
    running: HashMap<Id, Ms>,
}

fn locked(store: &Mutex<Store>) -> MutexGuard<'_, Store> {
    store.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Stored {
    fn timeline(&self, key: Id) -> Result<Option<Timeline>> {
        let read = |store: &Mutex<Store>, key| {
            let encoded = locked(store).encoded(key)?;
            Store::decode(encoded)
        };
        let Some(mut timeline) = read(&self.store, key)? else { return Ok(None) };
        let row = self.index.rows_of(key).first().filter(|_| timeline.header.project.is_none());
        let row = row.map(|&row| read(&self.store, row)).transpose()?.flatten();
        let named = self.lender.as_ref().map(|lender| read(lender, key)).transpose()?.flatten();
        named.into_iter().for_each(|named| timeline.adopt_names(named));
        row.into_iter().for_each(|row| index::pass_name(&row, &mut timeline.header));
        Ok(Some(timeline))
    }

    fn resolve(&self, timeline: &Timeline, now: Option<Ms>) -> Session {
        let key = timeline.header.key();
        timeline.resolve(now, |turn| self.index.is_copy(key, turn))
    }

    fn session(&self, key: Id) -> Result<Option<Session>> {
        let session = self
            .timeline(key)?
            .map(|timeline| self.resolve(&timeline, self.running.get(&key).copied()));
        Ok(session.filter(|session| !session.is_empty()))
    }

    /// Damage that shows only now is mended, though this report is lost.
    fn explain(&self, error: Report) -> Report {
        match Damage::caused(&error).then(|| history::mend(&self.env)) {
            Some(Ok(mended)) => eyre!("{mended} Run the command again."),
            _ => history::explain(error, &self.env),
        }
    }
}

impl Library {
    pub fn of_sessions(sessions: Vec<Session>) -> Self {
        Self { shelf: Shelf::Given(sessions), remarks: Remarks::default() }
    }

    /// Folds every session that touches `period`, in parallel and in no fixed order.
    pub fn fold<A: Send>(
        &self,
        period: Interval,
        new: impl Fn() -> A + Sync + Send,
        add: impl Fn(&mut A, &Session) + Sync + Send,
        merge: impl Fn(A, A) -> A + Sync + Send,
    ) -> Result<A> {
        self.fold_in(period, None, new, add, merge)
    }

    /// The same, but with a `place` only the sessions of that project.
    pub fn fold_in<A: Send>(
        &self,
        period: Interval,
        place: Option<Id>,
        new: impl Fn() -> A + Sync + Send,
        add: impl Fn(&mut A, &Session) + Sync + Send,
        merge: impl Fn(A, A) -> A + Sync + Send,
    ) -> Result<A> {
        let touches = |first: Ms, last: Ms| first < period.to && last >= period.from;
        let is_there = |other: Option<Id>| place.is_none() || place == other;
        let take = |sum: &mut A, session: &Session| {
            if touches(session.span.from, session.span.to) && is_there(session.header.place) {
                add(sum, session);
            }
        };
        let stored = match &self.shelf {
            Shelf::Stored(stored) => stored,
            Shelf::Given(sessions) => {
                let mut sum = new();
                sessions.iter().for_each(|session| take(&mut sum, session));
                return Ok(sum);
            }
        };
        let entries = stored.index.entries.iter().filter(|entry| is_there(entry.place));
        let keys = entries.filter(|entry| {
            touches(entry.first, entry.last) || stored.running.contains_key(&entry.key)
        });
        let step = |mut sum: A, key| {
            stored.session(key)?.into_iter().for_each(|session| take(&mut sum, &session));
            Ok(sum)
        };
        // One transaction saves taking the file's lock for every session. Another fold may have begun it.
        let began = locked(&stored.store).begin().is_ok();
        let sums = keys.map(|entry| entry.key).par_bridge().try_fold(&new, step);
        let sum = sums.try_reduce_with(|a, b| Ok(merge(a, b))).unwrap_or_else(|| Ok(new()));
        if began {
            _ = locked(&stored.store).commit();
        }
        sum.map_err(|error| stored.explain(error))
    }

    pub fn session(&self, key: Id) -> Result<Option<Session>> {
        match &self.shelf {
            Shelf::Given(sessions) => {
                Ok(sessions.iter().find(|session| session.key() == key).cloned())
            }
            Shelf::Stored(stored) => stored.session(key).map_err(|error| stored.explain(error)),
        }
    }

    /// Writes every session as JSON Lines.
    pub fn export(&self, output: impl std::io::Write) -> Result<()> {
        match &self.shelf {
            Shelf::Stored(stored) => history::transfer::export(&locked(&stored.store), output),
            Shelf::Given(_) => Ok(()),
        }
    }
}
