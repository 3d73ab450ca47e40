//! How long each project's commands have taken, in one small append-only file per project.
//!
//! Writers hold a lock. Readers need none, and sort out repeats themselves, so that teaching a run
//! is one append.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::file::{self, Header};
use super::{CommandStats, Run, RunOutcome, plugin};
use crate::id::Id;
use crate::project::{Project, Salt};
use crate::system::Env;
use crate::system::files::{self, DataDir};
use crate::{DAY, MINUTE, Ms, SECOND};

const KEPT_FOR: Ms = 90 * DAY;
const MOST_ROWS: usize = 2000;
/// Bytes that may be appended to a file before it is compacted.
const GROWTH: u64 = 32 << 10;
const FILE_LIMIT: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_millis(250);
const FORGOTTEN: &str = "forgotten";
const EVERY_PROJECT: &str = "all";

/// Where a project's runs are filed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    pub tag: Id,
    /// Where the plugin's runs are, since it knew a project only by name.
    pub name_tag: Option<Id>,
}

impl Scope {
    pub fn of(salt: Salt, project: &Project) -> Self {
        let name_tag = project.name.as_deref().map(|name| Self::named(salt, name).tag);
        Self { tag: salt.tag(project.id), name_tag }
    }

    /// The runs imported under a name.
    pub fn named(salt: Salt, name: &str) -> Self {
        Self { tag: salt.tag(Id::of("name").with(name)), name_tag: None }
    }

    fn tags(self) -> impl Iterator<Item = Id> {
        std::iter::once(self.tag).chain(self.name_tag)
    }
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub(super) directory: PathBuf,
    /// Names to show for projects that are stored without one, by their name tags.
    lent: HashMap<Id, String>,
}

impl Memory {
    pub fn new(data: &DataDir) -> Self {
        Self { directory: data.join("commands"), lent: HashMap::new() }
    }

