//! Claude Code.

mod calls;
mod install;
mod records;
pub mod tools;
mod transcript;

use std::path::PathBuf;

use color_eyre::Result;

use super::Client;
use crate::install::Installer;
use crate::system::Env;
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
