//! The history as JSON Lines, out and in. The lines are those of a journal.

use std::collections::HashSet;
use std::io::{Read, Write};

use color_eyre::Result;

use super::{Names, Store};
use crate::id::Id;
use crate::session::journal;
use crate::timeline::Timeline;

const EVENTS_IN_A_LINE: usize = 2000;

/// The sessions that an import came across, by what became of them.
#[derive(Default)]
pub struct Imported {
    pub seen: HashSet<Id>,
    pub changed: HashSet<Id>,
    pub forgotten: HashSet<Id>,
    pub lost_names: bool,
}

pub fn export(store: &Store, mut output: impl Write) -> Result<()> {
    let mut entries = Vec::new();
    store.each_entry(|entry, _| entries.push((entry.first, entry.key)))?;
    entries.sort_unstable();
    for (_, key) in entries {
        let timeline = store.timeline(key)?.unwrap_or_default();
        for events in timeline.events().chunks(EVENTS_IN_A_LINE) {
            output.write_all(&journal::line(&timeline.header, events))?;
        }
    }
    Ok(output.flush()?)
}

impl Imported {
    /// Merges in every whole line, and returns the numbers of the others.
    pub fn take(
        &mut self,
        input: impl Read,
        store: &Store,
        names: Names,
        restore: bool,
    ) -> Result<Vec<u64>> {
        // PowerShell saves redirected output as UTF-16.
        let mut lines = journal::Reader::new(encoding_rs_io::DecodeReaderBytes::new(input));
        let barred = if restore { HashSet::new() } else { store.forgotten_turns()? };
        let mut pending: Option<Timeline> = None;
        loop {
            match (&mut pending, lines.next_timeline()?) {
                (Some(whole), Some(part)) if whole.header.key() == part.header.key() => {
                    whole.merge(part)
                }
                (None, None) => return Ok(lines.damaged),
                (_, next) => std::mem::replace(&mut pending, next)
                    .map_or(Ok(()), |whole| self.put(whole, store, names, restore, &barred))?,
            }
        }
    }

    fn put(
        &mut self,
        mut timeline: Timeline,
        store: &Store,
        names: Names,
        restore: bool,
        barred: &HashSet<Id>,
    ) -> Result<()> {
        let key = timeline.header.key();
        let has_tool_names =
            timeline.calls.values().any(|call| call.tool().is_some_and(|tool| tool.name.is_some()));
        self.lost_names |= (timeline.header.project.is_some() && !names.projects)
            || (has_tool_names && !names.tools);
        names.restrict(&mut timeline);
        if restore {
            store.lift_bar(key)?;
        }
        timeline.drop_copies(barred);
        let is_barred = timeline.is_blank() || store.forgotten_until(key)?.is_some();
        self.seen.insert(key);
        if !timeline.is_blank() && store.put(timeline)? {
            self.changed.insert(key);
        } else if is_barred {
            self.forgotten.insert(key);
        }
        Ok(())
    }
}
