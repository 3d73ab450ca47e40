//! The wizard itself: a preset, one step for each group of settings, then a review.

use std::path::PathBuf;

use color_eyre::eyre::Result;
use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};

use super::draft::Draft;
use super::form::Form;
use super::{clicked_row, pages, sample};
use crate::format;
use crate::settings::{Group, Key, PRESETS, Settings, Target};
use crate::system::Env;
use crate::tui::keys::{self, Binding, Legend};
use crate::tui::{self, Flow, Inbox, Screen, text, theme};

const REVIEW: usize = Group::ALL.len() + 1;
const DIGITS: [&str; REVIEW + 1] = ["1", "2", "3", "4", "5", "6", "7", "8"];
/// Beyond this, lines get too long to read and the preview drifts away from its setting.
const LARGEST: (u16, u16) = (100, 28);

/// What the wizard wrote.
pub struct Saved {
    pub target: Target,
    pub path: PathBuf,
    pub keys: Vec<Key>,
}

/// Runs the wizard. `None` if the user left without saving.
pub fn run(env: &Env, target: Target) -> Result<Option<Saved>> {
    target.path(env)?;
    let mut wizard = Wizard::new(env, target);
    tui::run(&mut wizard, env, Inbox::default())?;
    Ok(wizard.saved)
}

pub(super) struct Wizard {
    env: Env,
    draft: Draft,
    step: usize,
    visited: [bool; REVIEW + 1],
    forms: [Form; Group::ALL.len()],
    preset: usize,
    review_top: usize,
    error: Option<String>,
    shows_help: bool,
    saved: Option<Saved>,
    sidebar: Rect,
    page: Rect,
}

#[derive(Clone, Copy)]
enum Action {
    Go(usize),
    Move(isize),
    SwitchFile,
    Save,
    Help,
    Quit,
}

impl Wizard {
    pub fn new(env: &Env, target: Target) -> Self {
        let (step, visited, preset, review_top, error, shows_help, saved, sidebar, page) =
            Default::default();
        Self {
            env: env.clone(),
            draft: Draft::new(Settings::load(env, &env.cwd), target),
            forms: Group::ALL.map(|group| Form::new(group.keys(), false)),
            step,
            visited,
            preset,
            review_top,
            error,
            shows_help,
            saved,
            sidebar,
            page,
        }
    }

    /// The index of this step's form, if it has one.
    fn form(&self) -> Option<usize> {
        (1..REVIEW).contains(&self.step).then(|| self.step - 1)
    }

    fn bindings(&self) -> Vec<Binding<Action>> {
        use Action::{Go, Help, Move, Quit, Save, SwitchFile};
        let mut bindings = vec![match self.step {
            REVIEW => Binding::new("enter ctrl-s", Save, "Save and leave").hint("save"),
            step => Binding::new("enter", Go(step + 1), "Go to the next step").hint("next"),
        }];
        if self.form().is_none() {
            let moves =
                [Binding::new("↑ k", Move(-1), "Move"), Binding::new("↓ j", Move(1), "Move")];
            bindings.extend(
                moves.map(|binding| if self.step == 0 { binding.hint("choose") } else { binding }),
            );
        }
        let other_file = match self.draft.target() {
            Target::User => Binding::new("p", SwitchFile, "Save to this project's file")
                .hint("this project only"),
            Target::Project => {
                Binding::new("p", SwitchFile, "Save to your own file").hint("every project")
            }
        };
        bindings.extend([
            Binding::new("tab", Go((self.step + 1) % (REVIEW + 1)), "Go to the next step"),
            Binding::new("shift-tab", Go(self.step.saturating_sub(1)), "Go back a step")
                .hint("back"),
            other_file,
        ]);
        bindings.extend(
            DIGITS
                .iter()
                .enumerate()
                .map(|(step, digit)| Binding::new(digit, Go(step), "Jump to a step")),
        );
        bindings.extend(
            (self.step != REVIEW).then(|| Binding::new("ctrl-s", Go(REVIEW), "Review and save")),
        );
        bindings.push(Binding::new("?", Help, "Show these keys").hint("help"));
        bindings.push(Binding::new("esc q", Quit, "Leave without saving").hint("quit"));
        bindings
    }

    fn legends(&self) -> Vec<Legend> {
        let mut legends = keys::legends(&self.bindings());
        match self.form().map(|index| &self.forms[index]) {
            Some(form) if form.is_editing() => legends = form.legends(),
            Some(form) => _ = legends.splice(1..1, form.legends()),
            None => {}
        }
        legends
    }

    fn act(&mut self, action: Action) -> Result<Flow> {
        match action {
            Action::Go(step) => {
                (self.visited[self.step], self.step, self.review_top) = (true, step, 0)
            }
            Action::Move(rows) if self.step == REVIEW => {
                self.review_top = self.review_top.saturating_add_signed(rows)
            }
            Action::Move(rows) => {
                let row = self.preset.saturating_add_signed(rows).min(PRESETS.len());
                if std::mem::replace(&mut self.preset, row) != row {
                    self.draft.use_preset(pages::preset_at(row));
                }
            }
            Action::SwitchFile => {
                let other = if self.draft.target() == Target::User {
                    Target::Project
                } else {
                    Target::User
                };
                other.path(&self.env)?;
                self.draft.aim_at(other);
            }
            Action::Save => {
                let keys = self.draft.changes().iter().map(|(key, _)| *key).collect();
                self.saved = Some(Saved {
                    path: self.draft.save(&self.env)?,
                    target: self.draft.target(),
                    keys,
                });
                return Ok(Flow::Quit);
            }
            Action::Help => self.shows_help = true,
            Action::Quit => return Ok(Flow::Quit),
        }
        Ok(Flow::Continue)
    }

