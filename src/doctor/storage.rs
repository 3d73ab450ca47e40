//! The data directory and what it holds.

use std::io::{self, Write};

use super::Finding;
use crate::clients;
use crate::commands::{self, Memory};
use crate::format::count;
use crate::history;
use crate::system::Env;
use crate::system::files::DataDir;

const MOST_ROWS: usize = 10;

pub fn examine(env: &Env) -> Vec<Finding> {
    let data = match DataDir::locate(env) {
        Ok(data) => data,
        Err(error) => return vec![Finding::of_error(&error)],
    };
    let sessions = match history::check(env) {
        Ok(state) => Finding::ok(format!("history: {state}")),
        Err(error) => Finding::of_error(&error),
    };
    let mut findings = vec![directory(env, &data), sessions, command_memory(env, &data)];
    let damaged =
        [history::plugin::damaged_rows(env), commands::plugin::read(env).damaged].concat();
    let fix = "these rows of the plugin's are left out; correct or delete them";
    findings.extend(Finding::warnings(damaged, MOST_ROWS, fix));
    findings
}

fn directory(env: &Env, data: &DataDir) -> Finding {
    let shown = env.display(data.path());
    let is_agent =
        || clients::ALL.iter().any(|client| env.var(client.session_variable()).is_some());
    match try_writing(data) {
        Ok(()) => Finding::ok(format!("data goes in {shown}")),
        // Hooks run outside the sandbox that the agent's own commands are in.
        Err(error) if error.kind() == io::ErrorKind::ReadOnlyFilesystem && is_agent() => {
            Finding::note(
                format!("{shown} is read-only in this sandbox"),
                "to check it, run timestamps doctor in a terminal",
            )
        }
        Err(error) => Finding::problem(
            format!("cannot write to {shown}, so nothing is recorded: {error}"),
            "check its permissions and the free space, or set TIMESTAMPS_DATA_DIR",
        ),
    }
}

/// Writes to a nameless file in the directory, or where it would be created.
fn try_writing(data: &DataDir) -> io::Result<()> {
    let path = std::path::absolute(data.path())?;
    let nearest = path.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&path);
    tempfile::tempfile_in(nearest)?.write_all(b"\n")
}

fn command_memory(env: &Env, data: &DataDir) -> Finding {
    let memory = Memory::new(data);
    if let Some((path, error)) = memory.unreadable() {
        let message = format!("cannot read the command memory in {}: {error}", env.display(&path));
        return Finding::problem(message, "mend that, or delete the file to start it afresh");
    }
    let projects = memory.projects(env.now());
    let commands: usize = projects.iter().map(|(.., commands)| commands.len()).sum();
    Finding::ok(match commands {
        0 => "command memory is empty".into(),
        _ => format!(
            "command memory has {} of {}",
            count(commands, "command"),
            count(projects.len(), "project")
        ),
    })
}
