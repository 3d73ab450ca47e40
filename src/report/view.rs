//! The tables that `--by` chooses from.

use super::{Figures, Report, wording};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    Project,
    Tool,
    Day,
    Week,
    Month,
    Client,
    Model,
    Session,
}

impl Report {
    /// The rows of a table that has names, or none.
    pub(super) fn named_rows(&self, by: By) -> Vec<(&str, &Figures)> {
        let rows = match by {
            By::Project => {
                let rows = self.by_project.iter();
                return rows
                    .map(|row| (wording::project(row.name.as_deref()), &row.figures))
                    .collect();
            }
            By::Client => &self.by_client,
            By::Model => &self.by_model,
            _ => return Vec::new(),
        };
        rows.iter().map(|row| (row.name.as_deref().unwrap_or("(unknown)"), &row.figures)).collect()
    }

    /// The rows of a table that has dates, or none.
    pub(super) fn dated_rows(&self, by: By) -> &[super::Dated] {
        match by {
            By::Day => &self.by_day,
            By::Week => &self.by_week,
            By::Month => &self.by_month,
            _ => &[],
        }
    }
}

impl By {
    pub(super) fn noun(self) -> &'static str {
        ["project", "tool", "day", "week", "month", "client", "model", "session"][self as usize]
    }
}
