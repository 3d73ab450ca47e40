//! `timestamps configure`: the wizard, one-shot writes and `--show`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use color_eyre::eyre::{Result, bail};
use serde_json::{Value, json};

use super::setting_flags::SettingFlags;
use super::{WrongCall, preview, print};
use crate::format::count;
use crate::marker::Marker;
use crate::settings::{self, Change, Group, Key, Origin, Settings, Target};
use crate::system::Env;
use crate::tui::{text, wizard};

const EXAMPLES: &str = "\
Examples:
  timestamps configure                            Walk through every setting
  timestamps configure --tz=tokyo --display=12h   Change two, and nothing else
  timestamps configure --project --history=off    Record nothing in this project
  timestamps configure --reset=MARKER             Go back to the default
  timestamps configure --show                     See what applies here, and why";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write to this project's file instead of your own
    #[arg(long, conflicts_with = "config")]
    project: bool,
    /// Treat empty values as the plugin's arguments do
    #[arg(long, hide = true)]
    skip_empty: bool,
    /// Remove a setting from the file, or `all` of them
    #[arg(long, value_name = "KEY", value_delimiter = ',', value_parser = keys_named)]
    reset: Vec<Keys>,
    /// Print each value and where it comes from
    #[arg(long)]
    show: bool,
    /// With --show, print JSON
    #[arg(long, requires = "show")]
    json: bool,
    #[command(flatten)]
    flags: SettingFlags,
}

type Keys = Vec<Key>;

fn keys_named(name: &str) -> Result<Keys, String> {
    let by_flag = || Key::all().find(|key| key.setting().flag.eq_ignore_ascii_case(name));
    match Key::named(name).or_else(by_flag) {
        Some(key) => Ok(vec![key]),
        None if name.eq_ignore_ascii_case("all") => Ok(Key::all().collect()),
        None => Err(match Key::nearest(name) {
            Some(key) => format!("there is no such setting; did you mean {key}?"),
            None => "there is no such setting; `timestamps configure --show` lists them".into(),
        }),
    }
}

pub fn run(mut args: Args, env: &Env) -> Result<ExitCode> {
    let target = if args.project { Target::Project } else { Target::User };
    let writes = !(args.flags.is_empty() && args.reset.is_empty());
    if !writes && !args.show {
        return run_wizard(env, target);
    }
    if args.skip_empty {
        args.flags.skip_empty()?;
    }
    let changes = changes(&args, env, target);
    let path =
        (!changes.is_empty()).then(|| settings::write(env, &target, &changes)).transpose()?;
    let settings = Settings::load(env, &env.cwd);
    match path {
        _ if args.json => print(format!("{:#}\n", as_json(env, &settings))),
        _ if args.show => print(listing(env, &settings)),
        Some(path) if !path.exists() => print("This project has no file, so nothing changed.\n"),
        Some(path) => {
            print(receipt(env, &settings, target, &path, changes.iter().map(|(key, _)| *key)))
        }
        None if args.project => bail!("every value is empty, so there is nothing to write"),
        None => print("Every value is empty, so nothing changed.\n"),
    }
}

/// The environment in which `--config=PATH` holds.
pub(super) fn with_file(env: &Env, path: Option<&str>) -> Env {
    let Some(path) = path.filter(|path| !path.is_empty()) else { return env.clone() };
    let inherited: Vec<_> = std::env::vars_os().collect();
    let inherited = inherited.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
    let variables: Vec<_> =
        [(settings::FILE_VARIABLE, path)].into_iter().chain(inherited).collect();
    Env::isolated(env.home().unwrap_or(Path::new("")), &env.cwd, &variables)
}

/// Resets, then the preset, then flags: of two changes to one key, the later holds.
fn changes<'a>(args: &'a Args, env: &Env, target: Target) -> Vec<Change<'a>> {
    let settings = Settings::load(env, &env.cwd);
    // A value that the file may not hold stays in the list, for the write to refuse.
    let reach = |(key, value)| settings.change_to(target, key, value).unwrap_or((key, Some(value)));
    let resets = args.reset.iter().flatten().map(|key| (*key, None));
    let flags = args.flags.values().map(|(key, value)| (key, Some(value)));
    let last: std::collections::BTreeMap<_, _> =
        resets.chain(args.flags.preset_values().map(reach)).chain(flags).collect();
    last.into_iter().collect()
}

