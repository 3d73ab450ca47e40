//! `commands` as text.

use super::table::Cell;
use super::table::Column::{Bar, Name, Right};
use super::{Page, muted, strong};
use crate::commands::CommandStats;
use crate::format::{count, precise};
use crate::report::wording;
use crate::timeline::Bucket;

/// Each row is a project's name, which is shown if `by_project`, and one of its commands.
pub fn commands(title: &str, by_project: bool, rows: &[(Option<&str>, &CommandStats)]) -> Page {
    let mut page = Page::default();
    if rows.is_empty() {
        return page;
    }
    page.push(vec![
        strong(title),
        muted(format!(" · {}, by their latest runs", count(rows.len(), "command"))),
    ]);
    let row = |&(project, stats): &(Option<&str>, &CommandStats)| {
        let project = if by_project { wording::project(project) } else { "" };
        let length = |ms| if stats.runs == 0 { String::new() } else { precise(ms) }.into();
        let [runs, failed, stopped] =
            [stats.runs, stats.failed, stats.stopped].map(|n| Cell::unless_zero(n as u64));
        let bar = Cell::bar_of(Bucket::Tools, stats.median_ms);
        let (key, project) = (stats.key.to_string().into(), project.to_owned().into());
        vec![
            key,
            project,
            bar,
            length(stats.median_ms),
            length(stats.last_ms),
            runs,
            failed,
            stopped,
        ]
    };
    let columns = [
        Name("Command"),
        Name("project"),
        Bar,
        Right("median"),
        Right("last"),
        Right("runs"),
        Right("failed"),
        Right("stopped"),
    ];
    page.table(&columns, rows.iter().map(row));
    page
}
