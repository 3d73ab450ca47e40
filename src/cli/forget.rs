//! `timestamps forget`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use color_eyre::eyre::{Result, WrapErr, bail};

use super::{WrongCall, reporting};
use crate::commands::{Memory, Scope};
use crate::format::{count, local, printable};
use crate::id::Id;
use crate::library::{Borrow, Keeper};
use crate::project::{Project, Salt};
use crate::report::{Filter, Period, Projects, UNNAMED};
use crate::settings::Settings;
use crate::system::Env;
use crate::system::files::DataDir;
use crate::timeline::{Interval, Session};
use crate::{Ms, history, session};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
#[command(
    after_help = "Examples:\n  timestamps forget --project=shop\n  timestamps forget --before=2026-12-01 --yes"
)]
pub struct Args {
    /// This project's sessions and command memory
    #[arg(long, value_name = "NAME", group = "what")]
    project: Option<String>,
    /// What happened before this time, such as 90d or 2026-12-01
    #[arg(long, value_name = "WHEN", group = "what")]
    before: Option<String>,
    /// Command memory only
    #[arg(long, group = "what")]
    commands: bool,
    /// The whole history and all command memory
    #[arg(long, group = "what", conflicts_with_all = ["project", "before", "commands"])]
    all: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

struct Chosen {
    key: Id,
    place: Option<Id>,
    span: Interval,
}

pub fn run(args: &Args, env: &Env) -> Result<ExitCode> {
    let (settings, now) = (Settings::user(env), env.now());
    let period = Period::parse(args.before.as_deref(), None, now, settings.zone());
    let period = period.map_err(|why| WrongCall(why.replace("--since", "--before")))?;
    let until = if args.before.is_some() { period.bounds.from.min(now + 1) } else { now + 1 };
    if !args.yes && !io::stdin().is_terminal() {
        bail!(WrongCall(
            "forget cannot be undone, and there is no terminal to ask in; add --yes".into()
        ));
    }
    let borrow = if args.project.is_some() { Borrow::Projects } else { Borrow::Nothing };
    let keeper =
        reporting::with_progress(|progress| Keeper::open(env, &settings, borrow, progress))?;
    let data = DataDir::locate(env)?;
    let (memory, salt) = (Memory::new(&data), Salt::load(&data)?);
    // Sessions whose name was never kept, and whose transcripts are gone, are known by their tag.
    let mut places: Vec<_> =
        args.project.iter().flat_map(|name| memory.tags_called(salt, name)).collect();
    let here = Project::at(env, &env.cwd);
    places.extend((args.project.is_some() && args.project == here.name).then(|| salt.tag(here.id)));
    let chosen = choose(&keeper, args.project.as_deref(), &places)?;
    places.extend(chosen.iter().filter_map(|session| session.place));
    places.extend(args.project.as_deref().map(|name| Scope::named(salt, name).tag));
    places.sort_unstable();
    places.dedup();

    if let Some(name) = args
        .project
        .as_deref()
        .filter(|name| chosen.is_empty() && memory.called(salt, name, now).is_empty())
    {
        let known =
            Projects::of(&keeper.library)?.names().into_iter().collect::<Vec<_>>().join(", ");
        let known = if known.is_empty() {
            "none has a name yet".into()
        } else {
            format!("the known ones are {}", printable(&known))
        };
        bail!(WrongCall(format!("no project is called '{}'; {known}", printable(name))));
    }
    let keys: Vec<_> = chosen
        .iter()
        .filter(|session| session.span.from < until)
        .map(|session| session.key)
        .collect();
    let cut = chosen
        .iter()
        .filter(|session| session.span.from < until && session.span.to >= until)
        .count();
    let what = describe(args, (keys.len() - cut, cut), until, &settings);
    if !args.yes && !confirm(&what)? {
        return super::print("Nothing was removed.\n");
    }

    let places = args.project.as_ref().map(|_| &places[..]);
    if !args.commands {
        keeper.forget(places.map(|_| &keys[..]), until)?;
    }
    if !args.commands && args.before.is_none() {
        session::forget_recent(&data, places);
    }
    if args.all {
        history::remove_damaged(&data);
    }
    memory
        .forget(places, until)
        .wrap_err("cannot change command memory; check its permissions and the free space")?;
    super::print(format!("Removed {what}.\n"))
}

fn choose(keeper: &Keeper, project: Option<&str>, places: &[Id]) -> Result<Vec<Chosen>> {
    let filter = Filter { project: project.map(str::to_owned), ..Filter::default() };
    let selection = filter.select(&keeper.library)?;
    let add = |chosen: &mut Vec<Chosen>, session: &Session| {
        let place = session.header.place;
        if place.is_some_and(|place| places.contains(&place)) || selection.admits(session) {
            chosen.push(Chosen { key: session.key(), place, span: session.span });
        }
    };
    keeper.library.fold(Interval::ALWAYS, Vec::new, add, |a, b| a.into_iter().chain(b).collect())
}

/// `cut` sessions lose only their beginning.
fn describe(args: &Args, (whole, cut): (usize, usize), until: Ms, settings: &Settings) -> String {
    let mut what = match (args.commands, cut) {
        (true, _) => String::new(),
        (_, 0) => format!("{} and ", count(whole, "session")),
        _ => format!("{}, the beginning of {cut} more, and ", count(whole, "session")),
    };
    what += "the command memory";
    match args.project.as_deref() {
        Some(UNNAMED) => what += " of all projects whose name is unknown",
        Some(name) => what += &format!(" of {}", printable(name)),
        None => {}
    }
    if args.before.is_some() {
        what +=
            &format!(" from before {}", local(until, settings.zone()).strftime("%Y-%m-%d %H:%M"));
    }
    what
}

fn confirm(what: &str) -> Result<bool> {
    write!(io::stderr(), "Remove {what} for good? [y/N] ")?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}
