//! Pi.

mod hook;
mod install;
mod payload;
mod runtime;
pub mod telemetry;
mod tools;
mod transcript;

use std::path::PathBuf;

use color_eyre::Result;
use serde_json::Value;

use super::Client;
use crate::install::Installer;
use crate::system::Env;
use crate::transcript::{self as reading, Origin, Reader};

pub struct Pi;

impl Client for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "Pi"
    }

    fn home(&self, env: &Env) -> Result<PathBuf> {
        env.path_or_home("PI_CODING_AGENT_DIR", ".pi/agent")
    }

    fn installer(&self) -> &'static dyn Installer {
        &install::Setup
    }

    fn hook(&self, payload: &[u8], env: &Env) -> Result<Option<Value>> {
        hook::answer(payload, env)
    }

    fn session_variable(&self) -> &'static str {
        "PI_SESSION_ID"
    }

    fn transcript_roots(&self, env: &Env) -> Result<Vec<PathBuf>> {
        let moved = env.path("PI_CODING_AGENT_SESSION_DIR");
        Ok(moved.into_iter().chain([self.home(env)?.join("sessions")]).collect())
    }

    fn origin(&self, line: &[u8]) -> Option<Origin> {
        transcript::origin(line)
    }

    fn reader(&self, saved: &[u8]) -> Box<dyn Reader> {
        reading::restore::<transcript::Transcript>(saved)
    }
}
