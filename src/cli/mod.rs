//! The command line: parsing, dispatch and exit codes. Each command has its own file.

mod commands;
mod configure;
mod doctor;
mod forget;
mod hook;
mod install;
mod legacy;
mod manual;
mod preview;
mod reporting;
mod session;
mod setting_flags;
mod stats;
mod transfer;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use color_eyre::eyre::{Result, bail};

use crate::clients::pi::telemetry;
use crate::settings::Settings;
use crate::system::Env;

const EXAMPLES: &str = "\
Examples:
  timestamps install                   Set up every client that is found
  timestamps                           Open the dashboard
  timestamps configure --tz=tokyo      Change one setting
  timestamps stats --since=7d --json   Last week, for a program
  timestamps stats --by=day --project=shop --idle-after=15m --csv
                                       A timesheet";

/// A clock for Claude Code, Codex and Pi, and a true account of where the time went.
#[derive(Parser)]
#[command(name = "timestamps", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Use this settings file instead of your own, with no project's on top. Hooks ignore it
    #[arg(long, global = true, value_name = "PATH")]
    config: Option<String>,
}

impl Cli {
    fn run(self, env: &Env) -> Result<ExitCode> {
        let command = self.command.unwrap_or_else(|| Command::Stats(stats::Args::default()));
        let file = self.config.filter(|_| !matches!(command, Command::Hook(_)));
        // The defaults might record what the file that was meant turns off.
        if let Some(path) = file.as_deref().map(Path::new)
            && !(path.exists() || matches!(command, Command::Configure(_)))
        {
            bail!(WrongCall(format!(
                "--config={} does not exist; name a settings file",
                env.display(path)
            )));
        }
        command.run(&configure::with_file(env, file.as_deref()))
    }
}

#[derive(Subcommand)]
enum Command {
    /// Set up the hooks and skills of Claude Code, Codex and Pi
    Install(install::Args),
    /// Take the hooks and skills out again, and keep settings and history
    Uninstall(install::Args),
    /// Change settings: with flags, or in a wizard
    Configure(configure::Args),
    /// Print the marker as it would look, without saving anything
    Preview(preview::Args),
    /// Show where the time went: the dashboard in a terminal, else text, JSON or CSV
    Stats(stats::Args),
    /// Show one session: its time, latest turns, slowest tools and checks
    Session(session::Args),
    /// List the turns of one session
    Turns(session::Args),
    /// List the commands that agents run in this project, and how long each takes
    Commands(commands::Args),
    /// Check that everything works, and say how to fix what does not
    Doctor(doctor::Args),
    /// Print the whole history as JSON Lines, for `import` on another machine
    Export,
    /// Merge exported histories into this one; repeating it changes nothing
    Import(transfer::Args),
    /// Remove history or command memory for good
    Forget(forget::Args),
    /// Print one live line for Claude Code's status line, tmux or a prompt
    Statusline,
    /// Show or set Pi's local telemetry
    Telemetry {
        /// on, off, and a level: DEBUG, INFO, WARN, ERROR, CRITICAL or NONE
        #[arg(value_name = "on|off|LEVEL")]
        words: Vec<String>,
    },
    /// Answer one event from a client, on stdin. Always exits 0
    Hook(hook::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

impl Command {
    fn run(self, env: &Env) -> Result<ExitCode> {
        match self {
            Self::Install(args) => install::install(&args, env),
            Self::Uninstall(args) => install::uninstall(&args, env),
            Self::Configure(args) => configure::run(args, env),
            Self::Preview(args) => preview::run(args, env),
            Self::Stats(args) => stats::run(args, env),
            Self::Session(args) => session::run(session::View::Session, &args, env),
            Self::Turns(args) => session::run(session::View::Turns, &args, env),
            Self::Commands(args) => commands::run(&args, env),
            Self::Doctor(args) => doctor::run(args, env),
            Self::Export => transfer::export(env),
            Self::Import(args) => transfer::import(&args, env),
            Self::Forget(args) => forget::run(&args, env),
            Self::Statusline => Ok(hook::status_line(env)),
            Self::Telemetry { words } => {
                print(telemetry::command(env, &Settings::user(env), &words.join(" "))? + "\n")
            }
            Self::Hook(args) => Ok(args.run(env)),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "timestamps", &mut script);
                print(script)
            }
            Self::Man => print(manual::page(Cli::command())?),
        }
    }
}

/// A mistake in how the program was called. It ends the program with exit code 2.
#[derive(Debug)]
pub struct WrongCall(pub String);

impl std::fmt::Display for WrongCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

/// A command's whole output. Unlike `print!`, this does not panic on a closed pipe.
fn print(output: impl AsRef<[u8]>) -> Result<ExitCode> {
    io::stdout().write_all(output.as_ref())?;
    Ok(ExitCode::SUCCESS)
}

pub fn main() -> ExitCode {
    let env = Env::of_process();
    let arguments: Vec<_> = std::env::args_os().collect();
    if let Some(code) = hook::intercept(&arguments, &env) {
        return code;
    }
    let outcome = legacy::rewrite(arguments, env)
        .and_then(|(arguments, env)| Cli::parse_from(arguments).run(&env));
    outcome.unwrap_or_else(|error| {
        let is_closed_pipe = |cause: &(dyn std::error::Error + 'static)| {
            cause.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
        };
        if error.chain().any(is_closed_pipe) {
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "timestamps: {error:#}");
        ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
    })
}
