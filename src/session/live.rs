//! One hook call's hold on its session: the lock, the clock, and the events that it records.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::state::{State, StateFile};
use super::{errors, journal, recent};
use crate::commands::{Memory, Scope, checks};
use crate::id::Id;
use crate::project::{Project, Salt};
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::system::files::DataDir;
use crate::timeline::{Event, Header, Session, Source, SpanKind, What};
use crate::{Ms, SECOND};

/// A client may write a turn's first records this long before it calls a hook.
pub(super) const LEAD: Ms = 10 * SECOND;
const LONGEST_ID: usize = 256;
const MOST_OPEN_SPANS: usize = 64;

/// Who calls, from where.
pub struct Caller<'a> {
    pub client: &'static str,
    pub session: &'a str,
    pub cwd: &'a Path,
    /// The client's process, where it is known.
    pub process: Option<u32>,
    /// That process may serve other sessions, before and after this one.
    pub shares_process: bool,
}

/// What a reply should carry.
#[derive(Default)]
pub struct Said {
    /// For the model.
    pub notes: Option<String>,
    /// For the user.
    pub messages: Option<String>,
}

pub struct Live<'a> {
    pub env: &'a Env,
    pub settings: &'a Settings,
    /// The instant of this hook on the session's timeline.
    pub now: Ms,
    /// The same on the wall clock, which may have stepped back.
    pub wall: Ms,
    pub(super) cwd: &'a Path,
    pub(super) state: State,
    pub(super) data: Option<DataDir>,
    file: Option<StateFile>,
    pub(super) events: Vec<Event>,
    pub(super) new_turns: Vec<Id>,
    slept: Ms,
    messages: Vec<String>,
    delivers_notes: bool,
    pub(super) is_milestone: bool,
    /// No earlier hook left a state.
    pub(super) is_new: bool,
    pub(super) is_over: bool,
}

impl<'a> Live<'a> {
    /// `None` if timestamps is off here. Where nothing can be stored, the hook still draws.
    pub fn open(env: &'a Env, settings: &'a Settings, caller: &Caller<'a>) -> Option<Self> {
        let clocks = env.clocks();
        if caller.session.is_empty() || caller.session.len() > LONGEST_ID {
            return None;
        }
        let (key, data) =
            (Header::key_of(caller.client, caller.session), DataDir::locate(env).ok());
        if !settings.on(Key::Enabled) {
            // The project's file may be gone by the time of a backfill.
            let is_private = !settings.on(Key::History) || Settings::user(env).on(Key::Enabled);
            let data = data.filter(|_| is_private);
            data.map(|data| journal::leave_unrecorded(&data, key, &[]));
            return None;
        }
        let mut file = data.as_ref().and_then(|data| StateFile::lock(data, key).ok()?);
        let state = match &mut file {
            Some(file) => file.read(),
            None => data.as_ref().and_then(|data| State::peek(data, key)),
        };
        let is_new = state.is_none();
        let mut live = Self {
            env,
            settings,
            now: clocks.wall,
            wall: clocks.wall,
            cwd: caller.cwd,
            state: state.unwrap_or_default(),
            data,
            file,
            events: Vec::new(),
            new_turns: Vec::new(),
            slept: 0,
            messages: Vec::new(),
            delivers_notes: false,
            is_milestone: false,
            is_new,
            is_over: false,
        };
        if is_new {
            live.introduce(caller);
        }
        live.state.process = caller.process.or(live.state.process);
        live.state.shares_process = caller.shares_process;
        live.slept = live.state.clock.advance(clocks);
        live.now += live.state.clock.skew;
        if live.slept > 0 {
            live.record(What::Span {
                kind: SpanKind::Asleep,
                from: live.now - live.slept,
                open: false,
            });
        }
        Some(live)
    }

    fn introduce(&mut self, caller: &Caller) {
        let project = Project::at(self.env, caller.cwd);
        let salt = self.data.as_ref().and_then(|data| Salt::load(data).ok());
        self.state.scope = salt.map(|salt| Scope::of(salt, &project));
        self.state.timeline.header = Header {
            client: caller.client.into(),
            id: caller.session.into(),
            place: self.state.scope.map(|scope| scope.tag),
            project: self.settings.on(Key::Projects).then_some(project),
        };
        self.state.visit = self.now - LEAD;
    }

    /// When something began that the client says took `length`, on a clock that may have slept.
    pub fn began(&self, length: Ms) -> Ms {
        self.now - length - if length < self.slept { self.slept } else { 0 }
    }

    pub fn record(&mut self, what: What) {
        self.record_at(self.now, what);
    }

    pub fn record_at(&mut self, at: Ms, what: What) {
        self.take(Event { at, source: Source::Hook, what });
    }

    /// Takes in what a transcript's tail says of this visit. Earlier work is backfill's.
    pub fn absorb(&mut self, events: Vec<Event>) {
        for mut event in events {
            if event.at < self.state.visit {
                self.state.earlier_work = self.state.earlier_work.max(Some(event.at));
                continue;
            }
            event.at += self.state.clock.skew;
            if let What::Span { from, .. } = &mut event.what {
                *from += self.state.clock.skew;
            }
            self.take(event);
        }
    }