    /// Lets reports show, without storing them, these names and those in the plugin's files.
    pub fn lend_names<'a>(
        &mut self,
        env: &Env,
        salt: Salt,
        names: impl IntoIterator<Item = &'a str>,
    ) {
        let names =
            names.into_iter().map(str::to_owned).chain(plugin::read(env).projects.into_keys());
        self.lent.extend(names.map(|name| (Scope::named(salt, &name).tag, name)));
    }

    /// Teaching a run twice changes nothing. `name` is stored, so pass it only with consent.
    pub fn learn(&self, scope: Scope, name: Option<&str>, runs: &[Run], now: Ms) -> io::Result<()> {
        let is_fit = |run: &&Run| run.at >= now - KEPT_FOR && file::is_plausible(run);
        if !runs.iter().any(|run| is_fit(&run)) {
            return Ok(());
        }
        let _lock = self.lock()?;
        let since = self.remembered_since(scope)?;
        let rows = file::rows(runs.iter().filter(is_fit).filter(|run| run.at >= since));
        if rows.is_empty() {
            return Ok(());
        }
        let path = self.path(scope.tag);
        let mut stored = files::open_private(&path, File::options().read(true).append(true))?;
        let mut start = [0; 512];
        let length = stored.read(&mut start)?;
        let old = Header::parse(&String::from_utf8_lossy(&start[..length])).unwrap_or_default();
        refuse_newer(&old)?;
        let header = Header {
            version: file::VERSION,
            name_tag: old.name_tag.or(scope.name_tag),
            name: old.name.clone().or_else(|| name.map(str::to_owned)),
            ..old
        };
        let size = stored.metadata()?.len() + rows.len() as u64;
        if header == old && size <= old.compacted.saturating_add(GROWTH) {
            return stored.write_all(rows.as_bytes());
        }
        drop(stored);
        self.compact(scope.tag, &header, &(self.text(scope.tag)? + &rows), now - KEPT_FOR)
    }

    /// `except` leaves out the call that is being described.
    pub fn stats(
        &self,
        scope: Scope,
        key: &str,
        now: Ms,
        except: Option<Id>,
    ) -> Option<CommandStats> {
        let mut runs = self.runs(scope, now, |text| file::runs_of(text, key));
        runs.retain(|run| Some(run.call) != except);
        CommandStats::of(distinct(runs))
    }

    /// Largest median first.
    pub fn all(&self, scope: Scope, now: Ms) -> Vec<CommandStats> {
        by_key(self.runs(scope, now, file::runs))
    }

    /// The commands of every project that has this name, as one list.
    pub fn called(&self, salt: Salt, name: &str, now: Ms) -> Vec<CommandStats> {
        let imported = Scope::named(salt, name);
        let runs = |tag| self.runs(Scope { tag, name_tag: None }, now, file::runs);
        let ours = self.tags_called(salt, name).into_iter().flat_map(runs);
        by_key(joined(ours.collect(), self.runs(imported, now, file::runs)))
    }

    /// The tags of the projects that have this name, which is itself stored only as a hash.
    pub fn tags_called(&self, salt: Salt, name: &str) -> Vec<Id> {
        let name_tag = Some(Scope::named(salt, name).tag);
        let namesakes =
            self.headers().into_iter().filter(|(_, header)| header.name_tag == name_tag);
        namesakes.map(|(tag, _)| tag).collect()
    }

    /// Each project's tag, name and commands. Imported runs join the project of their name.
    pub fn projects(&self, now: Ms) -> Vec<(Id, Option<String>, Vec<CommandStats>)> {
        let headers = self.headers();
        let is_joined = |tag: Id| headers.values().any(|header| header.name_tag == Some(tag));
        let project = |(&tag, header): (&Id, &Header)| {
            let lent = || self.lent.get(&header.name_tag.unwrap_or(tag)).cloned();
            let commands = self.all(Scope { tag, name_tag: header.name_tag }, now);
            (tag, header.name.clone().or_else(lent), commands)
        };
        let projects = headers.iter().filter(|(tag, _)| !is_joined(**tag)).map(project);
        projects.filter(|(_, _, commands)| !commands.is_empty()).collect()
    }

    /// A file that reports have to leave out, and why.
    pub fn unreadable(&self) -> Option<(PathBuf, io::Error)> {
        self.tags().into_iter().find_map(|tag| Some((self.path(tag), self.text(tag).err()?)))
    }

    /// Forgets the runs before `until` for good: of all projects, or of those with these tags or
    /// name tags.
    pub fn forget(&self, chosen: Option<&[Id]>, until: Ms) -> io::Result<()> {
        let _lock = self.lock()?;
        let is_chosen = |tag: Id| chosen.is_none_or(|chosen| chosen.contains(&tag));
        match chosen {
            Some(tags) => tags.iter().try_for_each(|tag| self.bar(&tag.to_string(), until))?,
            None => self.bar(EVERY_PROJECT, until)?,
        }
        self.tags().into_iter().try_for_each(|tag| {
            let text = self.text(tag)?;
            let header = Header::parse(&text).unwrap_or_default();
            if is_chosen(tag) || header.name_tag.is_some_and(is_chosen) {
                self.compact(tag, &header, &text, until)?;
            }
            Ok(())
        })
    }

    fn runs(&self, scope: Scope, now: Ms, parse: impl Fn(&str) -> Vec<Run>) -> Vec<Run> {
        let read = |tag| self.text(tag).map(|text| parse(&text)).unwrap_or_default();
        let mut runs = joined(read(scope.tag), scope.name_tag.map(read).unwrap_or_default());
        runs.retain(|run| run.at >= now - KEPT_FOR);
        runs
    }

    fn compact(&self, tag: Id, header: &Header, text: &str, since: Ms) -> io::Result<()> {
        let mut runs = file::runs(text);
        runs.retain(|run| run.at >= since);
        let mut runs: Vec<_> = by_key(runs).into_iter().flat_map(|stats| stats.recent).collect();
        if runs.is_empty() {
            return fs::remove_file(self.path(tag));
        }
        runs.sort_by_key(|run| run.at);
        let rows = file::rows(&runs[runs.len().saturating_sub(MOST_ROWS)..]);
        files::replace_private(&self.path(tag), header.above(&rows).as_bytes())
    }

    fn path(&self, tag: Id) -> PathBuf {
        self.directory.join(tag.to_string())
    }

    fn text(&self, tag: Id) -> io::Result<String> {
        let text = files::read_text(&self.path(tag), FILE_LIMIT)?.unwrap_or_default();
        refuse_newer(&Header::parse(&text).unwrap_or_default())?;
        Ok(text)
    }

    fn tags(&self) -> Vec<Id> {
        let entries = fs::read_dir(&self.directory).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
    }

    fn headers(&self) -> BTreeMap<Id, Header> {
        let header = |tag| Some((tag, Header::parse(&self.text(tag).ok()?).unwrap_or_default()));
        self.tags().into_iter().filter_map(header).collect()
    }

    fn lock(&self) -> io::Result<File> {
        let lock = files::open_private(&self.directory.join("lock"), File::options().write(true))?;
        let busy = || io::Error::new(io::ErrorKind::TimedOut, "command memory is busy; try again");
        files::lock(&lock, PATIENCE)?.then_some(lock).ok_or_else(busy)
    }

    fn bar(&self, whom: &str, before: Ms) -> io::Result<()> {
        let row = format!("\n{whom}\t{before}");
        files::append_private(&self.directory.join(FORGOTTEN), row.as_bytes())
    }

    fn remembered_since(&self, scope: Scope) -> io::Result<Ms> {
        let bars =
            files::read_text(&self.directory.join(FORGOTTEN), FILE_LIMIT)?.unwrap_or_default();
        let applies =
            |whom: &str| whom == EVERY_PROJECT || scope.tags().any(|tag| whom.parse() == Ok(tag));
        let bars = bars.lines().filter_map(|row| row.split_once('\t'));
        Ok(bars
            .filter(|bar| applies(bar.0))
            .filter_map(|bar| bar.1.parse().ok())
            .max()
            .unwrap_or(0))
    }
}

