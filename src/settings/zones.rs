//! Finding time zones. A hook reads one zone's file; only a search lists the whole database,
//! which takes as long as starting the program.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::tz::{TimeZone, TimeZoneDatabase};

use super::{either, spelling::slips};
use crate::system::{Env, files};

const SYSTEM_DIRECTORY: &str = "/usr/share/zoneinfo";
const REGIONS: [&str; 8] =
    ["Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Pacific"];
const TZIF_LIMIT: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct Zones {
    directory: PathBuf,
    /// The `TZ` variable.
    variable: Option<String>,
    database: Arc<OnceLock<TimeZoneDatabase>>,
}

/// The system's zones, on a machine that runs in UTC.
impl Default for Zones {
    fn default() -> Self {
        Self {
            directory: SYSTEM_DIRECTORY.into(),
            variable: Some("UTC".into()),
            database: Arc::default(),
        }
    }
}

impl Zones {
    pub fn of(env: &Env) -> Self {
        let directory = env.path("CLAUDE_TIMESTAMP_ZONEINFO").or_else(|| env.path("TZDIR"));
        Self {
            directory: directory.unwrap_or_else(|| SYSTEM_DIRECTORY.into()),
            variable: env.raw("TZ").map(|name| name.to_string_lossy().into_owned()),
            database: Arc::default(),
        }
    }

    /// The zone of this exact name, or the machine's own for an empty one.
    pub fn get(&self, name: &str) -> Option<TimeZone> {
        match name {
            "" => self.local(),
            "UTC" => Some(TimeZone::UTC),
            "GMT" => TimeZone::posix("GMT0").ok(),
            _ => read(name, &self.directory.join(name)).or_else(|| self.database().get(name).ok()),
        }
    }

    fn local(&self) -> Option<TimeZone> {
        let Some(variable) = &self.variable else {
            return self.at(Path::new("/etc/localtime")).or_else(|| TimeZone::try_system().ok());
        };
        match variable.trim_start_matches(':') {
            "" => Some(TimeZone::UTC),
            path if path.starts_with('/') => self.at(Path::new(path)),
            name if self.has_file(name) => self.get(name),
            rule => TimeZone::posix(rule).ok().or_else(|| self.get(rule)),
        }
    }

    /// The zone in a file, named after where the file lies or links to.
    fn at(&self, path: &Path) -> Option<TimeZone> {
        let target = std::fs::read_link(path).unwrap_or_else(|_| path.into());
        let target = target.to_string_lossy();
        read(target.rsplit_once("zoneinfo/").map_or("Local", |(_, name)| name), path)
    }

