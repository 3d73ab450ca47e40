//! Removing sessions for good. The transcripts outlive the removal, so it has to be remembered.

use std::collections::HashSet;

use color_eyre::Result;
use rusqlite::{params, params_from_iter, types::Value};

use super::Store;
use super::store::blob;
use crate::Ms;
use crate::id::Id;
use crate::timeline::Timeline;

const EVERY_SESSION: Id = Id(0);

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Asked,
    Limit,
}

impl Store {
    /// Removes all of a session that began before `until`.
    pub fn forget(&self, key: Id, until: Ms, reason: Reason) -> Result<()> {
        let mut timeline = self.timeline(key)?.unwrap_or_default();
        // A fork's copies of these turns must not take their place.
        let earlier: Option<Vec<u8>> = self.value("turns", "forgotten", key)?;
        let mut turns: Vec<Id> =
            earlier.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
        turns.extend(
            timeline.claims().iter().filter(|claim| claim.start < until).map(|claim| claim.turn),
        );
        self.bar(key, until, reason, &turns)?;
        timeline.drop_before(until);
        self.replace(key, &timeline)
    }

    /// Removes a fork's copies of these turns.
    pub fn forget_copies(&self, key: Id, turns: &HashSet<Id>) -> Result<()> {
        let Some(mut timeline) = self.timeline(key)? else { return Ok(()) };
        timeline.drop_copies(turns);
        self.replace(key, &timeline)
    }

    fn replace(&self, key: Id, timeline: &Timeline) -> Result<()> {
        if !timeline.is_blank() {
            return self.write(timeline, &postcard::to_stdvec(timeline)?);
        }
        self.connection.execute("DELETE FROM sessions WHERE key = ?", [key])?;
        self.connection.execute("DELETE FROM timelines WHERE key = ?", [key])?;
        Ok(())
    }

    /// Every stored session that may hold something from before `until`.
    pub fn begun_before(&self, until: Ms) -> Result<Vec<Id>> {
        let mut query =
            self.connection.prepare("SELECT key FROM sessions WHERE first < ? OR first IS NULL")?;
        Ok(query.query_map([until], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Keeps backfill from taking in anything before `until`, even from files not seen yet.
    pub fn bar_backfill(&self, until: Ms) -> Result<()> {
        self.bar(EVERY_SESSION, until, Reason::Asked, &[])
    }

    pub(super) fn backfill_bar(&self) -> Result<Option<Ms>> {
        self.forgotten_until(EVERY_SESSION)
    }

    fn bar(&self, key: Id, until: Ms, reason: Reason, turns: &[Id]) -> Result<()> {
        let until = self.forgotten_until(key)?.map_or(until, |earlier| earlier.max(until));
        let row = params![key, until, reason == Reason::Limit, postcard::to_stdvec(turns)?];
        self.connection
            .prepare_cached("REPLACE INTO forgotten VALUES (?, ?, ?, ?)")?
            .execute(row)?;
        Ok(())
    }

    pub(super) fn forgotten_until(&self, key: Id) -> Result<Option<Ms>> {
        self.value("until", "forgotten", key)
    }

    pub(super) fn lift_bar(&self, key: Id) -> Result<()> {
        self.connection.execute("DELETE FROM forgotten WHERE key = ?", [key])?;
        Ok(())
    }

    pub fn forgotten_turns(&self) -> Result<HashSet<Id>> {
        let mut turns = HashSet::new();
        self.each_row("SELECT key, turns FROM {}.forgotten", |row| {
            turns.extend(blob::<Vec<Id>>(row, 1)?);
            Ok(())
        })?;
        Ok(turns)
    }

    /// How many sessions have been removed for this reason.
    pub fn removed(&self, reason: Reason) -> Result<u64> {
        let mut sessions = 0;
        self.each_row("SELECT key, by_limit FROM {}.forgotten WHERE key != 0", |row| {
            sessions += u64::from(row.get::<_, bool>(1)? == (reason == Reason::Limit));
            Ok(())
        })?;
        Ok(sessions)
    }

    pub(super) fn copy_forgotten(&self, to: &Self) -> Result<()> {
        self.each_row("SELECT * FROM {}.forgotten", |row| {
            let values = (0..4).map(|column| row.get(column)).collect::<Result<Vec<Value>, _>>()?;
            to.connection
                .execute("REPLACE INTO forgotten VALUES (?, ?, ?, ?)", params_from_iter(values))?;
            Ok(())
        })
    }

    /// Rebuilds the file, so that nothing that was removed lingers in its free pages.
    pub fn scrub(&self) -> Result<()> {
        Ok(self.connection.execute_batch("VACUUM")?)
    }
}
