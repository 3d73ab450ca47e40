//! `timestamps session` and `timestamps turns`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use color_eyre::Result;

use super::reporting;
use crate::commands::checks;
use crate::format::{count, duration};
use crate::library::{Borrow, Origin};
use crate::project::Salt;
use crate::report::{Detail, UsualTurn, text, wording};
use crate::session::snapshot;
use crate::settings::Key;
use crate::system::Env;

#[derive(clap::Args)]
pub struct Args {
    /// A session's id or the start of it [default: the agent's own, else this project's latest]
    id: Option<String>,
    /// Print text, as without it
    #[arg(long, conflicts_with = "json")]
    plain: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Count a wait this long as away, such as 15m; 0 means never [default: IDLE_AFTER]
    #[arg(long, value_name = "LENGTH")]
    idle_after: Option<String>,
    /// Read these transcripts or folders, or else the clients' own, and store nothing
    #[arg(long, value_name = "PATH", num_args = 0..)]
    transcripts: Option<Vec<PathBuf>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Session,
    Turns,
}

pub fn run(view: View, args: &Args, env: &Env) -> Result<ExitCode> {
    let settings = reporting::settings(env, args.idle_after.as_deref())?;
    let idle_after = settings.threshold(Key::IdleAfter);
    let origin = args.transcripts.clone().map_or(Origin::History, Origin::Transcripts);
    let library = reporting::open(env, &settings, origin, Borrow::Nothing)?;
    let session = library.find(env, args.id.as_deref())?;
    let seen = snapshot(env, session.key()).map(|snapshot| snapshot.checks).unwrap_or_default();
    let detail = Detail::of(&session, idle_after, settings.zone()).with_checks(seen);
    let mut notes = wording::remarks(&library.remarks);
    if session.imported.is_some() {
        notes.insert(
            0,
            "The plugin kept only this session's totals, so it has no turns to list.".into(),
        );
    }
    if args.json {
        library.remarks.warnings.iter().for_each(|warning| _ = writeln!(io::stderr(), "{warning}"));
    }

    if view == View::Turns {
        return match args.json {
            true => reporting::print_json(&serde_json::json!({"turns": detail.turns})),
            false => reporting::print_page(text::turns(&detail), &notes, env),
        };
    }
    let usual = UsualTurn::in_project(&library, &session.header, idle_after)?;
    if args.json {
        let instants: Vec<_> = detail.checks.iter().map(|check| check.at).collect();
        // Another project's files say nothing about this session's checks.
        let comparable = !instants.is_empty() && session.header.place == Salt::place_of(env);
        let changed = comparable.then(|| checks::changed_since(&env.cwd, &instants)).flatten();
        return reporting::print_json(&detail.json(
            &usual,
            changed.as_deref(),
            settings.on(Key::ToolTiming),
        ));
    }
    if let Some((median, p90)) = usual.median_ms.zip(usual.p90_ms) {
        let (turns, median, p90) =
            (count(usual.count, "finished turn"), duration(median), duration(p90));
        notes.insert(0, format!("In this project: {turns}, median {median}, 90% within {p90}."));
    }
    reporting::print_page(text::session(&detail, text::WIDTH), &notes, env)
}
