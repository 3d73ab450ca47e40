//! The one question that `install` asks.

use std::io::{self, IsTerminal, Write};

use color_eyre::Result;

use crate::settings::{self, Key, Settings, Target};
use crate::system::Env;

const QUESTION: &str = "
Reports take project and tool names from transcripts, which the clients delete.
Keep those names in your history, on this machine only? [y/N] ";

/// Offers to switch on `PROJECTS` and `TOOL_TIMING`, if someone is there to answer.
pub fn offer_to_keep_names(env: &Env) -> Result<()> {
    let settings = Settings::user(env);
    let keys = [Key::Projects, Key::ToolTiming];
    let is_open = settings.on(Key::History) && !keys.iter().all(|&key| settings.on(key));
    if !(is_open && io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Ok(());
    }
    let mut terminal = io::stdout();
    write!(terminal, "{QUESTION}")?;
    terminal.flush()?;
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        let path = settings::write(env, &Target::User, &keys.map(|key| (key, Some("on"))))?;
        writeln!(terminal, "PROJECTS and TOOL_TIMING are on, in {}.", env.display(&path))?;
    } else {
        writeln!(
            terminal,
            "To keep them later: timestamps configure --projects=on --tool-timing=on"
        )?;
    }
    Ok(())
}
