//! Decides which session each turn counts in, and which of the plugin's rows a session replaces.

use std::collections::{HashMap, HashSet};

use color_eyre::Result;

use crate::history::{Entry, Store};
use crate::id::Id;
use crate::project::{Basis, Project};
use crate::timeline::{Header, Timeline};
use crate::{Ms, SECOND};

/// A row of the plugin's and a turn that begin this close together are one session.
const SAME_SESSION: Ms = 5 * SECOND;

#[derive(Default)]
pub struct Index {
    /// Without the rows that were replaced.
    pub entries: Vec<Entry>,
    /// By session and turn.
    copies: HashSet<(Id, Id)>,
    replaced: HashMap<Id, Vec<Id>>,
}

/// One session's hold on a turn. The least of those on one turn is the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hold {
    turn: Id,
    weakness: u32,
    entry: u32,
}

impl Hold {
    /// An original beats all others, and then the one that saw most of the turn.
    fn weakness(is_original: bool, seen: Ms) -> u32 {
        if is_original { 1 } else { u32::MAX - seen.clamp(0, i32::MAX.into()) as u32 }
    }
}

impl Index {
    pub fn of(store: &Store) -> Result<Self> {
        let mut holds = Vec::new();
        let mut entries = Vec::new();
        store.each_entry(|entry, claims| {
            let index = entries.len() as u32;
            let weakness = |claim: &crate::timeline::Claim| {
                Hold::weakness(claim.original, claim.last - claim.start)
            };
            holds.extend(claims.iter().map(|claim| Hold {
                turn: claim.turn,
                weakness: weakness(claim),
                entry: index,
            }));
            entries.push(entry);
        })?;
        holds.sort_unstable();

        let mut copies = HashSet::new();
        for rivals in holds.chunk_by_mut(|a, b| a.turn == b.turn).filter(|rivals| rivals.len() > 1)
        {
            // Between equals, the session that ended first is most likely the one that was forked.
            let entry = |hold: &Hold| entries[hold.entry as usize];
            rivals.sort_unstable_by_key(|hold| {
                (hold.weakness, entry(hold).first, entry(hold).last, entry(hold).key)
            });
            copies.extend(rivals[1..].iter().map(|hold| (entry(hold).key, hold.turn)));
        }
        drop(holds);
        let mut index = Self { entries, copies, replaced: HashMap::new() };
        index.replace_rows(store)?;
        Ok(index)
    }

    fn replace_rows(&mut self, store: &Store) -> Result<()> {
        let mut rows: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| entry.imported)
            .map(|row| (row.first, row.key))
            .collect();
        if rows.is_empty() {
            return Ok(());
        }
        rows.sort_unstable();
        let mut pairs = Vec::new();
        store.each_entry(|entry, claims| {
            for claim in
                claims.iter().filter(|claim| claim.original || !self.is_copy(entry.key, claim.turn))
            {
                let near =
                    rows[rows.partition_point(|row| row.0 < claim.start - SAME_SESSION)..].iter();
                let near = near.take_while(|row| row.0 <= claim.start + SAME_SESSION);
                pairs.extend(near.map(|&(start, row)| {
                    ((start - claim.start).abs(), row, entry.key, claim.turn)
                }));
            }
        })?;
        // The nearest pair up first: one turn cannot have begun two sessions.
        pairs.sort_unstable();
        let mut paired = HashSet::new();
        for (_, row, session, turn) in pairs {
            if !paired.contains(&row) && paired.insert(turn) {
                paired.insert(row);
                self.replaced.entry(session).or_default().push(row);
            }
        }
        self.entries.retain(|entry| !paired.contains(&entry.key));
        Ok(())
    }

    pub fn is_copy(&self, session: Id, turn: Id) -> bool {
        self.copies.contains(&(session, turn))
    }

    /// The sessions that hold a copy of any of these turns.
    pub fn copiers_of(&self, turns: &HashSet<Id>) -> HashSet<Id> {
        self.copies.iter().filter(|(_, turn)| turns.contains(turn)).map(|copy| copy.0).collect()
    }

    /// The plugin's rows that this session replaces.
    pub fn rows_of(&self, session: Id) -> &[Id] {
        self.replaced.get(&session).map_or(&[], Vec::as_slice)
    }
}

/// The user chose to record a row's project name, so it passes to the session that replaces it.
pub fn pass_name(row: &Timeline, session: &mut Header) {
    if let Some((name, id)) = row.imported().and_then(|row| row.project.clone()).zip(session.place)
    {
        let unknown = Project { id, name: None, basis: Basis::Directory };
        session.project.get_or_insert(unknown).name = Some(name);
    }
}
