//! What each setting is. The tables come from `schema.json` and `assets/presets.toml` at build time.

include!(concat!(env!("OUT_DIR"), "/settings.rs"));

#[derive(Debug)]
pub struct Setting {
    pub key: Key,
    /// As the file spells it: `SLOW_AFTER`.
    pub name: &'static str,
    pub flag: &'static str,
    pub group: Group,
    pub label: &'static str,
    pub kind: Kind,
    /// The named values. For a length of time they are only suggestions.
    pub values: &'static [&'static str],
    /// The word that stands for an empty value, where one is allowed.
    pub empty: Option<&'static str>,
    pub default: &'static str,
    pub project: Trust,
    pub description: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Switch,
    Choice,
    Seconds,
    Count,
    Color,
    Format,
    Zone,
    Template,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    General,
    Clock,
    Marker,
    Colors,
    Lines,
    Notes,
    History,
}

/// What a project's file, which anyone may have written, can do with a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Any,
    OffOnly,
    NamedOnly,
    Never,
}

#[derive(Debug)]
pub struct Preset {
    pub name: &'static str,
    pub description: &'static str,
    pub sets: &'static [(Key, &'static str)],
}

#[derive(Debug)]
pub struct NamedMarker {
    pub name: &'static str,
    pub template: &'static str,
}

impl Key {
    pub fn all() -> impl Iterator<Item = Key> + Clone {
        SETTINGS.iter().map(|setting| setting.key)
    }

    pub fn setting(self) -> &'static Setting {
        &SETTINGS[self as usize]
    }

    /// The key that `name` spells, in any case and with `-` or a space for `_`.
    pub fn named(name: &str) -> Option<Key> {
        let plain = |b: u8| if matches!(b, b'-' | b' ') { b'_' } else { b.to_ascii_uppercase() };
        let spells = |key: &str| key.len() == name.len() && name.bytes().map(plain).eq(key.bytes());
        Self::all().find(|key| spells(key.setting().name))
    }

    /// The key that a misspelt `name` most likely means.
    pub fn nearest(name: &str) -> Option<Key> {
        let by_flag = Self::all().find(|key| key.setting().flag.eq_ignore_ascii_case(name));
        let names = Self::all().map(|key| key.setting().name);
        by_flag.or_else(|| Self::named(super::nearest(&name.replace('-', "_"), names)?))
    }

    /// Why a project's file may not hold this valid value, if it may not.
    pub fn project_refusal(self, value: &str) -> Option<String> {
        let Setting { project, values, .. } = self.setting();
        match project {
            Trust::Never => Some(format!("a project cannot set {self}, only your own file can")),
            Trust::OffOnly if value == values[0] => {
                Some(format!("a project can switch {self} off, but not on"))
            }
            Trust::NamedOnly if !values.contains(&value) => Some(format!(
                "this text reaches the model, so a project can only choose {}",
                super::either(values)
            )),
            _ => None,
        }
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.setting().name)
    }
}

impl Setting {
    /// A value as a flag would spell it: `local` for an empty zone.
    pub fn spell<'a>(&self, value: &'a str) -> &'a str {
        if value.is_empty() { self.empty.unwrap_or("''") } else { value }
    }
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::General => "General",
            Self::Clock => "Clock",
            Self::Marker => "Marker",
            Self::Colors => "Colours",
            Self::Lines => "Extras",
            Self::Notes => "Notes",
            Self::History => "History",
        }
    }
}