    fn take(&mut self, mut event: Event) {
        let names_tools = self.settings.on(Key::ToolTiming);
        match &mut event.what {
            What::Prompt { turn } | What::Working { turn }
                if !self.state.timeline.has_turn(*turn) =>
            {
                self.new_turns.push(*turn);
            }
            What::CallIssued { tool, .. } => {
                tool.name.take_if(|_| !names_tools);
                tool.key.take_if(|_| !self.settings.on(Key::CommandMemory));
            }
            _ => {}
        }
        self.state.timeline.apply(event.clone());
        if let What::CallIssued { tool, .. } = &mut event.what {
            tool.key.take_if(|_| !names_tools);
        }
        self.events.push(event);
    }

    /// Opens a span. An earlier one of that name lost its end, and is not taken up again.
    pub fn open_span(&mut self, kind: SpanKind, name: &str) {
        self.span_start(name);
        self.extend_span(kind, name);
    }

    /// Shows that the span called `name` is still going.
    pub fn extend_span(&mut self, kind: SpanKind, name: &str) {
        let from = self.span_start(name).unwrap_or(self.now);
        let spans = &mut self.state.open_spans;
        spans.drain(..(spans.len() + 1).saturating_sub(MOST_OPEN_SPANS));
        spans.push((Id::of(name), from));
        self.record(What::Span { kind, from, open: true });
    }

    /// Closes it, and says how long it was, if it was open.
    pub fn close_span(&mut self, kind: SpanKind, name: &str) -> Option<Ms> {
        let from = self.span_start(name)?;
        self.record(What::Span { kind, from, open: false });
        Some(self.now - from)
    }

    fn span_start(&mut self, name: &str) -> Option<Ms> {
        let index = self.state.open_spans.iter().position(|span| span.0 == Id::of(name))?;
        Some(self.state.open_spans.remove(index).1)
    }

    pub fn set_process(&mut self, process: Option<u32>) {
        self.state.process = process;
    }

    pub fn set_unattended(&mut self, unattended: bool) {
        self.state.unattended = unattended;
    }

    /// The newest turns, as they stand.
    pub fn session(&self) -> Session {
        self.state.session(self.now)
    }

    /// Whatever the client's last hook chose to [`keep`](Self::keep).
    pub fn own<T: DeserializeOwned + Default>(&self) -> T {
        postcard::from_bytes(&self.state.own).unwrap_or_default()
    }

    pub fn keep(&mut self, own: &impl Serialize) {
        self.state.own = postcard::to_stdvec(own).unwrap_or_default();
    }

    /// Whether the next hook will know what this one said.
    pub(super) fn is_remembered(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn memory(&self) -> Option<(Memory, Scope)> {
        let data = self.data.as_ref().filter(|_| self.settings.on(Key::CommandMemory));
        data.map(Memory::new).zip(self.state.scope)
    }

    pub(super) fn note(&mut self, note: impl Into<Option<String>>) {
        self.state.notes.extend(note.into().filter(|_| self.settings.on(Key::InjectContext)));
    }

    /// Says that this hook's reply reaches the model.
    pub fn deliver_notes(&mut self) {
        self.delivers_notes = true;
    }

    pub fn tell(&mut self, message: impl Into<Option<String>>) {
        let is_for_someone = |message: &String| !message.is_empty() && !self.state.unattended;
        self.messages.extend(message.into().filter(is_for_someone));
    }

    /// Stores everything and lets go of the lock.
    pub fn close(mut self) -> Said {
        self.review_calls();
        let (mut notes, mut publishing) = (Vec::new(), None);
        if self.delivers_notes {
            (notes, publishing) =
                (std::mem::take(&mut self.state.notes), self.state.publishing.take());
        }
        if let Err(error) = self.store() {
            errors::log(self.env, &format!("cannot store the session: {error}"));
        }
        // This runs git, so it waits until the lock is free.
        let stale =
            |what: String| checks::stale_note(&what, &self.state.checks, self.cwd, self.now);
        notes.extend(publishing.and_then(stale));
        let joined = |parts: Vec<String>, glue| (!parts.is_empty()).then(|| parts.join(glue));
        Said { notes: joined(notes, " "), messages: joined(self.messages, "\n") }
    }

    fn store(&mut self) -> io::Result<()> {
        if self.state.unattended {
            self.new_turns
                .clone()
                .into_iter()
                .for_each(|turn| self.record(What::Unattended { turn }));
        }
        let (Some(data), file) = (&self.data, self.file.take()) else { return Ok(()) };
        let header = &mut self.state.timeline.header;
        header.project.take_if(|_| !self.settings.on(Key::Projects));
        // A pause leaves no mark, so that a backfill can make up for it.
        self.state.unrecorded |= self.settings.is_turned_off(Key::History);
        let recorded = if self.state.unrecorded {
            journal::leave_unrecorded(data, header.key(), &self.new_turns)
        } else if self.events.is_empty() || self.settings.is_paused() {
            Ok(())
        } else {
            journal::append(data, header, &self.events, file.is_some())
        };
        if self.is_milestone {
            recent::update(data, &self.state, self.now)?;
        }
        self.state.trim(self.now, self.settings.threshold(Key::IdleAfter));
        match file {
            Some(file) if self.is_over => file.remove()?,
            Some(file) => file.write(&self.state)?,
            None => {}
        }
        recorded
    }
}
