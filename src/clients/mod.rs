//! The coding agents. Each folder holds all that is known of one: its payloads, its replies, its
//! transcripts and how it is set up. A new one implements [`Client`] and joins [`ALL`].

pub mod claude;
pub mod codex;
pub mod pi;
mod reply;

use std::path::PathBuf;

use color_eyre::Result;
use serde_json::Value;

use crate::Ms;
use crate::install::Installer;
use crate::session::Presence;
use crate::system::Env;
use crate::transcript::{Origin, Reader};

pub static ALL: [&dyn Client; 3] = [&claude::Claude, &codex::Codex, &pi::Pi];

pub trait Client: Sync {
    /// As typed on the command line, and stored.
    fn name(&self) -> &'static str;

    fn title(&self) -> &'static str;

    /// The directory of the client's own files.
    fn home(&self, env: &Env) -> Result<PathBuf>;

    fn installer(&self) -> &'static dyn Installer;

    /// The reply to one event.
    fn hook(&self, payload: &[u8], env: &Env) -> Result<Option<Value>>;

    /// What the client's own files say that a running session is doing, and since when.
    fn presence(&self, _: &Env, _session: &str, _process: Option<u32>) -> Option<(Presence, Ms)> {
        None
    }

    /// The variable that tells the agent's commands which session they run in.
    fn session_variable(&self) -> &'static str;

    /// The directories under which it keeps transcripts.
    fn transcript_roots(&self, env: &Env) -> Result<Vec<PathBuf>>;

    /// The session that `line` belongs to, if it is one of this client's and says so.
    fn origin(&self, line: &[u8]) -> Option<Origin>;

    /// A reader in the state that one saved, or a new one.
    fn reader(&self, saved: &[u8]) -> Box<dyn Reader>;
}

pub fn named(name: &str) -> Option<&'static dyn Client> {
    ALL.into_iter().find(|client| client.name() == name)
}

pub fn names() -> [&'static str; ALL.len()] {
    ALL.map(Client::name)
}
