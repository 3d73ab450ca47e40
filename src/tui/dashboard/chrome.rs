//! The frame around a page: tabs and filters above it, remarks and hints below.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use super::actions::Action;
use super::app::Dashboard;
use super::pages::picker::Facet;
use super::pages::{NOW, Page, SESSIONS, TABS};
use super::widgets::{charts, panels};
use crate::library::Progress;
use crate::session::Activity;
use crate::timeline::Bucket;
use crate::tui::{keys, text, theme};
use crate::{format, palette};

const NAME: &str = " timestamps  ";

impl Dashboard {
    pub fn draw_chrome(&mut self, frame: &mut Frame) {
        let depth = self.stacks[self.tab].len();
        let notices = self.notices(frame.area());
        let heights = [1, 1, u16::from(depth > 1), 0, notices.len() as u16, 1];
        let mut rows = heights.map(Constraint::Length);
        rows[3] = Constraint::Fill(1);
        let [tabs, filters, crumbs, body, remarks, footer] =
            frame.area().layout(&Layout::vertical(rows));
        let inset = |area: Rect| area.inner(Margin::new(1, 0));

        self.buttons.clear();
        self.draw_tabs(frame, tabs);
        self.draw_filters(frame, inset(filters));
        panels::lines(frame, inset(crumbs), [self.breadcrumbs()]);
        self.draw_body(frame, body);
        panels::lines(frame, inset(remarks), notices);
        if let Some(picker) = &mut self.picker {
            frame.buffer_mut().set_style(body, Modifier::DIM);
            picker.draw(frame, body, &self.cx);
        }
        self.draw_footer(frame, inset(footer));
    }

    fn draw_tabs(&mut self, frame: &mut Frame, area: Rect) {
        let asking =
            self.cx.running.iter().any(|one| matches!(one.activity, Activity::Approval { .. }));
        let label = |tab: usize, padded: bool, named: bool| {
            let (number_style, name_style) = match tab {
                _ if tab == self.tab => (theme::CURRENT, theme::CURRENT),
                NOW if asking => (theme::WARNING, theme::WARNING.patch(theme::STRONG)),
                _ => (theme::MUTED, theme::PLAIN),
            };
            let number = format!(" {}", tab + 1);
            let name =
                if named || tab == self.tab { format!(" {}", TABS[tab]) } else { String::new() };
            let mark = if tab == NOW && asking {
                "•"
            } else if padded {
                " "
            } else {
                ""
            };
            Line::from(vec![
                Span::styled(number, number_style),
                Span::styled(name + mark, name_style),
            ])
        };
        let width = |labels: &[Line]| labels.iter().map(Line::width).sum::<usize>();
        let forms = [(true, true), (false, true), (true, false)];
        let forms = forms.map(|(padded, named)| {
            (0..TABS.len()).map(|tab| label(tab, padded, named)).collect::<Vec<_>>()
        });
        let labels =
            forms.into_iter().find(|labels| width(labels) <= area.width.into()).unwrap_or_default();
        let mut x = area.x;
        if width(&labels) + NAME.len() <= area.width.into() {
            frame.render_widget(Span::styled(NAME, theme::STRONG), area);
            x += NAME.len() as u16;
        }
        for (tab, label) in labels.into_iter().enumerate() {
            x = self.button(frame, Rect { x, ..area }, label, Action::Tab(tab));
        }
    }

    /// Returns the column after it.
    fn button(&mut self, frame: &mut Frame, start: Rect, label: Line, action: Action) -> u16 {
        let area = Rect { width: label.width() as u16, ..start }.intersection(frame.area());
        frame.render_widget(label, area);
        self.buttons.push((area, action));
        area.right()
    }

    fn draw_filters(&mut self, frame: &mut Frame, area: Rect) {
        let demo = if self.cx.is_demo() { " demo " } else { "" };
        let demo = Span::styled(demo, theme::WARNING.add_modifier(Modifier::REVERSED));
        if !self.is_filtered() {
            return frame.render_widget(Line::from(demo).right_aligned(), area);
        }
        let mut values = Facet::ALL.map(|facet| facet.current(&self.cx.filter).label());
        // Each has its key and a space before it, and two spaces after.
        let mut room = usize::from(area.width).saturating_sub(demo.width() + 4 * values.len());
        for index in (0..values.len()).rev() {
            let before: usize = values[..index].iter().map(|value| text::width(value)).sum();
            values[index] =
                text::fit(&values[index], room.saturating_sub(before).max(room / (index + 1)));
            room -= text::width(&values[index]);
        }
        let mut x = area.x;
        for (facet, value) in Facet::ALL.into_iter().zip(values) {
            let style = if facet.current(&self.cx.filter).is_everything() {
                theme::MUTED
            } else {
                theme::STRONG
            };
            let label = vec![
                Span::styled(facet.key(), theme::SELECTED),
                Span::styled(format!(" {value}  "), style),
            ];
            x = self.button(frame, Rect { x, ..area }, label.into(), Action::Pick(facet));
        }
        let (status, total) = (&self.summarising.status, &self.summary.total);
        let sessions = format::count(total.sessions, "session");
        let states = match status {
            _ if !status.has_data() || status.error.is_some() => vec![],
            _ if status.is_slow() => vec!["updating…".into()],
            _ => vec![format!("{sessions} · {}", format::count(total.turns, "turn")), sessions],
        };
        let gap = if demo.width() > 0 { " " } else { "" };
        let state =
            states.into_iter().map(|state| state + gap).find(|state| text::width(state) <= room);
        let right = Line::from(vec![Span::styled(state.unwrap_or_default(), theme::MUTED), demo]);
        frame.render_widget(right.right_aligned(), area);
    }

