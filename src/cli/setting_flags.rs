//! The `--KEY=value` flags and `--preset`, built from the schema for `configure` and `preview`.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgMatches, Command};

use super::WrongCall;
use crate::settings::{Key, Kind, PRESETS, Preset, Setting};

const PRESET: &str = "preset";

pub struct SettingFlags {
    pub preset: Option<&'static Preset>,
    given: Vec<(Key, String)>,
}

impl SettingFlags {
    pub fn is_empty(&self) -> bool {
        self.preset.is_none() && self.given.is_empty()
    }

    /// The preset's values that no flag overrides.
    pub fn preset_values(&self) -> impl Iterator<Item = (Key, &'static str)> {
        let sets = self.preset.iter().flat_map(|preset| preset.sets).copied();
        sets.filter(|(key, _)| self.values().all(|(given, _)| given != *key))
    }

    pub fn values(&self) -> impl Iterator<Item = (Key, &str)> {
        self.given.iter().map(|(key, value)| (*key, value.as_str()))
    }

    /// To the plugin, `--color=` asks for nothing, so that a script can pass an unset variable.
    pub fn skip_empty(&mut self) -> Result<(), WrongCall> {
        let empty = self.values().filter(|(_, value)| value.is_empty());
        let inherits = |setting: &&Setting| setting.kind == Kind::Color && setting.empty.is_some();
        if let Some(Setting { flag, .. }) = empty.map(|(key, _)| key.setting()).find(inherits) {
            return Err(WrongCall(format!(
                "--{flag} needs a colour, or inherit to follow the marker"
            )));
        }
        self.given.retain(|(key, value)| !value.is_empty() || *key == Key::Marker);
        Ok(())
    }
}

/// Whether this is the name of one of these flags, without its dashes.
pub fn is_flag(name: &str) -> bool {
    name == PRESET || Key::all().any(|key| key.setting().flag == name || long_name(key) == name)
}

/// `display-format`, which `--display` is short for.
fn long_name(key: Key) -> String {
    key.setting().name.to_lowercase().replace('_', "-")
}

fn flag(key: Key) -> Arg {
    let setting = key.setting();
    let value_name = match setting.kind {
        Kind::Switch => "on|off".into(),
        Kind::Choice => setting.values.join("|"),
        kind => format!("{kind:?}").to_uppercase(),
    };
    let help = format!("{} [default: {}]", setting.description, setting.describe(setting.default));
    Arg::new(setting.name)
        .long(setting.flag)
        .aliases(Some(long_name(key)).filter(|name| name != setting.flag))
        .overrides_with(setting.name)
        .allow_negative_numbers(true)
        .value_name(value_name)
        .long_help(format!("{help}\nTakes {}.", setting.accepts()))
        .help(help)
        .help_heading(setting.group.title())
}

impl clap::Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        let presets =
            PRESETS.iter().map(|preset| PossibleValue::new(preset.name).help(preset.description));
        let preset = Arg::new(PRESET).long(PRESET).value_name("NAME").ignore_case(true);
        let preset = preset.value_parser(PossibleValuesParser::new(presets));
        command
            .arg(preset.help("Start from a preset; other flags apply on top"))
            .args(Key::all().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let value = |id| matches.get_one::<String>(id);
        let named =
            |name: &String| PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name));
        let given = Key::all().filter_map(|key| Some((key, value(key.setting().name)?.clone())));
        Ok(Self { preset: value(PRESET).and_then(named), given: given.collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
