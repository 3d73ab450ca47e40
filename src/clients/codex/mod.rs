//! Codex.

mod calls;
mod files;
mod hook;
mod hooks_file;
mod install;
mod records;
mod rollout;
mod tools;

use std::path::PathBuf;

use color_eyre::Result;
use serde_json::Value;

use super::Client;
use crate::Ms;
use crate::install::Installer;
use crate::session::Presence;
use crate::system::Env;
use crate::transcript::{self, Origin, Reader};

pub struct Codex;

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn home(&self, env: &Env) -> Result<PathBuf> {
        env.path_or_home("CODEX_HOME", ".codex")
    }

    fn installer(&self) -> &'static dyn Installer {
        &install::Setup
    }

    fn hook(&self, payload: &[u8], env: &Env) -> Result<Option<Value>> {
        hook::answer(payload, env)
    }

    fn presence(&self, env: &Env, session: &str, _: Option<u32>) -> Option<(Presence, Ms)> {
        files::presence(env, session)
    }

    fn session_variable(&self) -> &'static str {
        "CODEX_SESSION_ID"
    }

    fn transcript_roots(&self, env: &Env) -> Result<Vec<PathBuf>> {
        let home = self.home(env)?;
        Ok(vec![home.join("sessions"), home.join("archived_sessions")])
    }

    fn origin(&self, line: &[u8]) -> Option<Origin> {
        rollout::origin(line)
    }

    fn reader(&self, saved: &[u8]) -> Box<dyn Reader> {
        transcript::restore::<rollout::Rollout>(saved)
    }
}
