//! Claude Code.

mod calls;
mod hook;
mod install;
mod payload;
mod records;
mod tool_hooks;
mod tools;
mod transcript;

use std::path::PathBuf;

use color_eyre::Result;
use serde_json::Value;

use super::Client;
use crate::Ms;
use crate::install::Installer;
use crate::session::Presence;
use crate::system::{Env, files};
use crate::transcript::{self as reading, Origin, Reader};

pub struct Claude;

impl Client for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn home(&self, env: &Env) -> Result<PathBuf> {
        env.path_or_home("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn installer(&self) -> &'static dyn Installer {
        &install::Setup
    }

    fn hook(&self, payload: &[u8], env: &Env) -> Result<Option<Value>> {
        hook::answer(payload, env)
    }

    fn presence(&self, env: &Env, session: &str, process: Option<u32>) -> Option<(Presence, Ms)> {
        let path = self.home(env).ok()?.join(format!("sessions/{}.json", process?));
        let status: Value =
            serde_json::from_slice(&files::read_limited(&path, 64 << 10).ok()??).ok()?;
        let presence = match status["status"].as_str().filter(|_| status["sessionId"] == session)? {
            "waiting" => Presence::InDialog,
            "idle" => Presence::Idle,
            _ => Presence::Working,
        };
        Some((presence, status["statusUpdatedAt"].as_i64()?))
    }

    fn session_variable(&self) -> &'static str {
        "CLAUDE_CODE_SESSION_ID"
    }

    fn transcript_roots(&self, env: &Env) -> Result<Vec<PathBuf>> {
        Ok(vec![self.home(env)?.join("projects")])
    }

    fn origin(&self, line: &[u8]) -> Option<Origin> {
        transcript::origin(line)
    }

    fn reader(&self, saved: &[u8]) -> Box<dyn Reader> {
        reading::restore::<transcript::Transcript>(saved)
    }
}

/// Print mode and the SDKs.
fn is_unattended(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk")
}
