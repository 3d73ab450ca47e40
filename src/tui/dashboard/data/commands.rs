//! Command memory, seen through the dashboard's filters.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use color_eyre::eyre::Result;

use super::{Store, demo};
use crate::Ms;
use crate::commands::{CommandStats, Memory, Run, Scope};
use crate::id::Id;
use crate::library::Origin;
use crate::project::Salt;
use crate::report::{Filter, UNNAMED};
use crate::session::run_of;
use crate::system::files::DataDir;
use crate::timeline::{Interval, Session};
use crate::tui::dashboard::Source;

/// A project's place, its name if one is stored, and its commands.
pub type ProjectCommands = (Id, Option<String>, Vec<CommandStats>);

pub struct Command {
    pub place: Id,
    pub project: Option<String>,
    pub stats: CommandStats,
    /// Its earlier usual time, if it has become slower.
    pub slower_than: Option<Ms>,
}

/// What command memory files a session's project under.
pub fn place_of(session: &Session) -> Id {
    let header = &session.header;
    header.place.or(header.project.as_ref().map(|project| project.id)).unwrap_or_default()
}

/// The stored memory, unless the sessions on show are not the history's.
fn stored(store: &Store) -> Result<Option<(Memory, Salt)>> {
    let Source::Library(Origin::History) = store.source else { return Ok(None) };
    let data = DataDir::locate(&store.env)?;
    Ok(Some((Memory::new(&data), Salt::existing(&data).unwrap_or_default())))
}

fn of_all_projects(store: &mut Store, filter: &Filter) -> Result<Rc<[ProjectCommands]>> {
    let report = store.report(filter)?;
    let Some((mut memory, salt)) = stored(store)? else { return store.taught_commands() };
    memory.lend_names(
        &store.env,
        salt,
        report.by_project.iter().filter_map(|row| row.name.as_deref()),
    );
    Ok(memory.projects(store.env.now()).into())
}

pub fn of_project(store: &mut Store, session: &Session) -> Result<Vec<CommandStats>> {
    let tag = place_of(session);
    let Some((memory, salt)) = stored(store)? else {
        let all = store.taught_commands()?;
        return Ok(all
            .iter()
            .filter(|project| project.0 == tag)
            .flat_map(|project| project.2.clone())
            .collect());
    };
    let name_tag = session.project_name().map(|name| Scope::named(salt, name).tag);
    Ok(memory.all(Scope { tag, name_tag }, store.env.now()))
}

/// What an empty memory would learn from the library's sessions.
pub(super) fn taught(store: &mut Store) -> Result<Vec<ProjectCommands>> {
    let add = |runs: &mut Vec<(Id, Run)>, session: &Session| {
        runs.extend(session.calls().filter_map(run_of).map(|run| (place_of(session), run)));
    };
    let mut runs =
        store.library()?.fold(Interval::ALWAYS, Vec::new, add, |a, b| [a, b].concat())?;
    runs.sort_by(|(p, a), (q, b)| (p, &a.key, a.at).cmp(&(q, &b.key, b.at)));
    if let Source::Demo = store.source {
        demo::thin_out(&mut runs);
    }
    let stats =
        |same: &[(Id, Run)]| CommandStats::of(same.iter().map(|(_, run)| run.clone()).collect());
    let project = |runs: &[(Id, Run)]| {
        (runs[0].0, None, runs.chunk_by(|a, b| a.1.key == b.1.key).filter_map(stats).collect())
    };
    Ok(runs.chunk_by(|a, b| a.0 == b.0).map(project).collect())
}

/// What the sessions that pass a filter say about the memory, which knows no client and often no name.
#[derive(Default)]
struct Seen {
    places: HashMap<Id, (i64, Option<String>)>,
    calls: HashSet<Id>,
}

pub fn matching(store: &mut Store, filter: &Filter) -> Result<Vec<Command>> {
    let (library, projects) = (store.library()?, of_all_projects(store, filter)?);
    let runs = projects.iter().flat_map(|project| &project.2).flat_map(|stats| &stats.recent);
    let known: HashSet<Id> = runs.map(|run| run.call).collect();
    let selection = filter.select(&library)?;
    let note = |places: &mut HashMap<_, _>, place, named: (i64, Option<String>)| {
        if places.get(&place).is_none_or(|old| named > *old) {
            places.insert(place, named);
        }
    };
    let add = |seen: &mut Seen, session: &Session| {
        if selection.admits(session) {
            let name = session.project_name().map(str::to_owned);
            note(
                &mut seen.places,
                place_of(session),
                (name.as_ref().map_or(0, |_| session.span.to), name),
            );
            seen.calls.extend(session.calls().map(|call| call.id).filter(|id| known.contains(id)));
        }
    };
    let merge = |mut all: Seen, more: Seen| {
        more.places.into_iter().for_each(|(place, named)| note(&mut all.places, place, named));
        all.calls.extend(more.calls);
        all
    };
    let seen = library.fold(filter.period.bounds, Seen::default, add, merge)?;

    let passes = |run: &&Run| {
        filter.period.bounds.contains(run.at)
            && (filter.client.is_none() || seen.calls.contains(&run.call))
    };
    let mut commands = Vec::new();
    for (place, stored_name, all) in projects.iter() {
        let in_sessions = seen.places.get(place);
        let project = in_sessions.and_then(|(_, name)| name.clone()).or(stored_name.clone());
        let called = |name: &str| project.as_deref().unwrap_or(UNNAMED) == name;
        if in_sessions.is_some() || filter.project.as_deref().is_none_or(called) {
            commands.extend(all.iter().filter_map(|whole| {
                let stats =
                    CommandStats::of(whole.recent.iter().filter(passes).cloned().collect())?;
                let slower_than = stats.slower_than_before();
                Some(Command { place: *place, project: project.clone(), stats, slower_than })
            }));
        }
    }
    Ok(commands)
}
