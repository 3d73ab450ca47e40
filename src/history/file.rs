//! The history's file: opening it, its schema version, and what to do when it is damaged.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use color_eyre::eyre::{Report, Result, bail, ensure, eyre};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::Store;
use crate::format::count;
use crate::session::journal;
use crate::system::Env;
use crate::system::files::{self, DataDir};

const FILE: &str = "history.db";
/// Each one brings a history from the version of its index to the next.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
const TABLES: [&str; 4] = ["sessions", "timelines", "sources", "forgotten"];
const BUSY_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Access {
    /// Changes go to temporary tables that lie over the file's.
    Read,
    /// Waits this long for another writer.
    Write(Duration),
}

impl Access {
    /// For a command that has no use without it.
    pub const MUST_WRITE: Self = Self::Write(Duration::from_secs(60));
}

/// A stored value that cannot be decoded.
#[derive(Debug)]
pub struct Damage;

impl std::fmt::Display for Damage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a stored session cannot be decoded")
    }
}

impl std::error::Error for Damage {}

impl Damage {
    pub fn caused(error: &Report) -> bool {
        error.is::<Self>()
            || matches!(code_of(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }
}

fn code_of(error: &Report) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

/// An error from the history, with its file and the fix.
pub fn explain(error: Report, env: &Env) -> Report {
    let fix = match code_of(&error) {
        _ if Damage::caused(&error) => "`timestamps stats` sets it aside and saves what it can",
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "close the program that holds it, and try again"
        }
        Some(ErrorCode::DiskFull) => "free some space, and try again",
        None if !error.is::<std::io::Error>() => return error,
        _ => "check its permissions and the free space, or set TIMESTAMPS_DATA_DIR",
    };
    let path = env.data_dir().unwrap_or_default().join(FILE);
    eyre!("cannot use the history in {}: {error}; {fix}", env.display(&path))
}

fn version_of(connection: &Connection, path: &Path) -> Result<usize> {
    connection.busy_timeout(BUSY_PATIENCE)?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > MIGRATIONS.len() {
        bail!(
            "a newer timestamps wrote {} (version {version}); upgrade timestamps to read it",
            path.display()
        );
    }
    Ok(version as usize)
}

fn open_to_write(path: &Path) -> Result<Connection> {
    files::open_private(path, File::options().append(true))?;
    let connection = Connection::open(path)?;
    let version = version_of(&connection, path)?;
    if version < MIGRATIONS.len() {
        let (steps, latest) = (MIGRATIONS[version..].concat(), MIGRATIONS.len());
        connection
            .execute_batch(&format!("BEGIN; {steps} PRAGMA user_version = {latest}; COMMIT"))?;
    }
    Ok(connection)
}

fn lock(data: &DataDir, patience: Duration) -> Result<File> {
    let lock = files::open_private(&data.join("history.lock"), File::options().write(true))?;
    ensure!(
        files::lock(&lock, patience)?,
        "another timestamps is writing the history; try again when it is done"
    );
    Ok(lock)
}

impl Store {
    pub fn open(data: &DataDir, access: Access) -> Result<Self> {
        let path = data.join(FILE);
        match access {
            Access::Write(patience) => {
                let lock = lock(data, patience)?;
                Ok(Self { connection: open_to_write(&path)?, layers: &["main"], lock: Some(lock) })
            }
            Access::Read if !path.try_exists()? => Self::scratch(),
            Access::Read => {
                let connection =
                    Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
                if version_of(&connection, &path)? == 0 {
                    return Self::scratch();
                }
                connection.execute_batch(
                    &MIGRATIONS.concat().replace("CREATE TABLE", "CREATE TEMP TABLE"),
                )?;
                Ok(Self { connection, layers: &["temp", "main"], lock: None })
            }
        }
    }

    /// An empty one that leaves nothing behind. What outgrows its cache goes to a nameless file.
    pub fn scratch() -> Result<Self> {
        let connection = Connection::open("")?;
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000; {}",
            MIGRATIONS.concat()
        ))?;
        Ok(Self { connection, layers: &["main"], lock: None })
    }
}

/// Sets a damaged history aside, and starts a new one with all that can still be read of it.
pub fn mend(env: &Env) -> Result<String> {
    let data = DataDir::locate(env)?;
    let (_lock, path) = (lock(&data, BUSY_PATIENCE)?, data.join(FILE));
    let aside = files::set_aside(&path)?;
    let new = Store { connection: open_to_write(&path)?, layers: &["main"], lock: None };
    let saved = salvage(&aside, &new)?;
    let (aside, saved) = (env.display(&aside), count(saved, "session"));
    Ok(format!(
        "The history was damaged. It is set aside as {aside}, and {saved} could be saved from it."
    ))
}

fn salvage(aside: &PathBuf, new: &Store) -> Result<u64> {
    let Ok(connection) = Connection::open_with_flags(aside, OpenFlags::SQLITE_OPEN_READ_ONLY)
    else {
        return Ok(0);
    };
    let old = Store { connection, layers: &["main"], lock: None };
    let mut keys = Vec::new();
    // A walk stops at the first bad page, so each table is walked from both ends.
    for (table, order) in TABLES[..2].iter().flat_map(|table| [(table, "ASC"), (table, "DESC")]) {
        let walk = old.connection.prepare(&format!("SELECT key FROM {table} ORDER BY key {order}"));
        _ = walk.and_then(|mut walk| {
            walk.query_map([], |row| row.get(0))?.try_for_each(|key| key.map(|key| keys.push(key)))
        });
    }
    keys.sort_unstable();
    keys.dedup();
    new.begin()?;
    let mut saved = 0;
    for timeline in keys.into_iter().filter_map(|key| old.timeline(key).ok()?) {
        new.put(timeline)?;
        saved += 1;
    }
    _ = old.copy_forgotten(new);
    new.commit()?;
    Ok(saved)
}

/// Removes the files that were set aside as damaged.
pub fn remove_damaged(data: &DataDir) {
    for directory in [data.path(), &data.join(journal::DIRECTORY)] {
        files::remove_where(directory, |name| {
            name.contains(".damaged-") && (name.starts_with(FILE) || name.contains(".jsonl."))
        });
    }
}

/// Reads the whole history, and says what it holds.
pub fn check(env: &Env) -> Result<String> {
    let examine = || {
        let store = Store::open(&DataDir::locate(env)?, Access::Read)?;
        store.begin()?;
        let verdict: String =
            store.connection.query_row("PRAGMA main.quick_check(1)", [], |row| row.get(0))?;
        ensure!(verdict == "ok", Damage);
        let mut keys = Vec::new();
        store.each_entry(|entry, _| keys.push(entry.key))?;
        keys.iter().try_for_each(|&key| store.timeline(key).map(drop))?;
        Ok(format!("{}, intact", count(keys.len(), "session")))
    };
    examine().map_err(|error| explain(error, env))
}
