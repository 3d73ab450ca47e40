//! Removing sessions from the history, with everything that would bring them back.

use color_eyre::Result;

use super::index::Index;
use super::{Borrow, Library, Progress, Shelf, locked};
use crate::history::{self, Access, Reason, Store};
use crate::id::Id;
use crate::settings::Settings;
use crate::system::Env;
use crate::system::files::DataDir;
use crate::{Ms, session};

/// The history, up to date, with no other process writing to it.
pub struct Keeper {
    pub library: Library,
}

/// A row of the plugin's goes with the session that replaced it, or it would come back.
pub(super) fn forget(
    store: &Store,
    index: &Index,
    sessions: impl Iterator<Item = (Id, Ms)>,
    reason: Reason,
) -> Result<()> {
    store.begin()?;
    for (key, until) in sessions {
        store.forget(key, until, reason)?;
        index.rows_of(key).iter().try_for_each(|&row| store.forget(row, Ms::MAX, Reason::Asked))?;
    }
    let turns = store.forgotten_turns()?;
    index.copiers_of(&turns).into_iter().try_for_each(|key| store.forget_copies(key, &turns))?;
    store.commit()
}

impl Keeper {
    pub fn open(
        env: &Env,
        settings: &Settings,
        borrow: Borrow,
        progress: &Progress,
    ) -> Result<Self> {
        let opened = Library::of_history(
            env,
            settings,
            &DataDir::locate(env)?,
            Access::MUST_WRITE,
            progress,
        );
        let mut library = opened.map_err(|error| history::explain(error, env))?;
        library.borrow_names(settings, borrow, progress)?;
        Ok(Self { library })
    }

    /// Removes what began before `until` from these sessions, or with `None` from all, for good.
    pub fn forget(&self, sessions: Option<&[Id]>, until: Ms) -> Result<()> {
        let Shelf::Stored(stored) = &self.library.shelf else { return Ok(()) };
        let store = locked(&stored.store);
        let remove = || {
            let keys = match sessions {
                Some(keys) => keys.to_vec(),
                None => {
                    store.bar_backfill(until)?;
                    store.begun_before(until)?
                }
            };
            forget(&store, &stored.index, keys.iter().map(|&key| (key, until)), Reason::Asked)?;
            store.scrub()?;
            let is_gone = |key| keys.contains(&key) && !store.has(key).unwrap_or(true);
            session::sweep(&DataDir::locate(&stored.env)?, is_gone);
            Ok(())
        };
        remove().map_err(|error| history::explain(error, &stored.env))
    }
}
