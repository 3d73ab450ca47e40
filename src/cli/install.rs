//! `timestamps install` and `timestamps uninstall`.

use std::io::Write;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use color_eyre::Result;

use super::doctor::{DIM, TITLE, styled};
use crate::clients;
use crate::doctor::Level;
use crate::install::{Change, Site, binary, consent};
use crate::system::Env;

#[derive(clap::Args)]
pub struct Args {
    /// With none, each client that is found
    #[arg(value_name = "CLIENT", value_parser = PossibleValuesParser::new(clients::names()), ignore_case = true)]
    clients: Vec<String>,
    /// List the changes without making them
    #[arg(long)]
    dry_run: bool,
}

pub fn install(args: &Args, env: &Env) -> Result<ExitCode> {
    let binary = binary::locate(env)?;
    let mut run = Run::new(args, env);
    let sites = args.sites(env)?;
    if sites.is_empty() {
        let names = clients::names().join("|");
        run.say(format!("Found no client to set up. To name one: timestamps install {names}"));
    }
    let is_set_up =
        |site: &Site| site.client.installer().binary(&site.home).is_ok_and(|found| found.is_some());
    let is_first = !sites.iter().any(is_set_up);
    for site in &sites {
        let installer = site.client.installer();
        let conflicts = installer.conflicts(env, &site.home);
        let is_hindered = conflicts.iter().any(|finding| finding.level == Level::Problem);
        let done = if is_hindered {
            "written, but not ready until you fix what follows"
        } else {
            "set up"
        };
        if run
            .carry_out(site, site.plan_install(&binary), done, &format!("already {done}"))
            .is_none()
        {
            continue;
        }
        conflicts.iter().for_each(|finding| run.say(styled(finding)));
        if !args.dry_run {
            installer
                .next_steps(env, &site.home)
                .iter()
                .for_each(|step| run.say(format!("  {step}")));
        }
    }
    if is_first && sites.iter().any(is_set_up) {
        consent::offer_to_keep_names(env)?;
    }
    Ok(run.code)
}

pub fn uninstall(args: &Args, env: &Env) -> Result<ExitCode> {
    let mut run = Run::new(args, env);
    let sites = args.sites(env)?;
    if sites.is_empty() {
        run.say("Found no client, so there is nothing to remove.");
    }
    let mut changes = 0;
    for site in sites {
        changes +=
            run.carry_out(&site, site.plan_uninstall(), "removed", "not set up").unwrap_or(0);
    }
    if changes > 0 && !args.dry_run {
        run.say(
            "Your settings and history are kept. To delete the history: timestamps forget --all",
        );
    }
    Ok(run.code)
}

impl Args {
    fn sites(&self, env: &Env) -> Result<Vec<Site>> {
        let is_chosen = |site: &Site| match &self.clients[..] {
            [] => site.is_found(env),
            named => named.iter().any(|name| name.eq_ignore_ascii_case(site.client.name())),
        };
        let sites = clients::ALL.into_iter().map(|client| Site::of(client, env));
        sites.filter(|site| site.as_ref().map_or(true, is_chosen)).collect()
    }
}

/// Goes through the clients to the end, whether one fails or the reader of the output leaves.
struct Run<'a> {
    env: &'a Env,
    dry_run: bool,
    code: ExitCode,
}

impl<'a> Run<'a> {
    fn new(args: &Args, env: &'a Env) -> Self {
        Self { env, dry_run: args.dry_run, code: ExitCode::SUCCESS }
    }

    fn say(&self, line: impl AsRef<str>) {
        _ = writeln!(anstream::stdout(), "{}", line.as_ref());
    }

    /// The number of changes, or `None` if it failed.
    fn carry_out(
        &mut self,
        site: &Site,
        plan: Result<Vec<Change>>,
        done: &str,
        idle: &str,
    ) -> Option<usize> {
        let title = format!("{TITLE}{}{TITLE:#}", site.client.title());
        let applied = plan.and_then(|changes| {
            changes
                .iter()
                .filter(|_| !self.dry_run)
                .try_for_each(|change| change.apply(&site.home))?;
            Ok(changes)
        });
        let changes = applied.inspect_err(|error| {
            _ = writeln!(anstream::stderr(), "{} {title}: {error:#}", Level::Problem.glyph());
            self.code = ExitCode::FAILURE;
        });
        let changes = changes.ok()?;
        self.say(match changes.len() {
            0 => format!("{title}: {idle}"),
            _ if self.dry_run => format!("{title}: would be {done}"),
            _ => format!("{title}: {done}"),
        });
        for change in &changes {
            let (verb, path) = (change.verb(), self.env.display(&change.path));
            let deed = if self.dry_run { format!("would {verb}") } else { format!("{verb}d") };
            self.say(format!("  {DIM}{deed} {path}{DIM:#}"));
        }
        Some(changes.len())
    }
}
