//! Sessions in SQLite. Storing one merges it with what is there, so repeats change nothing.

use std::collections::HashSet;
use std::fs::File;

use color_eyre::Result;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;

use super::Damage;
use crate::Ms;
use crate::id::Id;
use crate::timeline::{Claim, Timeline};

pub struct Store {
    pub(super) connection: Connection,
    /// The schemas that hold rows, topmost first. Writes go to the topmost.
    pub(super) layers: &'static [&'static str],
    /// Held by the one process that may write the file.
    pub(super) lock: Option<File>,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub key: Id,
    pub place: Option<Id>,
    pub first: Ms,
    pub last: Ms,
    /// A row of the plugin's history.
    pub imported: bool,
}

impl ToSql for Id {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        self.0.cast_signed().to_sql(assign)
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(|key| Self(key.cast_unsigned()))
    }
}

pub(super) fn blob<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(postcard::from_bytes(row.get_ref(column)?.as_blob().or(Err(Damage))?).or(Err(Damage))?)
}

impl Store {
    pub fn is_lasting(&self) -> bool {
        self.lock.is_some()
    }

    /// Lets other processes write. This one must only read from here on.
    pub fn unlock(&mut self) {
        self.lock = None;
    }

    pub fn begin(&self) -> Result<()> {
        Ok(self.connection.execute_batch("BEGIN")?)
    }

    pub fn commit(&self) -> Result<()> {
        Ok(self.connection.execute_batch("COMMIT")?)
    }

    /// Visits the rows of `query`, in which `{}` stands for the layer. Its first column is the key.
    pub(super) fn each_row(
        &self,
        query: &str,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut covered = HashSet::<Id>::new();
        for layer in self.layers {
            let mut statement = self.connection.prepare(&query.replace("{}", layer))?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                if self.layers.len() == 1 || covered.insert(row.get(0)?) {
                    visit(row)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn value<T: FromSql>(
        &self,
        column: &str,
        table: &str,
        key: Id,
    ) -> Result<Option<T>> {
        for layer in self.layers {
            let query = format!("SELECT {column} FROM {layer}.{table} WHERE key = ?");
            if let Some(value) = self
                .connection
                .prepare_cached(&query)?
                .query_row([key], |row| row.get(0))
                .optional()?
            {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Visits every session that has any work in it.
    pub fn each_entry(&self, mut visit: impl FnMut(Entry, Vec<Claim>)) -> Result<()> {
        self.each_row("SELECT key, place, first, last, imported, claims FROM {}.sessions WHERE first NOT NULL", |row| {
            let entry = Entry { key: row.get(0)?, place: row.get(1)?, first: row.get(2)?, last: row.get(3)?, imported: row.get(4)? };
            visit(entry, blob(row, 5)?);
            Ok(())
        })
    }

    /// The sessions whose own id starts with `prefix`.
    pub fn named(&self, prefix: &str) -> Result<Vec<(Id, String)>> {
        let mut found = Vec::new();
        self.each_row("SELECT key, id FROM {}.sessions WHERE first NOT NULL", |row| {
            let id = row.get_ref(1)?.as_str()?;
            found.extend(
                id.starts_with(prefix)
                    .then(|| id.to_owned())
                    .map(|id| row.get(0).map(|key| (key, id)))
                    .transpose()?,
            );
            Ok(())
        })?;
        Ok(found)
    }

    pub fn has(&self, key: Id) -> Result<bool> {
        Ok(self.value::<Id>("key", "sessions", key)?.is_some())
    }

    /// Still encoded, so that several threads can decode while one reads.
    pub fn encoded(&self, key: Id) -> Result<Option<Vec<u8>>> {
        self.value("timeline", "timelines", key)
    }

    pub fn decode(encoded: Option<Vec<u8>>) -> Result<Option<Timeline>> {
        Ok(encoded.map(|bytes| postcard::from_bytes(&bytes)).transpose().or(Err(Damage))?)
    }

    pub fn timeline(&self, key: Id) -> Result<Option<Timeline>> {
        Self::decode(self.encoded(key)?)
    }

    /// Adds what is new in `timeline` and was not forgotten. False if that is nothing.
    pub fn put(&self, mut timeline: Timeline) -> Result<bool> {
        let key = timeline.header.key();
        if let Some(until) = self.forgotten_until(key)? {
            timeline.drop_before(until);
            if timeline.is_blank() {
                return Ok(false);
            }
        }
        let old = self.encoded(key)?;
        let mut whole = Self::decode(old.clone())?.unwrap_or_default();
        whole.merge(timeline);
        let new = postcard::to_stdvec(&whole)?;
        let is_changed = old.as_ref() != Some(&new);
        if is_changed {
            self.write(&whole, &new)?;
        }
        Ok(is_changed)
    }

    pub(super) fn write(&self, timeline: &Timeline, encoded: &[u8]) -> Result<()> {
        let (header, (first, last)) = (&timeline.header, timeline.extent().unzip());
        let (key, claims) = (header.key(), postcard::to_stdvec(&timeline.claims())?);
        let row = params![
            key,
            &*header.client,
            header.id,
            header.place,
            first,
            last,
            timeline.imported().is_some(),
            claims
        ];
        self.connection
            .prepare_cached("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(row)?;
        self.connection
            .prepare_cached("REPLACE INTO timelines VALUES (?, ?)")?
            .execute(params![key, encoded])?;
        Ok(())
    }
}
