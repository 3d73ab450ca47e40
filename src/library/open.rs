//! Brings the history up to date, or where it cannot be written lays what is new over it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use color_eyre::eyre::{Report, Result, bail};

use super::index::Index;
use super::keeper::forget;
use super::{Borrow, Library, Origin, Progress, Remarks, Shelf, Stored, locked};
use crate::cli::WrongCall;
use crate::clients;
use crate::commands::Memory;
use crate::history::backfill::{Backfill, Purpose, Skipped};
use crate::history::{self, Access, Damage, Names, Reason, Store, TranscriptFile};
use crate::project::Salt;
use crate::session::{self, journal};
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::system::files::DataDir;

/// A report soon does without the lock.
const REPORT_PATIENCE: Duration = Duration::from_secs(2);

pub(super) fn clients_transcripts(
    env: &Env,
    is_wanted: impl Fn(&Path) -> bool,
) -> (Vec<TranscriptFile>, u64) {
    let roots = clients::ALL.into_iter().filter_map(|client| client.transcript_roots(env).ok());
    TranscriptFile::under(&roots.flatten().collect::<Vec<_>>(), is_wanted)
}

/// Reads transcripts into a store that leaves nothing behind.
pub(super) fn look(
    env: &Env,
    files: &[TranscriptFile],
    names: Names,
    progress: &Progress,
) -> Result<(Store, Skipped)> {
    let mut store = Store::scratch()?;
    let salt = DataDir::locate(env).ok().and_then(|data| Salt::existing(&data)).unwrap_or_default();
    let skipped =
        Backfill { env, salt, purpose: Purpose::Look(names), progress }.run(&mut store, files)?;
    Ok((store, skipped))
}

fn is_read_only(error: &Report) -> bool {
    let kind = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    matches!(kind, Some(ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem))
}

impl Library {
    pub fn open(
        env: &Env,
        settings: &Settings,
        origin: Origin,
        borrow: Borrow,
        progress: &Progress,
    ) -> Result<Self> {
        if let Origin::Transcripts(paths) = origin {
            return Self::of_transcripts(env, &paths, progress);
        }
        let data = DataDir::locate(env)?;
        let attempt = |access| Self::of_history(env, settings, &data, access, progress);
        let may_write = settings.on(Key::History) && settings.on(Key::Enabled);
        let access = if may_write { Access::Write(REPORT_PATIENCE) } else { Access::Read };
        let mut warnings = Vec::new();
        let mut opened = attempt(access);
        if opened.as_ref().is_err_and(Damage::caused) {
            warnings.push(history::mend(env).map_err(|error| history::explain(error, env))?);
            opened = attempt(access);
        }
        let mut library = opened.or_else(|error| {
            if !is_read_only(&error) {
                warnings.push(format!(
                    "What is new is counted but not stored: {}.",
                    history::explain(error, env)
                ));
            }
            attempt(Access::Read).map_err(|error| history::explain(error, env))
        })?;
        library.remarks.warnings.append(&mut warnings);
        if let Shelf::Stored(stored) = &library.shelf {
            locked(&stored.store).unlock();
        }
        library.borrow_names(settings, borrow, progress)?;
        Ok(library)
    }

    fn of_transcripts(env: &Env, paths: &[PathBuf], progress: &Progress) -> Result<Self> {
        if let Some(missing) = paths.iter().find(|path| !path.exists()) {
            bail!(WrongCall(format!(
                "{} does not exist; name transcripts, or folders of them",
                env.display(missing)
            )));
        }
        let (files, unlisted) = if paths.is_empty() {
            clients_transcripts(env, |_| true)
        } else {
            TranscriptFile::under(paths, |_| true)
        };
        let (store, skipped) = look(env, &files, Names::ALL, progress)?;
        let index = Index::of(&store)?;
        let remarks = Remarks {
            damaged_lines: skipped.lines,
            damaged_files: skipped.files + unlisted,
            ..Remarks::default()
        };
        let stored = Stored {
            env: env.clone(),
            store: Mutex::new(store),
            lender: None,
            index,
            running: Default::default(),
        };
        Ok(Self { shelf: Shelf::Stored(stored.into()), remarks })
    }

