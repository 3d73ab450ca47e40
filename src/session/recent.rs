//! The latest session of each client in each project, so that no hook has to search for it.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::state::{self, State, StateFile};
use crate::id::Id;
use crate::system::Env;
use crate::system::files::{self, DataDir};
use crate::{Ms, clients};

const DIRECTORY: &str = "recent";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Recent {
    /// The last one in which someone sent a prompt, and when it last worked.
    pub session: Option<Id>,
    pub worked: Option<Ms>,
    seen: LastSeen,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LastSeen {
    pub hook: Option<Ms>,
    pub marker: Option<Ms>,
}

fn path_of(data: &DataDir, place: Id, client: &str) -> PathBuf {
    data.join(DIRECTORY).join(format!("{place}.{client}"))
}

fn read_at(path: PathBuf) -> Option<Recent> {
    state::decode(&files::read_limited(&path, 1024).ok()??)
}

pub(super) fn read(data: &DataDir, place: Id, client: &str) -> Option<Recent> {
    read_at(path_of(data, place, client))
}

pub(super) fn in_place(data: &DataDir, place: Id) -> impl Iterator<Item = Recent> {
    clients::names().into_iter().filter_map(move |client| read(data, place, client))
}

pub(super) fn update(data: &DataDir, state: &State, now: Ms) -> io::Result<()> {
    let header = &state.timeline.header;
    let path = path_of(data, header.place.unwrap_or_default(), &header.client);
    let Some(mut file) = StateFile::lock_at(&path)? else { return Ok(()) };
    let mut recent: Recent = file.read().unwrap_or_default();
    if state.running_at(now).is_some() && !state.unattended {
        (recent.session, recent.worked) = (Some(header.key()), Some(now));
    }
    if state.ended && !state.unattended {
        recent.session = Some(header.key());
    }
    recent.seen = LastSeen { hook: Some(now), marker: state.last_marker.max(recent.seen.marker) };
    file.write(&recent)
}

/// Removes the traces of these projects, or of all.
pub fn forget_recent(data: &DataDir, places: Option<&[Id]>) {
    let is_chosen = |name: &str| {
        places.is_none_or(|places| places.iter().any(|place| name.starts_with(&place.to_string())))
    };
    files::remove_where(&data.join(DIRECTORY), is_chosen);
}

/// When a hook of this client last ran, and last sent a marker, in any project.
pub fn last_seen(env: &Env, client: &str) -> LastSeen {
    let entries =
        DataDir::locate(env).ok().and_then(|data| fs::read_dir(data.join(DIRECTORY)).ok());
    let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
    let seen =
        paths.filter(|path| path.extension().is_some_and(|end| end == client)).filter_map(read_at);
    seen.fold(LastSeen::default(), |latest, Recent { seen, .. }| LastSeen {
        hook: latest.hook.max(seen.hook),
        marker: latest.marker.max(seen.marker),
    })
}
