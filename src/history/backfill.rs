//! Brings what is new in many transcripts into a store, in parallel and in bounded memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use color_eyre::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;
use rusqlite::params;

use super::Store;
use super::scan::{Names, Source, TranscriptFile};
use super::store::blob;
use crate::commands::{Memory, Run, Scope};
use crate::id::Id;
use crate::project::{Project, Salt};
use crate::session;
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::timeline::{Header, Outcome, Timeline};

/// Neighbouring files, which tend to be one session's, are read and stored together up to these.
const BATCH_BYTES: u64 = 4 << 20;
const BATCH_FILES: usize = 256;
/// The most work that Ctrl-C can undo.
const COMMIT_EVERY: Duration = Duration::from_secs(1);

pub struct Backfill<'a> {
    pub env: &'a Env,
    pub salt: Salt,
    pub purpose: Purpose<'a>,
    pub progress: &'a ProgressBar,
}

pub enum Purpose<'a> {
    /// For the history, within what the user and each project allow.
    Keep {
        settings: &'a Settings,
        unrecorded: &'a HashMap<Id, HashSet<Id>>,
        memory: Option<Memory>,
    },
    /// For one report. Without tool names, only each file's head is read.
    Look(Names),
}

#[derive(Clone, Copy, Default)]
pub struct Skipped {
    pub lines: u64,
    pub files: u64,
}

/// What follows from the directory that a session ran in.
struct Place {
    project: Project,
    /// `None` if its sessions are not to be recorded.
    names: Option<Names>,
}

#[derive(Default)]
struct Batch {
    timelines: BTreeMap<Id, (Timeline, Arc<Place>)>,
    sources: Vec<(Id, Source)>,
    skipped: Skipped,
}

struct Writer<'a> {
    store: &'a mut Store,
    committed: Instant,
    runs: HashMap<(Scope, Option<String>), Vec<Run>>,
    skipped: Skipped,
}

type Places = Mutex<HashMap<PathBuf, Arc<Place>>>;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Skipped {
    fn add(&mut self, source: &Source) {
        self.lines += source.cursor.damaged_lines;
        self.files += u64::from(source.is_damaged);
    }
}

