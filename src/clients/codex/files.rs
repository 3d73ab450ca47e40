//! Quick looks at Codex's newest rollouts.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Codex;
use super::rollout::Rollout;
use crate::Ms;
use crate::clients::Client;
use crate::session::Presence;
use crate::system::{Env, files};
use crate::timeline::What;
use crate::transcript::{Cursor, FIRST_LOOK};

const MOST_LOOKED_AT: usize = 100;

/// Newest first, as their names sort.
fn rollouts(env: &Env) -> impl Iterator<Item = PathBuf> {
    let newest_first = |home: PathBuf| {
        walkdir::WalkDir::new(home.join("sessions"))
            .sort_by(|a, b| b.file_name().cmp(a.file_name()))
    };
    let entries = Codex.home(env).into_iter().flat_map(newest_first).flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .take(MOST_LOOKED_AT)
}

fn is_of(path: &Path, session: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(session))
}

/// When another session in `cwd` was last written to.
pub fn previous_session(env: &Env, cwd: &Path, session: &str) -> Option<Ms> {
    let wanted = format!("\"cwd\":{}", serde_json::to_string(cwd).ok()?);
    rollouts(env).filter(|path| !is_of(path, session)).find_map(|path| {
        let (mut file, mut head) = (File::open(path).ok()?, [0; 1024]);
        let length = file.read(&mut head).ok()?;
        memchr::memmem::find(&head[..length], wanted.as_bytes())?;
        Some(files::modified_ms(&file.metadata().ok()?))
    })
}

/// No hook fires when an API error ends a turn.
pub fn presence(env: &Env, session: &str) -> Option<(Presence, Ms)> {
    let path = rollouts(env).find(|path| is_of(path, session))?;
    let events = Cursor::default().follow(&path, &mut Rollout::default(), FIRST_LOOK).ok()?;
    let last = events
        .iter()
        .rfind(|event| matches!(event.what, What::Working { .. } | What::TurnEnded { .. }))?;
    matches!(last.what, What::TurnEnded { .. }).then_some((Presence::Idle, last.at))
}