    fn clicked(&self, event: &Event) -> Option<Action> {
        let step = clicked_row(event, self.sidebar).filter(|step| *step <= REVIEW);
        let preset =
            clicked_row(event, self.page).filter(|row| self.step == 0 && *row <= PRESETS.len());
        step.map(Action::Go).or(preset.map(|row| Action::Move(row as isize - self.preset as isize)))
    }

    fn header(&self, cells: usize) -> Line<'static> {
        let path = self.draft.target().path(&self.env).map(|path| self.env.display(&path));
        let style =
            if self.draft.target() == Target::Project { theme::WARNING } else { theme::MUTED };
        let title =
            Line::from_iter([Span::styled("timestamps", theme::STRONG), Span::raw(" configure")]);
        let file = text::fit(
            &format!("saving to {}", path.unwrap_or_default()),
            cells.saturating_sub(title.width() + 2),
        );
        text::spread(title, Line::styled(file, style), cells)
    }

    fn step_line(&self, step: usize) -> Line<'static> {
        let title = match step {
            0 => "Preset",
            REVIEW => "Review",
            _ => Group::ALL[step - 1].title(),
        };
        match (step == self.step, self.visited[step] && step != REVIEW) {
            (true, _) => {
                Span::styled(format!(" {} {title:<8}", DIGITS[step]), theme::CURRENT).into()
            }
            (false, true) => Line::from_iter([Span::styled(" ✓ ", theme::GOOD), Span::raw(title)]),
            (false, false) => Line::styled(format!(" {} {title}", DIGITS[step]), theme::MUTED),
        }
    }

    fn draw_page(&mut self, frame: &mut Frame, area: Rect) {
        let (cells, now) = (usize::from(area.width), self.env.now());
        if let Some(form) = self.form().map(|index| &mut self.forms[index]) {
            let rows = form.height().min(area.height.saturating_sub(6));
            let [list, about] = Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)])
                .spacing(1)
                .areas(area);
            return form.draw(frame, list, about, &self.draft, now);
        }
        let (title, mut lines) = match (self.step, self.draft.changes().len()) {
            (REVIEW, 0) => ("Nothing has changed".into(), pages::review(&self.draft, cells)),
            (REVIEW, count) => (
                format!("Save {}?", format::count(count, "change")),
                pages::review(&self.draft, cells),
            ),
            _ => (
                "How much should each message say?".into(),
                pages::presets(&self.draft, self.preset, cells, now),
            ),
        };
        let [heading, area] =
            Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
        frame.render_widget(Span::styled(format!("  {title}"), theme::STRONG), heading);
        self.page = area;
        let height = usize::from(area.height);
        self.review_top = self.review_top.min(lines.len().saturating_sub(height));
        lines.drain(..self.review_top);
        if lines.len() > height && self.step == REVIEW {
            let hidden = lines.split_off(height - 1).len();
            lines.push(Line::styled(format!("  ↓ {hidden} more lines"), theme::MUTED));
        }
        let lines: Vec<_> = lines.into_iter().map(|line| text::clip(line, cells)).collect();
        frame.render_widget(Paragraph::new(lines), area);
    }
}

impl Screen for Wizard {
    fn draw(&mut self, frame: &mut Frame) {
        use Constraint::{Fill, Length};
        let screen = frame.area().inner(Margin::new(1, 0));
        let screen = Rect {
            width: screen.width.min(LARGEST.0),
            height: screen.height.min(LARGEST.1),
            ..screen
        };
        let [header, body, hints] = Layout::vertical([Length(2), Fill(1), Length(1)]).areas(screen);
        let [sidebar, main] = Layout::horizontal([Length(11), Fill(1)]).spacing(2).areas(body);
        // A short window gives up part of the preview to leave room for the step.
        let preview_height = if body.height >= 19 { sample::PREVIEW_HEIGHT } else { 4 };
        let [page, preview] = Layout::vertical([Fill(1), Length(preview_height)]).areas(main);

        self.sidebar = sidebar;
        frame.render_widget(self.header(header.width.into()), header);
        frame.render_widget(
            Paragraph::new((0..=REVIEW).map(|step| self.step_line(step)).collect::<Vec<_>>()),
            sidebar,
        );
        self.draw_page(frame, page);
        let form = self.form().map(|index| &self.forms[index]);
        let settings =
            form.map_or_else(|| self.draft.after.clone(), |form| form.previewed(&self.draft));
        sample::draw_preview(frame, preview, &settings, form.map(Form::key), self.env.now());
        if let Some(error) = &self.error {
            let lines = text::wrap(error, usize::from(main.width) - 4);
            let lines: Vec<_> =
                lines.into_iter().map(|line| Line::styled(line, theme::BAD)).collect();
            let [_, panel] =
                Layout::vertical([Fill(1), Length(preview_height.max(lines.len() as u16 + 2))])
                    .areas(main);
            frame.render_widget(Clear, panel);
            frame.render_widget(
                Paragraph::new(lines).block(theme::panel("That did not work")),
                panel,
            );
        }
        frame.render_widget(keys::hint_bar(&self.legends(), hints.width.into()), hints);
        if self.shows_help {
            keys::draw_help(frame, &self.legends());
        }
    }

    fn handle(&mut self, event: &Event) -> Flow {
        self.error = None;
        if std::mem::take(&mut self.shows_help)
            || self.form().is_some_and(|index| self.forms[index].handle(event, &mut self.draft))
        {
            return Flow::Continue;
        }
        let Some(action) = keys::action(&self.bindings(), event).or_else(|| self.clicked(event))
        else {
            return Flow::Continue;
        };
        self.act(action).unwrap_or_else(|error| {
            self.error = Some(format!("{error:#}"));
            Flow::Continue
        })
    }
}