fn run_wizard(env: &Env, target: Target) -> Result<ExitCode> {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        bail!(WrongCall(
            "the wizard needs a terminal; without one, pass flags, as in `timestamps configure --tz=tokyo`, or --show".into()
        ));
    }
    match wizard::run(env, target)? {
        Some(saved) if saved.keys.is_empty() => print("Nothing changed.\n"),
        Some(saved) => {
            let settings = Settings::load(env, &env.cwd);
            print(receipt(env, &settings, saved.target, &saved.path, saved.keys.into_iter()))
        }
        None => print("Nothing was saved.\n"),
    }
}

/// What a write did, and what still stands in its way.
fn receipt(
    env: &Env,
    settings: &Settings,
    target: Target,
    path: &Path,
    keys: impl Iterator<Item = Key>,
) -> String {
    let written = settings.after(target, &[]);
    let mut lines = vec![format!("Wrote {}", env.display(path))];
    for key in keys {
        let value = written.spelt(key);
        let remark = match (written.origin(key), settings.spelt(key)) {
            (_, here) if here != value => format!("  (this project sets {here})"),
            (Origin::Default, _) => "  (the default)".into(),
            (origin, _) if origin != target.origin() => "  (your own setting)".into(),
            _ => String::new(),
        };
        lines.push(format!("  {key}={value}{remark}"));
        if let Some(limit) = written.history_limit().filter(|_| key == Key::HistoryLimit) {
            lines.push(format!(
                "    The next report removes all but the newest {} for good.\n    \
                 To keep them all: timestamps configure --reset=HISTORY_LIMIT",
                count(limit, "session")
            ));
        }
    }
    lines.extend(closing(env, settings));
    lines.join("\n") + "\n"
}

fn listing(env: &Env, settings: &Settings) -> String {
    let missing = if settings.has_user_file() { "" } else { " (not there yet)" };
    let shown = |path: Option<&Path>| path.map_or("none".into(), |path| env.display(path));
    let mut lines = vec![
        format!("Your file:     {}{missing}", shown(settings.user_file())),
        format!("Project file:  {}", shown(settings.project_file())),
    ];
    let width = Key::all().map(|key| text::width(settings.spelt(key))).max().unwrap_or(0).min(40);
    for group in Group::ALL {
        lines.push(format!("\n{}", group.title()));
        lines.extend(group.keys().map(|key| {
            let value = settings.spelt(key);
            let gap = " ".repeat(width.saturating_sub(text::width(value)));
            format!("  {key:<16} {value}{gap}  {}", settings.origin(key).name())
        }));
    }
    lines.push(String::new());
    lines.extend(closing(env, settings));
    lines.join("\n") + "\n"
}

/// The marker as it now looks, and whatever needs attention.
fn closing(env: &Env, settings: &Settings) -> Vec<String> {
    let marker = Marker::sample(settings, env.now()).render(settings, preview::prints_color(env));
    let mut lines = vec![match settings.on(Key::Enabled) {
        true => format!("Preview: {marker}"),
        false => "ENABLED is off, so nothing is shown or recorded.".into(),
    }];
    if settings.history_limit_unconfirmed() {
        lines.push(
            "HISTORY_LIMIT=200 came from the plugin and deletes nothing; \
             confirm it with --history-limit=200, or drop it with --reset=HISTORY_LIMIT."
                .into(),
        );
    }
    lines.extend(settings.problems().iter().map(ToString::to_string));
    lines
}

fn as_json(env: &Env, settings: &Settings) -> Value {
    let entry = |key: Key| {
        let setting = key.setting();
        json!({
            "key": setting.name,
            "flag": setting.flag,
            "value": settings.text(key),
            "default": setting.default,
            "origin": settings.origin(key).name(),
            "accepts": setting.accepts(),
            "description": setting.description,
        })
    };
    json!({
        "user_file": settings.user_file().map(Path::to_string_lossy),
        "user_file_exists": settings.has_user_file(),
        "project_file": settings.project_file().map(Path::to_string_lossy),
        "settings": Key::all().map(entry).collect::<Value>(),
        "history_limit_unconfirmed": settings.history_limit_unconfirmed(),
        "problems": settings.problems(),
        "preview": Marker::sample(settings, env.now()).render(settings, false),
    })
}
