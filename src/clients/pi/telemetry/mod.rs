//! Local telemetry in pi-telemetry's files and settings.

mod log;

use std::path::PathBuf;

use color_eyre::eyre::{Result, WrapErr, bail, eyre};
use serde_json::{Value, json};

pub use log::Log;

use super::Pi;
use crate::cli::WrongCall;
use crate::clients::Client;
use crate::format::printable;
use crate::install::json::Document;
use crate::settings::{Key, Settings};
use crate::system::{Env, files};

const LEVELS: [&str; 6] = ["DEBUG", "INFO", "WARN", "ERROR", "CRITICAL", "NONE"];
const SETTINGS_LIMIT: u64 = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
struct Choice {
    on: bool,
    /// An index into [`LEVELS`].
    level: usize,
}

fn level_named(name: &str) -> Option<usize> {
    LEVELS.iter().position(|level| level.eq_ignore_ascii_case(name.trim()))
}

fn switch_named(word: &str) -> Option<bool> {
    match &*word.trim().to_ascii_lowercase() {
        "on" | "true" | "yes" => Some(true),
        "off" | "false" | "no" => Some(false),
        _ => None,
    }
}

fn read(env: &Env) -> Result<(PathBuf, Document, Choice)> {
    let path = Pi.home(env)?.join("settings.json");
    let shown = env.display(&path);
    let text =
        files::read_text(&path, SETTINGS_LIMIT).wrap_err_with(|| format!("cannot read {shown}"))?;
    let document =
        Document::parse(text.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n".into()));
    let document = document
        .map_err(|error| eyre!("{shown} is not valid JSON ({error}); mend it and try again"))?;
    let stored = document
        .member(&document.root(), "telemetry")
        .map(|span| document.value(&span))
        .unwrap_or_default();
    // A mode that cannot be understood may have been meant as off.
    let on = match &stored["mode"] {
        Value::Null => stored != false,
        mode => mode.as_bool().or_else(|| switch_named(mode.as_str()?)).unwrap_or(false),
    };
    let level = stored["level"].as_str().and_then(level_named).unwrap_or(1);
    Ok((path, document, Choice { on, level }))
}

pub fn is_on(env: &Env) -> bool {
    read(env).is_ok_and(|(.., choice)| choice.on)
}

/// `/telemetry` with these words: shows the choice, or changes and saves it.
pub fn command(env: &Env, settings: &Settings, words: &str) -> Result<String> {
    let (path, mut document, mut choice) = read(env)?;
    for word in words.split_whitespace() {
        match (switch_named(word), level_named(word)) {
            (Some(on), _) => choice.on = on,
            (_, Some(level)) => choice.level = level,
            _ => bail!(WrongCall(format!(
                "'{}' is no telemetry setting; use on, off or a level ({})",
                printable(word),
                LEVELS.join(", ")
            ))),
        }
    }
    let (mode, level) = (if choice.on { "on" } else { "off" }, LEVELS[choice.level]);
    let unless = if choice.on && !settings.on(Key::Enabled) {
        " (nothing is written while ENABLED=off)"
    } else {
        ""
    };
    if words.trim().is_empty() {
        return Ok(format!("Telemetry: mode={mode}, level={level}{unless}"));
    }
    let root = document.root();
    if !document.value(&root).is_object() {
        bail!("{} does not hold a JSON object; mend it and try again", env.display(&path));
    }
    let old = document.member(&root, "telemetry");
    let mut new =
        old.as_ref().map(|span| document.value(span)).filter(Value::is_object).unwrap_or(json!({}));
    (new["mode"], new["level"]) = (mode.into(), level.into());
    match old {
        Some(span) => document.replace(&span, &new),
        None => document.append(&root, Some("telemetry"), &new),
    }
    files::replace(&path, document.text().as_bytes())?;
    Ok(format!("Telemetry updated: mode={mode}, level={level}{unless}"))
}