    pub(super) fn of_history(
        env: &Env,
        settings: &Settings,
        data: &DataDir,
        access: Access,
        progress: &Progress,
    ) -> Result<Self> {
        let mut store = Store::open(data, access)?;
        let mut remarks = Remarks::default();
        let stops = [
            (Key::Enabled, "ENABLED=off"),
            (Key::History, "HISTORY=off"),
            (Key::Backfill, "BACKFILL=off"),
        ];
        remarks.backfill_stopped_by =
            stops.into_iter().find(|&(key, _)| !settings.on(key)).map(|stop| stop.1);

        store.begin()?;
        let journals = take_journals(env, data, &store, &mut remarks)?;
        if settings.on(Key::Enabled) && settings.on(Key::History) {
            remarks.damaged_plugin_rows = history::plugin::import(env, settings.zone(), &store)?;
        }
        store.commit()?;
        if store.is_lasting() {
            // One that stays is only read again.
            journals
                .into_iter()
                .for_each(|(journal, is_damaged)| _ = journal.retire(data, is_damaged));
        }
        session::sweep(data, |_| false);

        if remarks.backfill_stopped_by.is_none() {
            let unrecorded = journal::unrecorded(data);
            let salt = if store.is_lasting() {
                Salt::load(data)?
            } else {
                Salt::existing(data).unwrap_or_default()
            };
            let memory =
                (store.is_lasting() && settings.on(Key::CommandMemory)).then(|| Memory::new(data));
            let (files, unlisted) = clients_transcripts(env, |_| true);
            let purpose = Purpose::Keep { settings, unrecorded: &unrecorded, memory };
            let skipped = Backfill { env, salt, purpose, progress }.run(&mut store, &files)?;
            remarks.damaged_lines += skipped.lines;
            remarks.damaged_files += skipped.files + unlisted;
        }

        let mut index = Index::of(&store)?;
        remarks.cut_by_limit = store.removed(Reason::Limit)?;
        remarks.some_forgotten = store.removed(Reason::Asked)? > 0;
        if let Some(limit) = settings.history_limit().filter(|&limit| index.entries.len() > limit) {
            index.entries.sort_unstable_by_key(|entry| std::cmp::Reverse((entry.last, entry.key)));
            let cut = index.entries.split_off(limit);
            remarks.cut_by_limit += cut.len() as u64;
            if store.is_lasting() {
                forget(
                    &store,
                    &index,
                    cut.iter().map(|entry| (entry.key, entry.last + 1)),
                    Reason::Limit,
                )?;
            }
        }
        let alive = session::snapshots(data, env.now()).filter(|snapshot| snapshot.is_alive);
        let running = alive
            .filter_map(|snapshot| Some((snapshot.timeline.header.key(), snapshot.now?)))
            .collect();
        let stored =
            Stored { env: env.clone(), store: Mutex::new(store), lender: None, index, running };
        Ok(Self { shelf: Shelf::Stored(stored.into()), remarks })
    }

    pub(super) fn borrow_names(
        &mut self,
        settings: &Settings,
        borrow: Borrow,
        progress: &Progress,
    ) -> Result<()> {
        let kept = Names::kept(settings);
        let tools = borrow == Borrow::ProjectsAndTools && !kept.tools;
        let is_needed = tools || (borrow > Borrow::Nothing && !kept.projects);
        let Shelf::Stored(stored) = &mut self.shelf else { return Ok(()) };
        if is_needed && !stored.index.entries.is_empty() {
            let (files, _) = clients_transcripts(&stored.env, |_| true);
            let names = Names { projects: true, tools, commands: tools };
            let (lender, _) = look(&stored.env, &files, names, progress)?;
            self.remarks.names_borrowed =
                stored.index.entries.iter().any(|entry| lender.has(entry.key).unwrap_or(false));
            stored.lender = Some(Mutex::new(lender));
        }
        Ok(())
    }
}

/// Returns the journals that the store now holds, and whether each has damaged lines.
fn take_journals(
    env: &Env,
    data: &DataDir,
    store: &Store,
    remarks: &mut Remarks,
) -> Result<Vec<(journal::Journal, bool)>> {
    let (mut taken, mut torn) = (Vec::new(), 0);
    for mut journal in journal::all(data) {
        match journal.read() {
            Ok((timeline, damaged)) => {
                if !timeline.is_blank() {
                    store.put(timeline)?;
                }
                torn += damaged;
                taken.push((journal, damaged > 0));
            }
            Err(error) => remarks
                .warnings
                .push(format!("Cannot read {}: {error}.", env.display(&journal.path))),
        }
    }
    if torn > 0 {
        let (lines, folder) = (
            crate::format::count(torn, "damaged journal line"),
            env.display(&data.join(journal::DIRECTORY)),
        );
        remarks.warnings.push(format!("Skipped {lines}, as a full disk leaves them; the rest is counted. The files stay in {folder}."));
    }
    Ok(taken)
}
