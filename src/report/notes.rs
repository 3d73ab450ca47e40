//! What `stats` says beside its figures: why there are none, and what is missing from them.

use color_eyre::eyre::Result;

use super::{By, Filter, Period, Projects, Report, UNNAMED, day_of, wording};
use crate::format::{count, printable};
use crate::library::{Library, Origin};
use crate::settings::{Key, Settings, nearest};

const MOST_PROJECTS_LISTED: usize = 40;

pub struct Context<'a> {
    pub library: &'a Library,
    /// `None` for the demo.
    pub origin: Option<&'a Origin>,
    pub settings: &'a Settings,
    pub filter: &'a Filter,
}

impl Context<'_> {
    pub fn about(&self, report: &Report, by: Option<By>) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if report.is_empty() {
            notes.push(self.why_empty()?);
        } else if by == Some(By::Tool) && report.total.calls == 0 {
            notes.push("These sessions made no tool calls.".into());
        }
        notes.extend(wording::remarks(&self.library.remarks));
        let misread = self.settings.problems().iter().filter_map(|problem| problem.line).count();
        if misread > 0 {
            let lines = count(misread, "problem");
            notes.push(format!(
                "The settings have {lines}, which may affect this report: `timestamps doctor`"
            ));
        }
        match self.origin {
            None => notes.push("This is a demo: every figure is invented.".into()),
            Some(Origin::History) if !report.is_empty() => notes.extend(self.names_not_kept(by)),
            Some(_) => {}
        }
        Ok(notes)
    }

    fn why_empty(&self) -> Result<String> {
        let Filter { period, project, client, .. } = self.filter;
        if let Some(name) = project.as_deref().filter(|&name| name != UNNAMED) {
            let projects = Projects::of(self.library)?;
            let known = Vec::from_iter(projects.names());
            if !known.contains(&name) {
                return Ok(unknown_project(name, &known));
            }
        }
        let zone = self.settings.zone();
        let report = |filter: Filter| Report::compute(self.library, &filter, zone);
        let ever = report(Filter { period: Period::default(), ..self.filter.clone() })?;
        if let Some((first, last)) =
            ever.by_day.first().zip(ever.by_session.iter().map(|row| row.end).max())
        {
            return Ok(format!(
                "No sessions in this period ({}). There are some from {} to {}: widen --since or \
                 --until, or leave them out.",
                period.label,
                first.date,
                day_of(last, zone)
            ));
        }
        if (project.is_some() || client.is_some()) && !report(Filter::default())?.is_empty() {
            let scope =
                wording::scope(&Filter { period: Period::default(), ..self.filter.clone() });
            return Ok(format!(
                "No sessions match ({}). Leave out --project or --client.",
                printable(&scope)
            ));
        }
        let off = [Key::Enabled, Key::History].into_iter().find(|&key| !self.settings.on(key));
        Ok(match (self.origin, off) {
            (Some(Origin::Transcripts(paths)), _) if !paths.is_empty() => {
                "No sessions of Claude Code, Codex or Pi are in those files. Name their .jsonl \
                 files, or a folder that holds them.".into()
            }
            (Some(Origin::Transcripts(_)), _) => {
                "Claude Code, Codex and Pi have no transcripts here. If yours are elsewhere, name \
                 the folder: `timestamps stats --transcripts PATH`".into()
            }
            _ if self.settings.is_paused() => {
                "No sessions: nothing is recorded until the settings can be read.".into()
            }
            (_, Some(Key::Enabled)) => {
                "No sessions: nothing is recorded while ENABLED is off. Turn it on: `timestamps configure --enabled=on`".into()
            }
            (_, Some(_)) => {
                "No sessions: nothing is recorded while HISTORY is off. `timestamps stats --transcripts` \
                 reports without storing. To keep a history: `timestamps configure --history=on`".into()
            }
            (_, None) if self.library.remarks.some_forgotten => {
                "No sessions: the earlier ones were forgotten. The clients' own files can still be \
                 read, without storing: `timestamps stats --transcripts`".into()
            }
            (_, None) => {
                "No sessions yet. Run `timestamps install`, then work in Claude Code, Codex or Pi. To \
                 see what a report will look like: `timestamps stats --demo`".into()
            }
        })
    }

    fn names_not_kept(&self, by: Option<By>) -> Option<String> {
        let kinds = [
            (Key::Projects, By::Project, "project", "--projects=on"),
            (Key::ToolTiming, By::Tool, "tool", "--tool-timing=on"),
        ];
        let shown =
            |table| by.is_none_or(|by| by == table || (by, table) == (By::Session, By::Project));
        let matters =
            |table| shown(table) || (table == By::Project && self.filter.project.is_some());
        let off =
            kinds.into_iter().filter(|&(key, table, ..)| !self.settings.on(key) && matters(table));
        let (nouns, flags): (Vec<_>, Vec<_>) = off.map(|(.., noun, flag)| (noun, flag)).unzip();
        let source = match nouns.first()? {
            _ if self.library.remarks.names_borrowed => {
                " These come from the transcripts that still exist.".into()
            }
            // The transcripts were asked, and had none to lend.
            _ if by.is_some() || self.filter.project.is_some() => String::new(),
            noun => format!(" --by={noun} reads them from the transcripts that still exist."),
        };
        Some(format!(
            "Names of {}s are not being kept.{source} To keep them: `timestamps configure {}`",
            nouns.join("s and "),
            flags.join(" ")
        ))
    }
}

fn unknown_project(name: &str, known: &[&str]) -> String {
    let guess = nearest(name, known.iter().copied()).map(|guess| format!(" Did you mean {guess}?"));
    let listed = match known.split_at_checked(MOST_PROJECTS_LISTED) {
        _ if known.is_empty() => "No project's name is known yet".into(),
        Some((first, [_, ..])) => {
            format!("Known projects: {} and more; --by=project lists all", first.join(", "))
        }
        _ => format!("Known projects: {}", known.join(", ")),
    };
    printable(&format!("No project is called {name}.{} {listed}.", guess.unwrap_or_default()))
        .into()
}
