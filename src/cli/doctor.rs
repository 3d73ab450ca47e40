//! `timestamps doctor`.

use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use color_eyre::Result;
use serde_json::json;

use crate::VERSION;
use crate::doctor::{self, Finding, Level};
use crate::format::count;
use crate::system::Env;

pub const TITLE: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

#[derive(clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    pub json: bool,
}

pub fn run(args: Args, env: &Env) -> Result<ExitCode> {
    let findings = doctor::examine(env);
    let problems = findings.iter().filter(|finding| finding.level == Level::Problem).count();
    let report = if args.json {
        format!("{:#}", json!({"version": VERSION, "ok": problems == 0, "findings": findings}))
    } else {
        text(&findings, problems)
    };
    // The exit code is the verdict, even if nobody reads to the end.
    _ = writeln!(anstream::stdout(), "{report}");
    Ok(ExitCode::from(u8::from(problems > 0)))
}

fn text(findings: &[Finding], problems: usize) -> String {
    let mut lines = vec![format!("timestamps {VERSION} on {}", std::env::consts::OS)];
    for group in findings.chunk_by(|a, b| a.subject == b.subject) {
        lines.push(format!("\n{TITLE}{}{TITLE:#}", group[0].subject));
        lines.extend(group.iter().map(styled));
    }
    let warnings = findings.iter().filter(|finding| finding.level == Level::Warning).count();
    let problems = if problems == 0 { "No problems".into() } else { count(problems, "problem") };
    let warnings =
        if warnings == 0 { String::new() } else { format!(", {}", count(warnings, "warning")) };
    lines.push(format!("\n{problems}{warnings}."));
    lines.join("\n")
}

/// A finding and its fix, indented to stand under a title.
pub fn styled(finding: &Finding) -> String {
    let style = match finding.level {
        Level::Ok => AnsiColor::Green.on_default(),
        Level::Note => DIM,
        Level::Warning => AnsiColor::Yellow.on_default(),
        Level::Problem => AnsiColor::Red.on_default(),
    };
    let fix =
        finding.fix.as_ref().map(|fix| format!("\n    {DIM}→{DIM:#} {fix}")).unwrap_or_default();
    format!("  {style}{}{style:#} {}{fix}", finding.level.glyph(), finding.message)
}