fn refuse_newer(header: &Header) -> io::Result<()> {
    if header.version > file::VERSION {
        return Err(io::Error::other("a newer timestamps wrote this command memory; upgrade"));
    }
    Ok(())
}

/// The plugin and a transcript can both have seen a run. The plugin kept no call ids.
fn joined(mut ours: Vec<Run>, mut imported: Vec<Run>) -> Vec<Run> {
    let is_same = |a: &Run, b: &Run| (a.at - b.at).abs() <= 2 * SECOND && a.key == b.key;
    imported.retain(|theirs| !ours.iter().any(|run| is_same(run, theirs)));
    ours.append(&mut imported);
    ours
}

fn by_key(runs: Vec<Run>) -> Vec<CommandStats> {
    let mut keys: BTreeMap<CompactString, Vec<Run>> = BTreeMap::new();
    for run in runs {
        keys.entry(run.key.clone()).or_default().push(run);
    }
    let mut all: Vec<_> = keys.into_values().map(distinct).filter_map(CommandStats::of).collect();
    all.sort_by_key(|stats| Reverse(stats.median_ms));
    all
}

/// One run per call, oldest first. The first telling stands, unless it is a stop at the limit and
/// the call went on to finish.
fn distinct(runs: Vec<Run>) -> Vec<Run> {
    let mut calls: HashMap<Id, Vec<usize>> = HashMap::new();
    let mut kept: Vec<Run> = Vec::new();
    for run in runs {
        let finishes = |stop: &Run, end: &Run| {
            stop.outcome == RunOutcome::Limit
                && end.outcome != RunOutcome::Limit
                && (-MINUTE..DAY).contains(&(end.at - stop.at))
        };
        let is_same = |old: &Run| {
            (old.at - run.at).abs() <= MINUTE || finishes(old, &run) || finishes(&run, old)
        };
        let earlier = calls.entry(run.call).or_default();
        match earlier.iter().copied().find(|&index| is_same(&kept[index])) {
            Some(index) if finishes(&kept[index], &run) => kept[index] = run,
            Some(_) => {}
            None => {
                earlier.push(kept.len());
                kept.push(run);
            }
        }
    }
    kept.sort_by_key(|run| run.at);
    kept
}
