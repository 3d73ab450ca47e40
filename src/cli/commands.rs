//! `timestamps commands`.

use std::cmp::Reverse;
use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;
use color_eyre::Result;
use serde::Serialize;

use super::reporting;
use crate::commands::{CommandStats, Memory, Scope, plugin};
use crate::library::{Borrow, Origin, Remarks};
use crate::project::{Project, Salt};
use crate::report::{Projects, UNNAMED, text, wording};
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::system::files::DataDir;

const ALL: &str = "all";

#[derive(clap::Args)]
pub struct Args {
    /// A project's name, or all [default: the project that you are in]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    project: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    project: Option<&'a str>,
    all: bool,
    commands: Vec<JsonRow<'a>>,
    damaged_rows: &'a [String],
}

#[derive(Serialize)]
struct JsonRow<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Option<&'a str>>,
    #[serde(flatten)]
    stats: &'a CommandStats,
}

pub fn run(args: &Args, env: &Env) -> Result<ExitCode> {
    let (settings, data, now) = (Settings::user(env), DataDir::locate(env)?, env.now());
    let (here, all) = (Project::at(env, &env.cwd), args.project.as_deref() == Some(ALL));
    let name = args.project.as_deref().or(here.name.as_deref()).filter(|_| !all);
    let plugin = plugin::read(env);
    let mut remarks = Remarks { damaged_plugin_rows: plugin.damaged, ..Remarks::default() };

    // Opening the history teaches the memory what is new in the transcripts.
    let borrow = if all { Borrow::Projects } else { Borrow::Nothing };
    let library = reporting::open(env, &settings, Origin::History, borrow);
    let library = library.map_err(|error| remarks.warnings.push(format!("{error:#}"))).ok();
    remarks.warnings.extend(settings.unread_files());
    let mut memory = Memory::new(&data);
    let may_import =
        [Key::Enabled, Key::History, Key::CommandMemory].iter().all(|&key| settings.on(key));
    if may_import && !plugin.projects.is_empty() {
        match Salt::load(&data) {
            Ok(salt) => memory.import_plugin(env, salt, now),
            Err(error) => remarks.warnings.push(format!(
                "The plugin's commands are left out, since {} cannot be written: {error}",
                env.display(data.path())
            )),
        }
    }

    let salt = Salt::existing(&data).unwrap_or_default();
    let groups = match args.project.as_deref() {
        None => vec![(None, memory.all(Scope::of(salt, &here), now))],
        Some(ALL | UNNAMED) => {
            let known = library.as_ref().map(Projects::of).transpose()?.unwrap_or_default();
            memory.lend_names(env, salt, known.names().into_iter().chain(here.name.as_deref()));
            let projects =
                memory.projects(now).into_iter().map(|(_, name, commands)| (name, commands));
            projects.filter(|(name, _)| all || name.is_none()).collect()
        }
        Some(name) => vec![(None, memory.called(salt, name, now))],
    };
    let mut rows = Vec::new();
    for (name, commands) in &groups {
        rows.extend(commands.iter().map(|stats| (name.as_deref(), stats)));
    }
    rows.sort_by_key(|&(name, stats)| (Reverse(stats.median_ms), name));

    if args.json {
        let commands = rows
            .iter()
            .map(|&(name, stats)| JsonRow { project: all.then_some(name), stats })
            .collect();
        return reporting::print_json(&Json {
            project: name,
            all,
            commands,
            damaged_rows: &remarks.damaged_plugin_rows,
        });
    }
    let mut notes = Vec::from_iter(state(env, rows.is_empty(), name, all));
    notes.extend(wording::remarks(&remarks));
    let title = if all { "All projects" } else { wording::project(name) };
    reporting::print_page(text::commands(title, all, &rows), &notes, env)
}

/// Why the list is empty, or will not grow.
fn state(env: &Env, is_empty: bool, name: Option<&str>, all: bool) -> Option<String> {
    let settings = Settings::load(env, &env.cwd);
    if let Some(key) = [Key::Enabled, Key::CommandMemory].into_iter().find(|&key| !settings.on(key))
    {
        return Some(format!("No new commands are remembered, because of {key}=off."));
    }
    is_empty.then(|| match all {
        true => "No commands are remembered yet. They appear as your agents run them.".into(),
        false => format!(
            "No commands are remembered for {}. For every project: `timestamps commands --project=all`",
            wording::project(name)
        ),
    })
}
