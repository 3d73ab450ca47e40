//! Finding the one session that is meant.

use color_eyre::eyre::{Result, bail};

use super::open::{clients_transcripts, look};
use super::{Library, Progress, Shelf, Stored, locked};
use crate::cli::WrongCall;
use crate::format::printable;
use crate::history::{Access, Names, Store};
use crate::id::Id;
use crate::project::{Project, Salt};
use crate::session::{self, journal};
use crate::system::Env;
use crate::system::files::DataDir;
use crate::timeline::{Header, Session, Timeline};
use crate::{clients, history};

/// One session as its transcripts tell it, names and all. Every client puts the id in the path.
fn from_transcripts(env: &Env, header: &Header) -> Result<Option<Timeline>> {
    let (files, _) = clients_transcripts(env, |path| path.to_string_lossy().contains(&header.id));
    look(env, &files, Names::ALL, &Progress::hidden())?.0.timeline(header.key())
}

/// A running session at this moment, without bringing the whole history up to date.
pub fn glance(env: &Env, key: Id) -> Result<Option<Session>> {
    let Some(snapshot) = session::snapshot(env, key) else { return Ok(None) };
    let data = DataDir::locate(env)?;
    let mut timeline = Timeline::default();
    // The journals first: a report that removes one has put it in the history before.
    for mut journal in journal::all(&data).into_iter().filter(|journal| journal.key == key) {
        timeline.merge(journal.read()?.0);
    }
    let stored = Store::open(&data, Access::Read).and_then(|store| store.timeline(key));
    stored
        .map_err(|error| history::explain(error, env))?
        .into_iter()
        .for_each(|older| timeline.merge(older));
    if timeline.is_blank() {
        timeline = from_transcripts(env, &snapshot.timeline.header)?.unwrap_or_default();
    }
    timeline.merge(snapshot.timeline);
    Ok(Some(timeline.resolve(snapshot.now, |_| false)).filter(|session| !session.is_empty()))
}

impl Library {
    /// The session with this id or start of one, else the one that the client's environment
    /// names, else this project's latest.
    pub fn find(&self, env: &Env, id: Option<&str>) -> Result<Session> {
        let Shelf::Stored(stored) = &self.shelf else { bail!("there is no history to search") };
        if let Some(id) = id {
            return stored.with_id(id);
        }
        let own = |client: &dyn clients::Client| {
            Some(Header {
                client: client.name().into(),
                id: env.var(client.session_variable())?,
                ..Header::default()
            })
        };
        let named: Vec<_> = clients::ALL.into_iter().filter_map(own).collect();
        let sessions = named.iter().map(|header| stored.own(header)).collect::<Result<Vec<_>>>()?;
        // One agent may run another, which then has both variables.
        match sessions
            .into_iter()
            .flatten()
            .max_by_key(|session| session.turns.last().map(|turn| turn.span.from))
        {
            Some(session) => Ok(session),
            None if named.is_empty() => stored.latest_here(),
            None => bail!(WrongCall(
                "this session has no recorded turn yet; if it should, run `timestamps doctor`"
                    .into()
            )),
        }
    }
}

impl Stored {
    fn with_id(&self, id: &str) -> Result<Session> {
        let mut found = locked(&self.store).named(id.trim())?;
        if found.iter().any(|(_, whole)| whole == id) {
            found.retain(|(_, whole)| whole == id);
        }
        let (typed, list) = (printable(id), "`timestamps stats --by=session` lists them");
        match found[..] {
            [(key, _)] => self.named(key)?.ok_or_else(|| {
                WrongCall(format!("session {typed} has no turns of its own")).into()
            }),
            [] => bail!(WrongCall(format!("no session's id starts with '{typed}'; {list}"))),
            _ => bail!(WrongCall(format!(
                "{} sessions have an id that starts with '{typed}'; give more of it, as {list}",
                found.len()
            ))),
        }
    }

    fn latest_here(&self) -> Result<Session> {
        let salt = Salt::existing(&DataDir::locate(&self.env)?).unwrap_or_default();
        let place = Some(salt.tag(Project::at(&self.env, &self.env.cwd).id));
        let mut here: Vec<_> =
            self.index.entries.iter().filter(|entry| entry.place == place).collect();
        here.sort_unstable_by_key(|entry| (entry.last, entry.key));
        let latest = here.iter().rev().find_map(|entry| self.named(entry.key).transpose());
        let nothing = "no session is recorded in this project; give an id from `timestamps stats --by=session`";
        latest.unwrap_or_else(|| bail!(WrongCall(nothing.into())))
    }

    fn named(&self, key: Id) -> Result<Option<Session>> {
        let Some(timeline) = self.timeline(key).map_err(|error| self.explain(error))? else {
            return Ok(None);
        };
        self.finish(timeline, self.running.get(&key).copied())
    }

    /// The caller's own session is running, even if its sandbox hides the client's process, and
    /// is told even if it is not being recorded.
    fn own(&self, header: &Header) -> Result<Option<Session>> {
        let snapshot = session::snapshot(&self.env, header.key());
        let mut timeline = match self.timeline(header.key()).map_err(|error| self.explain(error))? {
            Some(timeline) => timeline,
            None => {
                from_transcripts(&self.env, header)?.unwrap_or_else(|| Timeline::of(header.clone()))
            }
        };
        let now = snapshot.as_ref().map_or(Some(self.env.now()), |snapshot| snapshot.now);
        snapshot.into_iter().for_each(|snapshot| timeline.merge(snapshot.timeline));
        self.finish(timeline, now)
    }

    fn finish(&self, mut timeline: Timeline, now: Option<crate::Ms>) -> Result<Option<Session>> {
        let lacks_tools =
            timeline.calls.values().any(|call| call.tool().is_some_and(|tool| tool.name.is_none()));
        if timeline.imported().is_none() && (lacks_tools || timeline.header.project.is_none()) {
            from_transcripts(&self.env, &timeline.header)?
                .into_iter()
                .for_each(|named| timeline.adopt_names(named));
        }
        Ok(Some(self.resolve(&timeline, now)).filter(|session| !session.is_empty()))
    }
}