impl Backfill<'_> {
    pub fn run(&self, store: &mut Store, files: &[TranscriptFile]) -> Result<Skipped> {
        let mut known = HashMap::<Id, Source>::new();
        store.each_row("SELECT key, source FROM {}.sources", |row| {
            known.extend(Some(row.get(0)?).zip(blob(row, 1).ok()));
            Ok(())
        })?;
        let wanted = match self.purpose {
            Purpose::Keep { settings, .. } => Names::kept(settings),
            Purpose::Look(names) => names,
        };
        let mut skipped = Skipped::default();
        let mut batches: Vec<(u64, Vec<_>)> = Vec::new();
        for file in files {
            let source = known.get(&file.key());
            if let Some(source) =
                source.filter(|source| source.is_current(file) && source.names.covers(wanted))
            {
                skipped.add(source);
                continue;
            }
            match batches
                .last_mut()
                .filter(|(bytes, batch)| *bytes < BATCH_BYTES && batch.len() < BATCH_FILES)
            {
                Some((bytes, batch)) => {
                    *bytes += file.length;
                    batch.push((file, source));
                }
                None => batches.push((file.length, vec![(file, source)])),
            }
        }
        if batches.is_empty() {
            return Ok(skipped);
        }
        // Largest first, so that no thread is left alone with a large file at the end.
        batches.sort_by_key(|&(bytes, _)| std::cmp::Reverse(bytes));
        self.progress.set_position(0);
        self.progress.set_length(batches.iter().map(|batch| batch.0).sum());

        let bar = store.backfill_bar()?;
        let mut barred = store.forgotten_turns()?;
        if let Purpose::Keep { unrecorded, .. } = self.purpose {
            barred.extend(unrecorded.values().flatten());
        }
        store.begin()?;
        let writer =
            Mutex::new(Writer { store, committed: Instant::now(), runs: HashMap::new(), skipped });
        let places = Places::default();
        batches.iter().par_bridge().try_for_each(|(_, files)| {
            let mut batch = Batch::default();
            for &(file, source) in files {
                // A file that cannot be opened now is tried again next time.
                let unreadable = self
                    .read(file, source, &places, &mut batch)
                    .is_err_and(|e| e.kind() != std::io::ErrorKind::NotFound);
                batch.skipped.files += u64::from(unreadable);
                self.progress.inc(file.length);
            }
            for (timeline, _) in batch.timelines.values_mut() {
                bar.into_iter().for_each(|until| timeline.drop_before(until));
                timeline.drop_copies(&barred);
            }
            self.store(batch, &writer)
        })?;
        let mut writer = locked(&writer);
        self.commit(&mut writer)?;
        Ok(writer.skipped)
    }

    fn place(&self, cwd: &Path, places: &Places) -> Arc<Place> {
        let find = || {
            let names = match self.purpose {
                Purpose::Look(names) => Some(names),
                Purpose::Keep { settings, .. } => {
                    let here = settings.with_project(self.env, cwd);
                    (here.on(Key::Enabled) && here.on(Key::History)).then(|| Names::kept(&here))
                }
            };
            Arc::new(Place { project: Project::at(self.env, cwd), names })
        };
        locked(places).entry(cwd.into()).or_insert_with(find).clone()
    }

    fn read(
        &self,
        file: &TranscriptFile,
        known: Option<&Source>,
        places: &Places,
        batch: &mut Batch,
    ) -> std::io::Result<()> {
        let opened = File::open(&file.path)?;
        let (client, origin) = match file.origin(&opened) {
            Ok(Some(found)) => found,
            nothing => {
                batch.sources.push((file.key(), file.barren(nothing.is_err())));
                return Ok(());
            }
        };
        let (place, key) =
            (self.place(&origin.cwd, places), Header::key_of(client.name(), &origin.session));
        let is_unrecorded = matches!(self.purpose, Purpose::Keep { unrecorded, .. } if unrecorded.contains_key(&key));
        let Some(names) = place.names.filter(|_| !is_unrecorded) else { return Ok(()) };
        if let Some(known) =
            known.filter(|known| known.is_current(file) && known.names.covers(names))
        {
            batch.skipped.add(known);
            return Ok(());
        }
        let (timeline, _) = batch.timelines.entry(key).or_insert_with(|| {
            let (tag, project) = (self.salt.tag(place.project.id), place.project.clone());
            let header = Header {
                client: client.name().into(),
                id: origin.session,
                place: Some(tag),
                project: Some(project),
            };
            (Timeline::of(header), place)
        });
        if !matches!(self.purpose, Purpose::Look(Names { tools: false, .. })) {
            batch.sources.push((
                file.key(),
                file.read(&opened, client, known, names, &origin.cwd, timeline)?,
            ));
        }
        Ok(())
    }

    fn store(&self, batch: Batch, writer: &Mutex<Writer>) -> Result<()> {
        let (mut timelines, mut runs) = (Vec::new(), Vec::new());
        for (mut timeline, place) in batch.timelines.into_values() {
            let names = place.names.unwrap_or_default();
            if let Purpose::Keep { memory: Some(_), .. } = self.purpose {
                let keyed = timeline
                    .calls
                    .iter()
                    .filter(|(_, call)| call.tool().is_some_and(|tool| tool.key.is_some()));
                let learnt = keyed.filter_map(|(&id, call)| {
                    session::run_of(&call.resolve(id, (0, Outcome::Running), &[])?)
                });
                let name = place.project.name.clone().filter(|_| names.projects);
                runs.push((
                    (Scope::of(self.salt, &place.project), name),
                    learnt.collect::<Vec<_>>(),
                ));
            }
            names.restrict(&mut timeline);
            if !timeline.is_blank() || matches!(self.purpose, Purpose::Look(_)) {
                timelines.push(timeline);
            }
        }

        let writer = &mut *locked(writer);
        timelines.into_iter().try_for_each(|timeline| writer.store.put(timeline).map(drop))?;
        runs.into_iter()
            .for_each(|(project, runs)| writer.runs.entry(project).or_default().extend(runs));
        writer.skipped.lines += batch.skipped.lines;
        writer.skipped.files += batch.skipped.files;
        for (key, source) in &batch.sources {
            writer.skipped.add(source);
            let mut statement =
                writer.store.connection.prepare_cached("REPLACE INTO sources VALUES (?, ?)")?;
            statement.execute(params![key, postcard::to_stdvec(source)?])?;
        }
        if writer.committed.elapsed() >= COMMIT_EVERY {
            self.commit(writer)?;
            writer.store.begin()?;
        }
        Ok(())
    }

    fn commit(&self, writer: &mut Writer) -> Result<()> {
        if let Purpose::Keep { memory: Some(memory), .. } = &self.purpose {
            for ((scope, name), runs) in writer.runs.drain() {
                // Usual times are a convenience, and no reason to fail a report.
                _ = memory.learn(scope, name.as_deref(), &runs, self.env.now());
            }
        }
        writer.committed = Instant::now();
        writer.store.commit()
    }
}
