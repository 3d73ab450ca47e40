//! What one hook leaves for the next: small, of bounded size, and safe to lose. Its file is also
//! the session's lock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::calls::Watched;
use super::clock::Clock;
use super::tally::Tally;
use crate::commands::Scope;
use crate::commands::checks::Check;
use crate::id::Id;
use crate::system::files::{self, DataDir};
use crate::system::{Env, platform};
use crate::timeline::{Interval, Session, Timeline};
use crate::{DAY, Ms, VERSION};

pub(super) const LIVE_DIRECTORY: &str = "live";
const PATIENCE: Duration = Duration::from_millis(500);
const SIZE_LIMIT: u64 = 1 << 20;
const KEPT_FOR: Ms = 7 * DAY;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    /// The newest turns and calls. The tally holds the figures of older ones.
    pub timeline: Timeline,
    pub tally: Tally,
    pub watched: BTreeMap<Id, Watched>,
    /// When each open span that has a name began.
    pub open_spans: Vec<(Id, Ms)>,
    pub scope: Option<Scope>,
    pub process: Option<u32>,
    /// The process outlives the session, so it proves nothing by being there.
    pub shares_process: bool,
    pub unattended: bool,
    pub unrecorded: bool,
    pub ended: bool,
    pub summarised: bool,

    pub clock: Clock,
    /// When the session was last started or resumed, and its last work before that.
    pub visit: Ms,
    pub earlier_work: Option<Ms>,

    pub prompted: Option<Id>,
    pub after_break: Option<Ms>,
    pub last_marker: Option<Ms>,
    /// The turn, the last interval that had a heartbeat, and how many it has had.
    pub heartbeat: (Id, i64, u32),
    pub checks: Vec<Check>,
    /// Notes that wait for an event whose reply can carry them.
    pub notes: Vec<String>,
    pub publishing: Option<String>,
    /// The client's own state.
    pub own: Vec<u8>,
}

impl State {
    /// `now`, unless the last turn belongs to an earlier visit and so cannot be running.
    pub fn running_at(&self, now: Ms) -> Option<Ms> {
        let is_current = self.timeline.last_start() >= Some(self.visit);
        (is_current && !self.ended).then_some(now)
    }

    pub fn session(&self, now: Ms) -> Session {
        self.timeline.resolve(self.running_at(now), |_| false)
    }

    /// The time from `start` to `now` in which the machine was awake.
    pub fn elapsed(&self, start: Ms, now: Ms) -> Ms {
        let whole = Interval::new(start, now);
        let asleep: Ms =
            self.timeline.sleeps().iter().map(|sleep| sleep.within(whole).length()).sum();
        whole.length() - asleep
    }

    /// Needs no lock: a write in progress fails the checksum, and is over in microseconds.
    pub fn peek(data: &DataDir, key: Id) -> Option<Self> {
        let read = || files::read_limited(&path_of(data, key), SIZE_LIMIT).ok()?;
        decode(&read()?).or_else(|| decode(&read()?))
    }
}

/// The checksum covers the version, so that a state never outlives the layout that wrote it.
fn checksum(body: &[u8]) -> [u8; 8] {
    Id::of(VERSION).with(body).0.to_le_bytes()
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    let body = postcard::to_stdvec(value).unwrap_or_default();
    [&checksum(&body)[..], &body].concat()
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (sum, body) = bytes.split_first_chunk()?;
    postcard::from_bytes(body).ok().filter(|_| *sum == checksum(body))
}

fn path_of(data: &DataDir, key: Id) -> PathBuf {
    data.join(LIVE_DIRECTORY).join(key.to_string())
}

/// Whether a hook has left a state for this session.
pub fn is_known(env: &Env, key: Id) -> bool {
    DataDir::locate(env).is_ok_and(|data| path_of(&data, key).exists())
}

/// A small file that is rewritten in place.
pub struct StateFile {
    file: File,
    path: PathBuf,
    length: u64,
}

impl StateFile {
    /// `None` if another process holds it for too long.
    pub fn lock(data: &DataDir, key: Id) -> io::Result<Option<Self>> {
        Self::lock_at(&path_of(data, key))
    }

    /// A client's own file, which is swept away with the sessions' files.
    pub fn named(env: &Env, name: &str) -> Option<Self> {
        Self::lock_at(&DataDir::locate(env).ok()?.join(LIVE_DIRECTORY).join(name)).ok()?
    }

    pub(super) fn lock_at(path: &Path) -> io::Result<Option<Self>> {
        // The holder may remove the file, which leaves those who waited with a lock on nothing.
        for _ in 0..8 {
            let file = files::open_private(path, File::options().read(true).write(true))?;
            if !files::lock(&file, PATIENCE)? {
                break;
            }
            let metadata = file.metadata()?;
            if platform::is_linked(&metadata) {
                return Ok(Some(Self { file, path: path.into(), length: metadata.len() }));
            }
        }
        Ok(None)
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut bytes = vec![0; self.length.min(SIZE_LIMIT) as usize];
        self.file.read_exact(&mut bytes).ok()?;
        decode(&bytes)
    }

    pub fn write(mut self, value: &impl Serialize) -> io::Result<()> {
        let bytes = encode(value);
        self.file.rewind()?;
        self.file.write_all(&bytes)?;
        if (bytes.len() as u64) < self.length {
            self.file.set_len(bytes.len() as u64)?;
        }
        Ok(())
    }

    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }

    pub fn remove_if_empty(self) -> io::Result<()> {
        if self.length == 0 { self.remove() } else { Ok(()) }
    }
}

/// Removes the states that no hook has touched for a week, or those of the sessions named.
pub fn sweep(data: &DataDir, forgotten: impl Fn(Id) -> bool) {
    let now = jiff::Timestamp::now().as_millisecond();
    for entry in fs::read_dir(data.join(LIVE_DIRECTORY)).into_iter().flatten().flatten() {
        let key = entry.file_name().to_str().and_then(|name| name.parse().ok());
        let is_old = entry.metadata().is_ok_and(|file| now - files::modified_ms(&file) > KEPT_FOR);
        if is_old || key.is_some_and(&forgotten) {
            _ = StateFile::lock_at(&entry.path()).map(|file| file.map(StateFile::remove));
        }
    }
}
