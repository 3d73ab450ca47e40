//! The places up to which hooks have read a session's transcripts.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Live;
use crate::id::Id;
use crate::transcript::{Cursor, FIRST_LOOK, Reader};

/// A session's own transcript, and those of the subagents that run at once.
const MOST_TAILS: usize = 8;
/// The most that one hook reads. Backfill finds whatever it passes over.
const TAIL_LIMIT: u64 = 8 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Tails<R>(Vec<(Id, Cursor, R)>);

impl<R: Reader + Default> Tails<R> {
    /// Gives `live` what is new in the file.
    pub fn follow(&mut self, live: &mut Live, path: &Path) -> &mut R {
        let id = Id::of_path(path);
        let known = self.0.iter().position(|tail| tail.0 == id).map(|index| self.0.remove(index));
        let limit = if known.is_some() { TAIL_LIMIT } else { FIRST_LOOK };
        self.0.truncate(MOST_TAILS - 1);
        self.0.insert(0, known.unwrap_or_else(|| (id, Cursor::default(), R::default())));
        let (_, cursor, reader) = &mut self.0[0];
        // A new session has no transcript yet.
        live.absorb(cursor.follow(path, reader, limit).unwrap_or_default());
        reader
    }
}
