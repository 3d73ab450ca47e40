//! What happens when a session starts, is resumed or compacted, and ends.

use std::fs;
use std::path::Path;

use super::live::LEAD;
use super::state::{State, StateFile};
use super::tally::Tally;
use super::{Live, lines, notes, recent};
use crate::commands::usually_slow_note;
use crate::project::Salt;
use crate::settings::Key;
use crate::system::files;
use crate::timeline::{Ending, Outcome, Turn};
use crate::{HOUR, Ms};

/// A shorter absence is not worth a note.
const WORTH_A_NOTE: Ms = HOUR;

pub enum Start {
    /// With the end of the project's previous session, if the client's files tell it.
    New {
        previous: Option<Ms>,
    },
    /// With its last activity, if the client tells it.
    Resumed {
        last_activity: Option<Ms>,
    },
    Cleared,
    Compacted,
}

/// When a transcript beside `transcript` was last written to.
pub fn newest_sibling(transcript: &Path) -> Option<Ms> {
    let is_other =
        |path: &Path| path != transcript && path.extension().is_some_and(|end| end == "jsonl");
    let others =
        fs::read_dir(transcript.parent()?).ok()?.flatten().filter(|entry| is_other(&entry.path()));
    others.filter_map(|entry| entry.metadata().ok()).map(|file| files::modified_ms(&file)).max()
}

impl Live<'_> {
    /// `skill` is the name by which this client's model knows the time-awareness skill.
    pub fn start(&mut self, start: Start, skill: &str) {
        let settings = self.settings;
        let is_long_ago = |at: &Ms, now: Ms| now - at >= WORTH_A_NOTE;
        if !matches!(start, Start::Compacted) {
            self.begin_visit();
        }
        let note = match start {
            Start::New { previous } => {
                let place = self.data.as_ref().zip(self.state.scope);
                let ours = place.and_then(|(data, scope)| {
                    recent::in_place(data, scope.tag).filter_map(|r| r.worked).max()
                });
                let at = previous.filter(|&at| at <= self.wall).max(ours);
                at.filter(|at| is_long_ago(at, self.wall))
                    .map(|at| notes::previous_session(settings, at, self.wall))
            }
            Start::Resumed { last_activity } => {
                self.state.earlier_work = self.state.earlier_work.max(last_activity);
                let at = self.state.earlier_work.filter(|at| is_long_ago(at, self.wall));
                at.map(|at| notes::resumed(settings, at, self.wall))
            }
            Start::Cleared => None,
            Start::Compacted => {
                let visit =
                    self.state.tally.visit(&self.session(), settings.threshold(Key::IdleAfter));
                notes::compacted(settings, &visit, self.now)
            }
        };
        self.note(note.filter(|_| settings.on(Key::ResumeNote)));
        self.note(self.usually_slow());
        self.note(notes::pointer(settings, skill));
    }

    fn begin_visit(&mut self) {
        self.summarise_previous();
        let state = &mut self.state;
        let turns = state.timeline.claims();
        let last_work = turns.iter().map(|turn| turn.last).filter(|&at| at < self.now - LEAD).max();
        state.earlier_work = state.earlier_work.max(last_work);
        (state.clock.skew, self.now) = (0, self.wall);
        (state.visit, state.tally, state.ended) = (self.now, Tally::starting(self.now), false);
        state.notes.clear();
        state.open_spans.clear();
        self.is_milestone = true;

        let problems = self
            .settings
            .problems()
            .into_iter()
            .take(5)
            .map(|problem| format!("timestamps: {problem}"));
        problems.for_each(|problem| self.tell(problem));
        if !self.state.unattended && !self.settings.has_user_file() && self.is_first_run() {
            self.tell(String::from(
                "timestamps is on. `timestamps configure` sets its zone and look, and `timestamps` shows where the time went.",
            ));
        }
    }

    fn is_first_run(&self) -> bool {
        let Some(marker) = self.data.as_ref().map(|data| data.join("welcomed")) else {
            return false;
        };
        !marker.exists() && files::append_private(&marker, b"").is_ok()
    }

    fn usually_slow(&self) -> Option<String> {
        let threshold = self.settings.threshold(Key::SlowToolAfter)?;
        let (memory, scope) = self.memory()?;
        memory.import_plugin(self.env, Salt::existing(self.data.as_ref()?)?, self.now);
        usually_slow_note(&memory.all(scope, self.now), threshold)
    }

    /// Shows the summary that this client's last session here had no way to show.
    fn summarise_previous(&mut self) -> Option<()> {
        let header = &self.state.timeline.header;
        let data = self.data.clone().filter(|_| !self.state.unattended)?;
        let key = recent::read(&data, header.place?, &header.client)?.session?;
        let summary = |state: &State| {
            // A client may have written its next turn before it says that the session is resumed.
            let session = state.timeline.resolve(None, |turn| self.new_turns.contains(&turn));
            let visit = state.tally.visit(&session, self.settings.threshold(Key::IdleAfter));
            lines::summary("Last session", &visit)
                .filter(|_| self.settings.on(Key::Summary) && !state.summarised)
        };
        let shown = if key == header.key() {
            summary(&self.state).filter(|_| !self.is_new)
        } else {
            let mut file = StateFile::lock(&data, key).ok()??;
            let Some(mut state) = file.read::<State>() else { return file.remove_if_empty().ok() };
            // A client that shares one process among its sessions says late that one has ended.
            let is_over = !state.is_alive(self.now)
                || (state.shares_process && state.session(self.now).open_turn().is_none());
            let shown = summary(&state).filter(|_| is_over);
            state.summarised |= shown.is_some();
            _ = if state.ended { file.remove() } else { file.write(&state) };
            shown
        };
        self.tell(shown);
        Some(())
    }

    /// Ends the session, and gives its summary to `show`. If that fails, the next start shows it.
    pub fn end(&mut self, show: impl FnOnce(&str) -> bool) {
        let session = self.session();
        // Only a call that is still running proves that the turn lasted until now.
        let is_busy = |turn: &&Turn| turn.calls.iter().any(|call| call.outcome == Outcome::Running);
        if let Some(turn) = session.open_turn().filter(is_busy) {
            self.end_turn(turn.id, Ending::Interrupted);
        }
        self.state.ended = true;
        let visit =
            self.state.tally.visit(&self.session(), self.settings.threshold(Key::IdleAfter));
        let is_wanted =
            self.settings.on(Key::Summary) && !self.state.unattended && !self.state.summarised;
        self.is_over = lines::summary("Session", &visit)
            .filter(|_| is_wanted)
            .is_none_or(|summary| show(&summary));
        self.is_milestone |= !self.is_over;
    }
}
