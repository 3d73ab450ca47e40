//! The dashboard's Settings tab: every setting in one list, each change saved as it is made.

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::draft::Draft;
use super::form::Form;
use super::{CHANGED, PINNED, sample};
use crate::settings::{Key, Settings, Target};
use crate::system::Env;
use crate::tui::keys::Legend;
use crate::tui::{text, theme};

const LIST_WIDTH: u16 = 36;

pub struct SettingsTab {
    env: Env,
    saves: bool,
    draft: Draft,
    form: Form,
    status: Line<'static>,
    has_saved: bool,
}

impl SettingsTab {
    /// The user's settings, with what the project in the working directory pins marked.
    pub fn new(env: &Env) -> Self {
        let settings = Settings::load(env, &env.cwd);
        let file = settings.user_file().map(|path| env.display(path)).unwrap_or_default();
        Self::of(env, settings, true, format!("Changes go straight to {file}"))
    }

    /// The defaults, to play with. No file is read or written.
    pub fn demo(env: &Env) -> Self {
        Self::of(env, Settings::default(), false, "A demo: changes are not saved".into())
    }

    fn of(env: &Env, settings: Settings, saves: bool, status: String) -> Self {
        Self {
            env: env.clone(),
            saves,
            draft: Draft::new(settings, Target::User),
            form: Form::new(Key::all(), true),
            status: Line::styled(status, theme::MUTED),
            has_saved: false,
        }
    }

    /// While this holds, every key is the tab's.
    pub fn is_editing(&self) -> bool {
        self.form.is_editing()
    }

    pub fn legends(&self) -> Vec<Legend> {
        self.form.legends()
    }

    /// Whether a change was saved since the last call.
    pub fn take_saved(&mut self) -> bool {
        std::mem::take(&mut self.has_saved)
    }

    /// Whether the event was the tab's.
    pub fn handle(&mut self, event: &Event) -> bool {
        let is_handled = self.form.handle(event, &mut self.draft);
        if self.saves && !self.draft.changes().is_empty() {
            let saved = self.draft.save(&self.env);
            self.has_saved |= saved.is_ok();
            self.status = match saved {
                Ok(path) => {
                    Line::styled(format!("✓ Saved to {}", self.env.display(&path)), theme::GOOD)
                }
                Err(error) => Line::styled(format!("Not saved: {error:#}"), theme::BAD),
            };
            self.draft = Draft::new(Settings::load(&self.env, &self.env.cwd), Target::User);
        }
        is_handled
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        use Constraint::{Fill, Length};
        let preview_height = if area.height >= 18 { sample::PREVIEW_HEIGHT } else { 0 };
        let [status, body] =
            Layout::vertical([Length(1 + u16::from(area.height >= 18)), Fill(1)]).areas(area);
        let (list, about, preview);
        if area.width >= 100 {
            let right;
            [list, right] =
                Layout::horizontal([Length(LIST_WIDTH + 8), Length(74)]).spacing(2).areas(body);
            [preview, about] =
                Layout::vertical([Length(preview_height), Fill(1)]).spacing(1).areas(right);
        } else {
            let upper;
            [upper, preview] = Layout::vertical([Fill(1), Length(preview_height)]).areas(body);
            [list, about] = match area.width {
                74.. => Layout::horizontal([Length(LIST_WIDTH), Fill(1)]).spacing(1).areas(upper),
                _ => Layout::vertical([Fill(1), Length(5)]).spacing(1).areas(upper),
            };
        }
        let mut legend = Line::from_iter([
            Span::styled(CHANGED, theme::ACCENT),
            Span::styled(" changed", theme::MUTED),
        ]);
        if Key::all().any(|key| self.draft.pinned(key).is_some()) {
            legend.extend([
                Span::styled(format!("  {PINNED}"), theme::WARNING),
                Span::styled(" project", theme::MUTED),
            ]);
        }
        let fits = self.status.width() + legend.width() + 2 <= area.width.into();
        let legend = if fits { legend } else { Line::default() };
        frame.render_widget(text::spread(self.status.clone(), legend, area.width.into()), status);

        let now = self.env.now();
        self.form.draw(frame, list, about, &self.draft, now);
        sample::draw_preview(
            frame,
            preview,
            &self.form.previewed(&self.draft),
            Some(self.form.key()),
            now,
        );
    }
}
