//! Turns a value as someone typed it into its one stored spelling, or says what is wrong with it.

use jiff::{SignedDuration, ZonedDateTime};

use super::{Key, Kind, NAMED_MARKERS, Setting, Zones, clock, nearest};
use crate::format::printable;
use crate::marker::Template;

/// The most characters that one value may have.
pub const VALUE_LIMIT: usize = 500;
const LARGEST_NUMBER: i64 = 999_999_999;

pub fn validate(key: Key, typed: &str, zones: &Zones) -> Result<String, String> {
    if typed.chars().nth(VALUE_LIMIT).is_some() {
        return Err(format!("it is longer than the limit of {VALUE_LIMIT} characters"));
    }
    if printable(typed).contains('\u{fffd}') {
        return Err("it holds a control character, or text that is not UTF-8".into());
    }
    let setting = key.setting();
    let word = typed.trim().to_lowercase();
    if setting.empty.is_some_and(|empty| word.is_empty() || word == empty) {
        return Ok(String::new());
    }
    match setting.kind {
        Kind::Switch | Kind::Choice | Kind::Color => named(setting, &word),
        Kind::Seconds => seconds(&word).ok_or_else(|| advice(setting)),
        Kind::Count => count(&word).ok_or_else(|| advice(setting)),
        Kind::Format if typed.contains('%') => strftime(typed),
        Kind::Format => named(setting, &word),
        Kind::Zone => zones.find(typed.trim()),
        Kind::Template => template(typed, &word),
    }
}

fn switch(word: &str) -> Option<bool> {
    match word {
        "on" | "true" | "yes" | "y" | "1" | "enabled" => Some(true),
        "off" | "false" | "no" | "n" | "0" | "disabled" => Some(false),
        _ => None,
    }
}

fn named(setting: &Setting, word: &str) -> Result<String, String> {
    let meant = match (setting.kind, switch(word)) {
        (Kind::Switch, Some(on)) => setting.values[usize::from(!on)],
        (Kind::Choice, Some(true)) => "on",
        (Kind::Choice, Some(false)) => "off",
        (Kind::Color, Some(false)) => "none",
        (Kind::Color, _) if word == "grey" => "gray",
        _ => word,
    };
    if setting.values.contains(&meant) {
        return Ok(meant.into());
    }
    let words = || setting.values.iter().copied().chain(setting.empty);
    // `of` is one slip from both `on` and `off`, and likelier to be the one that it begins.
    let begun = words().find(|full| word.len() > 1 && full.starts_with(word));
    let near = begun.or_else(|| nearest(word, words()));
    Err(near.map_or_else(|| advice(setting), |near| format!("did you mean {near}?")))
}

fn advice(setting: &Setting) -> String {
    format!("use {}", setting.accepts())
}

fn seconds(word: &str) -> Option<String> {
    let length = || word.parse::<SignedDuration>().ok().filter(|length| length.subsec_nanos() == 0);
    let seconds = match word {
        "off" | "no" | "false" | "never" | "none" => Some(0),
        _ => word.parse().ok().or_else(|| Some(length()?.as_secs())),
    };
    seconds
        .filter(|seconds| (0..=LARGEST_NUMBER).contains(seconds))
        .map(|seconds| seconds.to_string())
}

fn count(word: &str) -> Option<String> {
    match word.parse() {
        Ok(count @ 1..=LARGEST_NUMBER) => Some(count.to_string()),
        _ => matches!(word, "off" | "none" | "unlimited").then(String::new),
    }
}

fn strftime(typed: &str) -> Result<String, String> {
    match clock::show(typed, &ZonedDateTime::UNIX_EPOCH) {
        Ok(shown) if shown.contains(char::is_control) => {
            Err("a clock is one line, so it cannot hold %n or %t".into())
        }
        Ok(_) => Ok(typed.into()),
        Err(error) => Err(printable(&error.to_string()).into_owned()),
    }
}

fn template(typed: &str, word: &str) -> Result<String, String> {
    match NAMED_MARKERS.iter().find(|marker| marker.name == word) {
        Some(marker) => Ok(marker.template.into()),
        None => match nearest(word, NAMED_MARKERS.iter().map(|marker| marker.name)) {
            Some(name) => Err(format!("did you mean {name}?")),
            None => Template::parse(typed).map(|_| typed.into()).map_err(|error| error.message),
        },
    }
}
