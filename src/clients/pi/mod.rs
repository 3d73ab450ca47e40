//! Pi.

mod hook;
mod install;
mod payload;
mod runtime;
pub mod telemetry;
mod tools;
mod transcript;

use std::path::{Path, PathBuf};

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
        let home = self.home(env)?;
        let chosen = || {
            let settings = crate::install::read_json(&home.join("settings.json")).ok()?;
            let folder = Path::new(settings["sessionDir"].as_str()?);
            let folder = folder
                .strip_prefix("~")
                .map_or(Some(folder.into()), |rest| Some(env.home().ok()?.join(rest)))?;
            // A relative one lies in each project, where only hooks can reach.
            folder.is_absolute().then_some(folder)
        };
        Ok([env.path("PI_CODING_AGENT_SESSION_DIR"), chosen(), Some(home.join("sessions"))]
            .into_iter()
            .flatten()
            .collect())
    }

    fn origin(&self, line: &[u8]) -> Option<Origin> {
        transcript::origin(line)
    }

    fn reader(&self, saved: &[u8]) -> Box<dyn Reader> {
        reading::restore::<transcript::Transcript>(saved)
    }
}
