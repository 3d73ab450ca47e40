//! The sessions in the Timestamps plugin's history file, which is only ever read.

use std::collections::HashMap;

use color_eyre::Result;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::Store;
use crate::id::Id;
use crate::system::{Env, files};
use crate::timeline::{Event, Header, PluginRow, Source, Timeline, ToolTotal, What};
use crate::{Ms, SECOND};

/// The name of the client of these sessions, which the plugin did not record.
pub const CLIENT: &str = "plugin";
const FILE_LIMIT: u64 = 64 << 20;

/// Adds the rows that the store lacks. Returns `file:line: cause` for each that cannot be read.
pub fn import(env: &Env, zone: &TimeZone, store: &Store) -> Result<Vec<String>> {
    let (rows, damaged) = read(env, zone);
    let bar = store.backfill_bar()?;
    let mut seen = HashMap::new();
    for (end, local, row) in rows {
        // Rows have no id, and two sessions can leave the very same row.
        let figures = [row.length, row.turns as i64, row.waiting, row.away, row.failed as i64];
        let id = figures.into_iter().fold(Id::of(local.to_string()), Id::with_number);
        let id = id.with_number(*seen.entry(id).and_modify(|times| *times += 1).or_insert(0));
        let header = Header { client: CLIENT.into(), id: id.to_string(), ..Header::default() };
        if bar <= Some(end) && !store.has(header.key())? {
            let mut timeline = Timeline::of(header);
            timeline.apply(Event {
                at: end,
                source: Source::Transcript,
                what: What::Imported(row.into()),
            });
            store.put(timeline)?;
        }
    }
    Ok(damaged)
}

pub fn damaged_rows(env: &Env) -> Vec<String> {
    read(env, &TimeZone::UTC).1
}

fn read(env: &Env, zone: &TimeZone) -> (Vec<(Ms, DateTime, PluginRow)>, Vec<String>) {
    let (mut rows, mut damaged) = (Vec::new(), Vec::new());
    let Ok(path) =
        env.path_or_home("CLAUDE_TIMESTAMP_HISTORY", ".claude/claude-timestamp-history.tsv")
    else {
        return (rows, damaged);
    };
    let text = files::read_text(&path, FILE_LIMIT).unwrap_or_else(|error| {
        damaged.push(format!("{}: {error}", env.display(&path)));
        None
    });
    let text = text.unwrap_or_default();
    for (index, line) in text.trim_end().lines().flat_map(|line| line.split('\r')).enumerate() {
        match parse(line, zone) {
            Ok(row) => rows.push(row),
            Err(cause) => damaged.push(format!("{}:{}: {cause}", env.display(&path), index + 1)),
        }
    }
    (rows, damaged)
}

fn parse(line: &str, zone: &TimeZone) -> Result<(Ms, DateTime, PluginRow), String> {
    let fields: Vec<_> =
        line.trim_end().split('\t').map(|field| field.trim().trim_matches('"')).collect();
    match fields[..] {
        [""] => return Err("it is blank".into()),
        _ if (6..=8).contains(&fields.len()) => {}
        _ => {
            return Err(format!(
                "it has {}, not 6 to 8 with tabs between",
                crate::format::count(fields.len(), "field")
            ));
        }
    }
    let local = fields[0]
        .parse::<DateTime>()
        .ok()
        .filter(|at| (2012..2200).contains(&at.year()) && fields[0].contains(['T', 't']));
    let end = local.and_then(|local| zone.to_timestamp(local).ok());
    let (local, end) = local.zip(end).ok_or("field 1 is not a time such as 2026-11-18T17:40:05")?;
    let [length, turns, waiting, away, failed] = [1, 2, 3, 4, 5].map(|index| {
        number(fields[index]).ok_or_else(|| format!("field {} is not a plausible count", index + 1))
    });
    let ms = |seconds: u64| seconds as Ms * SECOND;
    let tool = |entry: &str| {
        let [calls, seconds, name] = entry.rsplitn(3, ':').map(str::trim).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(ToolTotal {
            name: Some(name).filter(|name| !name.is_empty())?.into(),
            total: ms(number(seconds)?),
            calls: number(calls)?,
        })
    };
    let row = PluginRow {
        length: ms(length?),
        turns: turns?,
        waiting: ms(waiting?),
        away: ms(away?),
        failed: failed?,
        project: fields
            .get(6)
            .filter(|name| !matches!(**name, "" | "-"))
            .map(|name| name.to_string()),
        tools: fields
            .get(7)
            .into_iter()
            .flat_map(|list| list.split(','))
            .filter_map(tool)
            .collect(),
    };
    Ok((end.as_millisecond(), local, row))
}

fn number(field: &str) -> Option<u64> {
    field.parse().ok().filter(|&number| number <= PluginRow::GREATEST_NUMBER)
}
