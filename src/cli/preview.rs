//! `timestamps preview`: the marker as it would look, with nothing saved.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use color_eyre::eyre::Result;
use jiff::SignedDuration;

use super::WrongCall;
use super::setting_flags::SettingFlags;
use crate::format::printable;
use crate::marker::{self, Marker};
use crate::settings::{self, Settings};
use crate::system::Env;

const EXAMPLES: &str = "\
Examples:
  timestamps preview --marker='%time{ → %elapsed}' --display=12h
  timestamps preview --sample-date='Jan 05' --sample-elapsed=";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The text for %time
    #[arg(long, value_name = "TEXT")]
    sample_time: Option<String>,
    /// The text for %elapsed, such as +4s
    #[arg(long, value_name = "TEXT")]
    sample_elapsed: Option<String>,
    /// The text for %tool
    #[arg(long, value_name = "TEXT")]
    sample_tool: Option<String>,
    /// The text for %date
    #[arg(long, value_name = "TEXT")]
    sample_date: Option<String>,
    #[command(flatten)]
    flags: SettingFlags,
}

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let mut settings = Settings::load(env, &env.cwd);
    for (key, value) in args
        .flags
        .values()
        .chain(args.flags.preset_values().map(|(key, value)| (key, value as &str)))
    {
        settings.set(key, value).map_err(|why| WrongCall(settings::not_valid(key, value, &why)))?;
    }
    let mut parts = Marker::sample(&settings, env.now()).parts(&settings);
    if let Some(text) = &args.sample_elapsed {
        let length = text
            .parse::<SignedDuration>()
            .ok()
            .and_then(|length| length.as_millis().try_into().ok());
        parts.is_slow = length.is_some_and(|length| marker::is_slow(&settings, length));
    }
    for (part, sample) in [
        (&mut parts.time, args.sample_time),
        (&mut parts.elapsed, args.sample_elapsed),
        (&mut parts.tool, args.sample_tool),
        (&mut parts.date, args.sample_date),
    ] {
        if let Some(text) = sample {
            *part = printable(&text).into_owned();
        }
    }
    super::print(parts.render(&settings, prints_color(env)) + "\n")
}

pub(super) fn prints_color(env: &Env) -> bool {
    env.color_choice().unwrap_or_else(|| io::stdout().is_terminal())
}
