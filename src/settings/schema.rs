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
    /// A line that the setting governs, where the marker cannot show it.
    pub example: Option<&'static str>,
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
    Clock,
    Marker,
    Colors,
    Session,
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
    /// A value as people read it: `2m` for `120`, `classic` for that template.
    pub fn describe(&self, value: &str) -> String {
        let named = NAMED_MARKERS.iter().find(|marker| marker.template == value);
        match (self.kind, value.parse::<u32>(), named) {
            (Kind::Seconds, Ok(0), _) => "off".into(),
            (Kind::Seconds, Ok(seconds), _) => {
                let units = [(seconds / 3600, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
                units
                    .iter()
                    .filter(|(count, _)| *count > 0)
                    .map(|(count, unit)| format!("{count}{unit}"))
                    .collect()
            }
            (Kind::Switch, ..) => if value == self.values[0] { "on" } else { "off" }.into(),
            (Kind::Template, _, Some(marker)) => marker.name.into(),
            _ => self.spell(value).into(),
        }
    }

    /// What may be typed, in a few words.
    pub fn accepts(&self) -> String {
        let open_ended = match self.kind {
            Kind::Seconds => return "seconds, a length such as 2m, or 0 for never".into(),
            Kind::Template => {
                return "a template, or ".to_owned()
                    + &super::either(
                        &NAMED_MARKERS.iter().map(|marker| marker.name).collect::<Vec<_>>(),
                    );
            }
            Kind::Count => Some("a number from 1 to 999999999"),
            Kind::Format => Some("strftime text such as %H:%M"),
            Kind::Zone => Some("a zone such as Asia/Tokyo, its city"),
            Kind::Switch | Kind::Choice | Kind::Color => None,
        };
        super::either(
            &self.values.iter().copied().chain(open_ended).chain(self.empty).collect::<Vec<_>>(),
        )
    }

    /// A value as a flag would spell it: `local` for an empty zone.
    pub fn spell<'a>(&self, value: &'a str) -> &'a str {
        if value.is_empty() { self.empty.unwrap_or("''") } else { value }
    }
}

impl Group {
    pub const ALL: [Self; 6] =
        [Self::Clock, Self::Marker, Self::Colors, Self::Session, Self::Notes, Self::History];

    pub fn keys(self) -> impl Iterator<Item = Key> {
        Key::all().filter(move |key| key.setting().group == self)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Clock => "Clock",
            Self::Marker => "Marker",
            Self::Colors => "Colours",
            Self::Session => "Session",
            Self::Notes => "Notes",
            Self::History => "History",
        }
    }
}
