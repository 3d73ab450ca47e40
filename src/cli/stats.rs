//! `timestamps stats`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use color_eyre::Result;
use serde::Serialize;

use super::{WrongCall, reporting};
use crate::library::{Borrow, Library, Origin};
use crate::report::text::{self, Page};
use crate::report::{By, Filter, Period, Report, SessionRow, csv, demo, notes};
use crate::settings::Key;
use crate::system::Env;
use crate::tui::dashboard::{self, Source};
use crate::{clients, history, tui};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Start here: 30m, 12h, 7d, 2w, today, yesterday, 2027-01-04 or 2027-01-04T09:30
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// End here, spelt as for --since. A day that is named is included
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only this project; - is the sessions that have none
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    project: Option<String>,
    /// Only this client; plugin is the Timestamps plugin's history
    #[arg(long, ignore_case = true, value_parser = client_names())]
    client: Option<String>,
    /// Print one table in full
    #[arg(long, ignore_case = true, value_name = "TABLE")]
    by: Option<By>,
    /// Count a wait this long as away, such as 15m; 0 means never [default: IDLE_AFTER]
    #[arg(long, value_name = "LENGTH")]
    idle_after: Option<String>,
    /// Print text, even in a terminal
    #[arg(long, group = "format")]
    plain: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print the table of --by as CSV, or else a timesheet by day
    #[arg(long, group = "format")]
    csv: bool,
    /// Use invented data
    #[arg(long, conflicts_with = "transcripts")]
    demo: bool,
    /// Read these transcripts or folders, or else the clients' own, and store nothing
    #[arg(long, value_name = "PATH", num_args = 0..)]
    transcripts: Option<Vec<PathBuf>>,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    by_session: Option<&'a [SessionRow]>,
    damaged_files: u64,
    damaged_lines: u64,
    damaged_plugin_rows: usize,
    notes: &'a [String],
}

fn client_names() -> PossibleValuesParser {
    PossibleValuesParser::new(clients::names().into_iter().chain([history::plugin::CLIENT]))
}

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let settings = reporting::settings(env, args.idle_after.as_deref())?;
    let (now, zone) = (env.now(), settings.zone());
    let period = Period::parse(args.since.as_deref(), args.until.as_deref(), now, zone);
    let filter = Filter {
        period: period.map_err(WrongCall)?,
        project: args.project,
        client: args.client.map(|client| client.to_ascii_lowercase()),
        idle_after: settings.threshold(Key::IdleAfter),
    };
    let origin = args.transcripts.map_or(Origin::History, Origin::Transcripts);

    let wants_text = args.plain || args.json || args.csv || args.by.is_some();
    if !wants_text && tui::is_possible(env) {
        let source = if args.demo { Source::Demo } else { Source::Library(origin) };
        return dashboard::run(env, settings, source, filter).map(|()| ExitCode::SUCCESS);
    }

    let borrow = match args.by {
        Some(By::Tool) => Borrow::ProjectsAndTools,
        Some(By::Project | By::Session) => Borrow::Projects,
        Some(_) if filter.project.is_some() => Borrow::Projects,
        None if filter.project.is_some() => Borrow::ProjectsAndTools,
        _ => Borrow::Nothing,
    };
    let library = if args.demo {
        Library::of_sessions(demo::sessions(now, zone))
    } else {
        reporting::open(env, &settings, origin.clone(), borrow)?
    };
    let report = Report::compute(&library, &filter, zone)?;
    let origin = (!args.demo).then_some(&origin);
    let notes = notes::Context { library: &library, origin, settings: &settings, filter: &filter };
    let notes = notes.about(&report, args.by)?;

    if args.json {
        reporting::print_json(&Json {
            report: &report,
            by_session: (args.by == Some(By::Session)).then_some(&report.by_session),
            damaged_files: library.remarks.damaged_files,
            damaged_lines: library.remarks.damaged_lines,
            damaged_plugin_rows: library.remarks.damaged_plugin_rows.len(),
            notes: &notes,
        })
    } else if args.csv {
        notes.iter().for_each(|note| _ = writeln!(io::stderr(), "{note}"));
        super::print(csv::table(&report, args.by.unwrap_or(By::Day), zone)?)
    } else {
        let page = if report.is_empty() {
            Page::default()
        } else {
            text::stats(&report, &filter, args.by, zone)
        };
        reporting::print_page(page, &notes, env)
    }
}
