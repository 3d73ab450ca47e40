//! Every session that a report may draw on, each counted once, wherever it came from.

use std::path::PathBuf;

use color_eyre::eyre::{Result, eyre};
use rayon::prelude::*;

use crate::id::Id;
use crate::system::Env;
use crate::timeline::{Interval, Session};

/// Counts bytes of transcripts. A hidden one can be polled from another thread.
pub type Progress = indicatif::ProgressBar;

#[derive(Clone, Debug)]
pub enum Origin {
    /// The history, brought up to date first.
    History,
    /// These files and folders, or with none the clients' own. Nothing is stored.
    Transcripts(Vec<PathBuf>),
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
    /// Project or tool names were read from transcripts, and are not being kept.
    pub names_borrowed: bool,
    /// The setting that kept transcripts from being read, such as `BACKFILL=off`.
    pub backfill_stopped_by: Option<&'static str>,
    /// Anything else that went wrong, as sentences with their fix.
    pub warnings: Vec<String>,
}

pub struct Library {
    sessions: Vec<Session>,
    pub remarks: Remarks,
}

impl Library {
    pub fn of_sessions(sessions: Vec<Session>) -> Self {
        Self { sessions, remarks: Remarks::default() }
    }

    /// Folds every session that touches `period`, in parallel and in no fixed order.
    pub fn fold<A: Send>(
        &self,
        period: Interval,
        new: impl Fn() -> A + Sync + Send,
        add: impl Fn(&mut A, &Session) + Sync + Send,
        merge: impl Fn(A, A) -> A + Sync + Send,
    ) -> Result<A> {
        let touches = |s: &&Session| s.span.from < period.to && s.span.to >= period.from;
        let step = |mut sum, session| {
            add(&mut sum, session);
            sum
        };
        Ok(self.sessions.par_iter().filter(touches).fold(&new, step).reduce(&new, merge))
    }

    pub fn session(&self, key: Id) -> Result<Option<Session>> {
        Ok(self.sessions.iter().find(|session| session.key() == key).cloned())
    }

    /// The session with this id or start of one, else the latest.
    pub fn find(&self, _env: &Env, id: Option<&str>) -> Result<Session> {
        let fits = |s: &&Session| s.header.id.starts_with(id.unwrap_or_default());
        let found = self.sessions.iter().filter(fits).max_by_key(|session| session.span.to);
        found.cloned().ok_or_else(|| eyre!("no such session"))
    }
}
