//! The arguments of the plugin's `setup.sh`, rewritten as our commands before clap sees them.

use std::ffi::OsString;

use color_eyre::eyre::{Result, bail};

use super::{WrongCall, configure, setting_flags};
use crate::system::Env;

/// Each report's flag, and the command that prints it.
const REPORTS: [(&str, &[&str]); 6] = [
    ("--doctor", &["doctor"]),
    ("--show", &["configure", "--show"]),
    ("--commands", &["commands"]),
    ("--turns", &["turns"]),
    ("--session", &["session"]),
    ("--stats", &["stats"]),
];

/// The arguments for clap, and the environment to run them in. A call that begins with a command
/// passes through.
pub fn rewrite(mut arguments: Vec<OsString>, env: Env) -> Result<(Vec<OsString>, Env)> {
    let words: Option<Vec<&str>> = arguments.iter().skip(1).map(|word| word.to_str()).collect();
    let is_ours =
        |first: &&str| !first.starts_with("--") || matches!(*first, "--help" | "--version");
    let is_plugins = |words: &Vec<&str>| match words[..] {
        [] | ["--config", ..] => false,
        _ => !words.iter().find(|word| !word.starts_with("--config=")).is_some_and(is_ours),
    };
    let Some(words) = words.filter(is_plugins) else {
        return Ok((arguments, env));
    };
    let (files, words): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|word| word.starts_with("--config="));
    let env = configure::with_file(&env, files.last().map(|word| &word["--config=".len()..]));
    let command: Vec<_> = command(&words)?.into_iter().map(OsString::from).collect();
    arguments.splice(1.., command);
    Ok((arguments, env))
}

fn command<'a>(words: &[&'a str]) -> Result<Vec<&'a str>> {
    let has = |name: &str| words.iter().any(|word| flag(word) == name);
    let is_filter = |word: &&str| flag(word) == "--since" || word.starts_with("--project=");
    let reports: Vec<_> = REPORTS.iter().filter(|(name, _)| words.contains(name)).collect();
    let (writing, rest): (Vec<&str>, Vec<&str>) = words
        .iter()
        .filter(|word| REPORTS.iter().all(|(name, _)| name != *word))
        .partition(|word| is_setting(word) || matches!(**word, "--only" | "--project"));
    let sets_something = writing.iter().any(|word| is_setting(word));

    let wrong = |why: &str| Err(WrongCall(why.into()).into());
    if has("--pane") {
        return wrong(
            "--pane is gone; `timestamps` opens the dashboard, and every report takes --json",
        );
    }
    if words.contains(&"--project=on") || words.contains(&"--project=off") {
        return wrong(
            "--project=NAME filters a report; to keep project names or not, use --projects=on or --projects=off",
        );
    }
    if has("--only") && !sets_something {
        return wrong("--only needs a setting to write, as in --only --color=cyan");
    }
    let report: &[&str] = match reports[..] {
        // These two describe the settings in effect, so any given beside them go unused.
        [("--doctor" | "--show", command), ..] => return Ok([command, &rest[..]].concat()),
        [(_, command)] | [("--turns", command), ("--session", _)] => command,
        [(one, _), (other, _), ..] => {
            return wrong(&format!("{one} and {other} are two reports; ask for one at a time"));
        }
        [] if words.iter().any(is_filter) => &["stats"],
        [] if sets_something => {
            let kept = words.iter().copied().filter(|word| *word != "--only");
            return Ok(["configure", "--skip-empty"].into_iter().chain(kept).collect());
        }
        [] if words == ["--json"] => {
            return wrong("--json needs a report, as in `timestamps stats --json`");
        }
        [] if words == ["--project"] => {
            bail!("--project has nothing to write; add a setting, as in --project --tz=UTC")
        }
        [] if words.is_empty() => return Ok(vec!["configure"]),
        [] => return Ok([&["stats"], words].concat()),
    };
    if let Some(word) = writing.first() {
        return wrong(&format!(
            "{} changes settings, so it cannot go with a report; run the two separately, or see `timestamps {} --help`",
            flag(word),
            report[0]
        ));
    }
    // The plugin's statistics were always text.
    let plain = report == ["stats"] && !["--plain", "--json", "--csv"].into_iter().any(has);
    Ok([report, if plain { &["--plain"] } else { &[] }, &rest].concat())
}

fn flag(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}

fn is_setting(word: &str) -> bool {
    flag(word)
        .strip_prefix("--")
        .is_some_and(|name| name == "reset" || setting_flags::is_flag(name))
}
