//! The lasting record that hooks write: one line of events for each hook call. Exports have the
//! same lines.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::state::StateFile;
use crate::id::Id;
use crate::system::files::{self, DataDir};
use crate::timeline::{Event, Header, Timeline};
use crate::transcript::Lines;

const FORMAT: u32 = 1;
pub const DIRECTORY: &str = "journals";
const UNRECORDED: &str = "unrecorded";

#[derive(Serialize, Deserialize)]
struct Line<H, E> {
    format: u32,
    session: H,
    events: E,
}

pub fn line(session: &Header, events: &[Event]) -> Vec<u8> {
    let mut line =
        serde_json::to_vec(&Line { format: FORMAT, session, events }).unwrap_or_default();
    line.push(b'\n');
    line
}

pub struct Reader<R> {
    lines: Lines<R>,
    number: u64,
    /// The numbers of the lines that were passed over.
    pub damaged: Vec<u64>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { lines: Lines::new(input), number: 0, damaged: Vec::new() }
    }

    /// What the next whole line holds.
    pub fn next_timeline(&mut self) -> io::Result<Option<Timeline>> {
        #[derive(Deserialize)]
        struct Stamp {
            format: u32,
        }
        while let Some(line) = self.lines.next_line()? {
            self.number += 1;
            let Some(text) = line.text.or(Some(b"?")).filter(|text| !text.is_empty()) else {
                continue;
            };
            if let Ok(Line::<Header, Vec<Event>> { format: FORMAT, session, events }) =
                serde_json::from_slice(text)
            {
                let mut timeline = Timeline::of(session);
                timeline.extend(events);
                return Ok(Some(timeline));
            }
            if serde_json::from_slice(text).is_ok_and(|Stamp { format }| format > FORMAT) {
                return Err(io::Error::other("a newer timestamps wrote it; upgrade to read it"));
            }
            self.damaged.push(self.number);
        }
        Ok(None)
    }
}

/// Without the session's lock a report may be removing the journal, so the line gets its own file.
pub(super) fn append(
    data: &DataDir,
    header: &Header,
    events: &[Event],
    locked: bool,
) -> io::Result<()> {
    // The blank line parts this one from any that a full disk cut short.
    let bytes = [b"\n", &line(header, events)[..]].concat();
    let (directory, key) = (data.join(DIRECTORY), header.key());
    if locked {
        files::append_private(&directory.join(format!("{key}.jsonl")), &bytes)
    } else {
        files::replace_private(&directory.join(format!("{key}.{}.jsonl", Id::of(&bytes))), &bytes)
    }
}

pub struct Journal {
    pub key: Id,
    pub path: PathBuf,
    length: u64,
}

pub fn all(data: &DataDir) -> Vec<Journal> {
    let journal = |entry: fs::DirEntry| {
        let path = entry.path();
        let key = key_of(&path).filter(|_| path.extension().is_some_and(|end| end == "jsonl"))?;
        Some(Journal { key, path, length: entry.metadata().ok()?.len() })
    };
    fs::read_dir(data.join(DIRECTORY)).into_iter().flatten().flatten().filter_map(journal).collect()
}

fn key_of(path: &Path) -> Option<Id> {
    path.file_name()?.to_str()?.split('.').next()?.parse().ok()
}

impl Journal {
    /// Its timeline, and how many lines are damaged.
    pub fn read(&mut self) -> io::Result<(Timeline, u64)> {
        let mut timeline = Timeline::default();
        let file = match fs::File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok((timeline, 0)),
            file => file?,
        };
        self.length = file.metadata()?.len();
        let mut lines = Reader::new(file.take(self.length));
        while let Some(part) = lines.next_timeline()? {
            timeline.merge(part);
        }
        Ok((timeline, lines.damaged.len() as u64))
    }

    /// Removes it once the history holds what was read, unless a hook has added to it since.
    /// Only one process at a time may read and retire journals.
    pub fn retire(self, data: &DataDir, is_damaged: bool) -> io::Result<()> {
        let Some(state) = StateFile::lock(data, self.key)? else { return Ok(()) };
        if fs::metadata(&self.path).is_ok_and(|now| now.len() == self.length) {
            if is_damaged {
                files::set_aside(&self.path).map(drop)?
            } else {
                fs::remove_file(&self.path)?
            }
        }
        state.remove_if_empty()
    }
}

/// Notes that a session ran with `HISTORY=off`, and its turns, which a fork would copy.
pub(super) fn leave_unrecorded(data: &DataDir, key: Id, turns: &[Id]) -> io::Result<()> {
    let rows: String = turns.iter().map(|turn| format!("{turn}\n")).collect();
    files::append_private(&data.join(UNRECORDED).join(key.to_string()), rows.as_bytes())
}

/// The sessions that backfill must leave alone, with their turns.
pub fn unrecorded(data: &DataDir) -> HashMap<Id, HashSet<Id>> {
    let entries = fs::read_dir(data.join(UNRECORDED)).into_iter().flatten().flatten();
    let session = |path: PathBuf| {
        let rows = fs::read_to_string(&path).unwrap_or_default();
        Some((key_of(&path)?, rows.lines().filter_map(|row| row.parse().ok()).collect()))
    };
    entries.map(|entry| entry.path()).filter_map(session).collect()
}
