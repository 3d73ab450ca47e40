//! The places up to which hooks have read a session's transcripts.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Live;
use crate::id::Id;
use crate::transcript::{Cursor, Reader, Sink};

/// A session's own transcript, and those of the subagents that run at once.
const MOST_TAILS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct Tails<R>(Vec<(Id, Cursor, R)>);

impl<R: Reader + Default> Tails<R> {
    /// Gives `live` what is new in the file. `after_skip` may tell the reader what it missed.
    pub fn follow(
        &mut self,
        live: &mut Live,
        path: &Path,
        after_skip: impl FnOnce(&mut R),
    ) -> &mut R {
        let id = Id::of_path(path);
        let known = self.0.iter().position(|tail| tail.0 == id).map(|index| self.0.remove(index));
        self.0.truncate(MOST_TAILS - 1);
        self.0.insert(0, known.unwrap_or_else(|| (id, Cursor::default(), R::default())));
        let (_, cursor, reader) = &mut self.0[0];
        // A new session has no transcript yet.
        live.absorb(
            cursor.follow(path, reader, &mut Sink::new(None), after_skip).unwrap_or_default(),
        );
        reader
    }
}