    fn breadcrumbs(&self) -> Line<'static> {
        let opened = self.stacks[self.tab][1..].iter().map(|page| page.title());
        let mut titles: Vec<_> = [TABS[self.tab].to_owned()].into_iter().chain(opened).collect();
        let last = Span::styled(titles.pop().unwrap_or_default(), theme::STRONG);
        let before = titles.into_iter().map(|title| Span::styled(title + " › ", theme::MUTED));
        before.chain([last]).collect()
    }

    fn draw_body(&mut self, frame: &mut Frame, area: Rect) {
        let Some(page) = self.stacks[self.tab].last_mut() else { return };
        let mut outdated = false;
        if let Some(status) = page.status() {
            if let Some(error) = &status.error {
                return panels::message(frame, area, &format!("{error}\n\nPress r to try again."));
            }
            if !status.has_data() {
                let starting = !self.summarising.status.has_data();
                let shown = (starting || status.is_slow()).then_some(&self.cx.progress);
                return shown.into_iter().for_each(|progress| draw_progress(frame, area, progress));
            }
            outdated = status.is_slow() && !status.is_for(&self.cx.filter);
        }
        page.draw(frame, area, &self.cx);
        if outdated {
            frame.buffer_mut().set_style(area, theme::BORDER);
        }
    }

    /// What a reader of the reports should know, as far as the screen has room for it.
    fn notices(&self, screen: Rect) -> Vec<Line<'static>> {
        if self.tab > SESSIONS || self.stacks[self.tab].len() > 1 {
            return Vec::new();
        }
        let offer = self.summary.names_borrowed.then(|| {
            let why = Span::styled("Project and tool names are not being kept. ", theme::MUTED);
            Line::from(vec![why, Span::styled("K", theme::SELECTED), " keeps them.".into()])
        });
        let remarks = self
            .summary
            .remarks
            .iter()
            .flat_map(|remark| text::wrap(remark, (screen.width - 2).into()));
        let remarks = remarks.map(|line| Line::styled(line, theme::WARNING));
        remarks.chain(offer).take((screen.height / 10).into()).collect()
    }

    fn draw_footer(&mut self, frame: &mut Frame, area: Rect) {
        let legends = self.legends();
        let cells = area.width.into();
        let line = match (&self.search, &self.reply) {
            (Some(input), _) => {
                let hints = keys::hint_bar(&legends, cells / 2);
                let room = cells - hints.width() - 4;
                let hidden = input.visual_scroll(room);
                let typed = text::skip(input.value(), hidden).to_owned();
                let column = input.visual_cursor().saturating_sub(hidden) as u16;
                frame.set_cursor_position((area.x + 1 + column, area.y));
                text::spread(
                    vec![Span::styled("/", theme::SELECTED), typed.into()].into(),
                    hints,
                    cells,
                )
            }
            (None, Some(reply)) => text::clip(Line::styled(reply.as_str(), theme::STRONG), cells),
            (None, None) => keys::hint_bar(&legends, cells),
        };
        frame.render_widget(line, area);
        if self.help {
            let screen = frame.area();
            frame.buffer_mut().set_style(screen, theme::BORDER);
            keys::draw_help(frame, &legends);
        }
    }
}

fn draw_progress(frame: &mut Frame, area: Rect, progress: &Progress) {
    const WIDTH: usize = 40;
    let (done, total) = (progress.position() as i64, progress.length().unwrap_or(0) as i64);
    if done >= total {
        return panels::message(frame, area, "Adding up your time…");
    }
    let filled = palette::cells(done, total, WIDTH);
    let bar = [
        ("━".repeat(filled), charts::style(Bucket::Model)),
        ("─".repeat(WIDTH - filled), theme::BORDER),
    ];
    let lines = [
        Line::styled("Reading your transcripts", theme::STRONG),
        bar.into_iter().map(|(cells, style)| Span::styled(cells, style)).collect(),
        Line::styled(format!("{} of {} MB", done / 1_000_000, total / 1_000_000), theme::MUTED),
    ];
    panels::lines(
        frame,
        area.centered_vertically(Constraint::Length(3)),
        lines.map(Line::centered),
    );
}