    fn has_file(&self, name: &str) -> bool {
        // The directory's other files begin in lower case, and no zone has a dot.
        let shaped = name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c));
        shaped && self.directory.join(name).is_file()
    }

    fn database(&self) -> &TimeZoneDatabase {
        self.database.get_or_init(|| match TimeZoneDatabase::from_dir(&self.directory) {
            Ok(database) => database,
            Err(_) if self.directory == Path::new(SYSTEM_DIRECTORY) => jiff::tz::db().clone(),
            Err(_) => TimeZoneDatabase::none(),
        })
    }

    /// Every zone's name, in order.
    pub fn names(&self) -> Vec<String> {
        let listed = self.database().available().map(|name| name.as_str().to_owned());
        let mut names: Vec<String> = listed
            .filter(|name| name.starts_with(char::is_uppercase) && !name.contains('.'))
            .collect();
        names.extend(["UTC", "GMT"].map(String::from));
        names.sort();
        names.dedup();
        names
    }

    /// The exact name of the zone that `typed` means: in any case, or only its city.
    pub(super) fn find(&self, typed: &str) -> Result<String, String> {
        if matches!(typed, "UTC" | "GMT") || self.has_file(typed) {
            return Ok(typed.into());
        }
        let wanted = typed.replace(' ', "_");
        if let Some(name) = self.guess(&wanted) {
            return Ok(name);
        }
        let names = self.names();
        let names = || names.iter().map(String::as_str);
        if let Some(name) = names().find(|name| name.eq_ignore_ascii_case(&wanted)) {
            return Ok(name.into());
        }
        let mut cities: Vec<_> =
            names().filter(|name| city(name).eq_ignore_ascii_case(&wanted)).collect();
        // Old names are links to the current ones.
        cities.sort_by_key(|name| self.directory.join(name).is_symlink());
        match cities[..] {
            [] => Err(self.unknown(&wanted, names())),
            [first, ..] if cities.iter().all(|other| self.same_rules(first, other)) => {
                Ok(first.into())
            }
            _ => Err(format!("several zones have that city; did you mean {}?", either(&cities))),
        }
    }

    /// Finds `asia/tokyo` or `tokyo` without listing the database, which every hook would pay for.
    fn guess(&self, wanted: &str) -> Option<String> {
        if wanted.eq_ignore_ascii_case("UTC") {
            return Some("UTC".into());
        }
        let capitalised = |word: &str| {
            let mut letters = word.chars();
            letters
                .next()
                .map(|first| first.to_ascii_uppercase())
                .into_iter()
                .chain(letters)
                .collect::<String>()
        };
        let name: String =
            wanted.to_lowercase().split_inclusive(['/', '_']).map(capitalised).collect();
        if self.has_file(&name) {
            return Some(name);
        }
        let in_regions = REGIONS.iter().map(|region| format!("{region}/{name}"));
        let mut found = in_regions
            .filter(|name| self.has_file(name) && !self.directory.join(name).is_symlink());
        found.next().filter(|_| found.next().is_none())
    }

    /// True of a zone and its old name, such as `Europe/Istanbul` and `Asia/Istanbul`.
    fn same_rules(&self, one: &str, other: &str) -> bool {
        let bytes = |name| std::fs::read(self.directory.join(name)).ok();
        one == other || bytes(one).is_some_and(|rules| Some(rules) == bytes(other))
    }

    fn unknown<'a>(&self, wanted: &str, names: impl Iterator<Item = &'a str>) -> String {
        if self.database().is_definitively_empty() {
            return "this machine has no zone database; install tzdata, or use UTC or local".into();
        }
        let near: Vec<_> = search_zones(wanted, names).into_iter().take(3).collect();
        match near[..] {
            [] => "there is no such zone; use a name such as Asia/Tokyo, its city, or local".into(),
            _ => format!("there is no such zone; did you mean {}?", either(&near)),
        }
    }
}

/// The names that fit what was typed, best first: a city's beginning, then any part.
/// Slips count only where nothing else fits.
pub fn search_zones<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = typed.trim().replace(' ', "_").to_lowercase();
    let by_offset = offset_zone(&wanted);
    let rank = |name: &str| {
        let lower = name.to_lowercase();
        match &by_offset {
            Some(zone) => (zone == name).then_some(0),
            None if city(&lower).starts_with(&wanted) => Some(0),
            None if lower.contains(&wanted) => Some(1),
            None => slips(&wanted, name)
                .or_else(|| slips(city(&wanted), city(name)))
                .map(|slips| 2 + slips),
        }
    };
    let mut found: Vec<_> = names.filter_map(|name| Some((rank(name)?, name))).collect();
    found.sort_by_key(|(rank, _)| *rank);
    let has_exact = found.first().is_some_and(|(rank, _)| *rank < 2);
    found.into_iter().filter(|(rank, _)| !has_exact || *rank < 2).map(|(_, name)| name).collect()
}

fn read(name: &str, path: &Path) -> Option<TimeZone> {
    TimeZone::tzif(name, &files::read_limited(path, TZIF_LIMIT).ok()??).ok()
}

fn city(name: &str) -> &str {
    // `Etc/GMT+9` is nine hours behind, so `GMT+9` must not be taken for its city.
    if name.starts_with("Etc/") { name } else { name.rsplit('/').next().unwrap_or(name) }
}

/// The zone that people mean by `UTC+9`. The database writes its sign the other way round.
fn offset_zone(typed: &str) -> Option<String> {
    let typed = typed.to_uppercase();
    let offset = typed.trim_start_matches("UTC").trim_start_matches("GMT").trim_end_matches(":00");
    Some(format!("Etc/GMT{:+}", -i16::from(offset.parse::<i8>().ok()?)))
}
