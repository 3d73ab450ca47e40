//! Words that the text reports and the dashboard share.

use jiff::civil::Date;

use super::{Filter, UNNAMED};
use crate::format::count;
use crate::library::Remarks;

const MOST_ROWS_NAMED: usize = 8;

pub fn project(name: Option<&str>) -> &str {
    name.filter(|&name| name != UNNAMED).unwrap_or("(unnamed)")
}

/// `Mon  4 Jan`, always ten columns wide.
pub fn day(date: Date) -> String {
    date.strftime("%a %e %b").to_string()
}

/// `Last 7 days · shop · all clients`.
pub fn scope(filter: &Filter) -> String {
    let name = filter.project.as_deref().map_or("all projects", |name| project(Some(name)));
    let client = filter.client.as_deref().unwrap_or("all clients");
    format!("{} · {name} · {client}", filter.period.label)
}

/// What a reader should know about a report's sources, as sentences.
pub fn remarks(remarks: &Remarks) -> Vec<String> {
    let mut said = remarks.warnings.clone();
    let damage = [(remarks.damaged_files, "file"), (remarks.damaged_lines, "line")];
    for (number, noun) in damage.into_iter().filter(|&(number, _)| number > 0) {
        let damaged = count(number, &format!("damaged {noun}"));
        said.push(format!("Skipped {damaged} in the transcripts; the rest is counted."));
    }
    let rows = &remarks.damaged_plugin_rows;
    if !rows.is_empty() {
        said.push(damaged_rows(rows));
    }
    if remarks.cut_by_limit > 0 {
        said.push(format!(
            "HISTORY_LIMIT has removed {}. To keep all from now on: `timestamps configure \
             --reset=HISTORY_LIMIT`",
            count(remarks.cut_by_limit, "older session")
        ));
    }
    if let Some(setting) = remarks.backfill_stopped_by {
        said.push(format!("Transcripts were not read, because of {setting}."));
    }
    said
}

/// Each `file:line: cause` on a line of its own, under its file.
fn damaged_rows(rows: &[String]) -> String {
    let mut said =
        format!("Skipped {} of the plugin's files:", count(rows.len(), "unreadable row"));
    let mut above = "";
    for row in rows.iter().take(MOST_ROWS_NAMED) {
        let numbered =
            |&(at, _): &(usize, &str)| row[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let Some((at, _)) = row.match_indices(':').find(numbered) else {
            said += &format!("\n{row}");
            continue;
        };
        if std::mem::replace(&mut above, &row[..at]) != above {
            said += &format!("\n{above}");
        }
        said += &format!("\n  line {}", &row[at + 1..]);
    }
    said + if rows.len() > MOST_ROWS_NAMED { "\n  and more" } else { "" }
}
