//! A list that sorts, searches and scrolls. A frame builds only the rows that it shows.

use std::cmp::Reverse;

use memchr::memmem::Finder;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use super::{Column, panels};
use crate::id::Id;
use crate::tui::{text, theme};

const GAP: usize = 2;

pub struct Table<T> {
    columns: Vec<Column<T>>,
    /// Lets the cursor stay on its row when the rows are replaced.
    identity: fn(&T) -> Id,
    rows: Vec<T>,
    /// Indices into `rows`, in the order of the sort.
    sorted: Vec<usize>,
    /// Those of them that match the query.
    order: Vec<usize>,
    sort: Option<Sort>,
    query: String,
    cursor: usize,
    /// The row that the user went to. Until they do, the cursor stays at the top.
    chosen: Option<Id>,
    top: usize,
    /// A blank line goes between rows if all of them still fit, so that their bars do not touch.
    airy: bool,
    drawn: Drawn,
}

#[derive(Clone, Copy)]
struct Sort {
    column: usize,
    down: bool,
}

/// Where things were in the last frame.
#[derive(Default)]
struct Drawn {
    body: Rect,
    /// Lines from one row to the next.
    stride: usize,
    /// The columns that fitted, each with the place of its heading.
    columns: Vec<(usize, Rect)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Rows(isize),
    Pages(isize),
    First,
    Last,
}

/// What can be done to a table without knowing its rows.
pub trait Listing {
    fn go(&mut self, motion: Motion);
    /// True if the click was on the row that was already selected.
    fn click(&mut self, at: Position) -> bool;
    fn is_empty(&self) -> bool;
    fn query(&self) -> &str;
    fn search(&mut self, query: &str);
    fn is_sortable(&self) -> bool;
    fn sort_by_next(&mut self);
    fn reverse(&mut self);
}

impl<T> Table<T> {
    pub fn new(identity: fn(&T) -> Id, columns: impl Into<Vec<Column<T>>>) -> Self {
        Self {
            columns: columns.into(),
            identity,
            rows: Vec::new(),
            sorted: Vec::new(),
            order: Vec::new(),
            sort: None,
            query: String::new(),
            cursor: 0,
            chosen: None,
            top: 0,
            airy: false,
            drawn: Drawn::default(),
        }
    }

    /// Makes it sortable, beginning with the column of this title.
    #[must_use]
    pub fn sorted_by(mut self, title: &str) -> Self {
        let column = self.columns.iter().position(|column| column.title == title);
        self.sort = column.map(|column| Sort { column, down: self.columns[column].down });
        self
    }

    #[must_use]
    pub fn airy(self) -> Self {
        Self { airy: true, ..self }
    }

    pub fn set(&mut self, rows: Vec<T>) {
        self.columns.iter_mut().for_each(|column| column.measure(&rows));
        self.rows = rows;
        self.arrange();
    }

    /// Puts the cursor on this row, now or when it appears.
    pub fn choose(&mut self, row: Id) {
        self.chosen = Some(row);
        self.sift();
    }

    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    pub fn selected(&self) -> Option<&T> {
        self.order.get(self.cursor).map(|&index| &self.rows[index])
    }

    /// The height of its panel with every row showing.
    pub fn height(&self) -> u16 {
        let lines = self.rows.len().max(1) + 2 + usize::from(self.has_heading());
        lines.try_into().unwrap_or(u16::MAX)
    }

    /// As [`Self::height`], with any blank lines that it would like.
    pub fn airy_height(&self) -> u16 {
        let blanks = if self.airy { self.rows.len().saturating_sub(1) } else { 0 };
        self.height().saturating_add(blanks.try_into().unwrap_or(u16::MAX))
    }

    /// Where the heading of a column was drawn.
    pub fn heading_of(&self, column: usize) -> Option<Rect> {
        self.drawn.columns.iter().find(|(index, _)| *index == column).map(|(_, area)| *area)
    }

    fn has_heading(&self) -> bool {
        self.columns.iter().any(|column| !column.title.is_empty())
    }

    fn arrange(&mut self) {
        self.sorted = (0..self.rows.len()).collect();
        if let Some(Sort { column, down }) = self.sort {
            // Not `sort_by_cached_key`: it makes equal keys differ, and most rows share a name.
            let keys: Vec<_> =
                self.rows.iter().map(|row| self.columns[column].sort_key(row)).collect();
            match down {
                true => self.sorted.sort_by_key(|&index| Reverse(&keys[index])),
                false => self.sorted.sort_by_key(|&index| &keys[index]),
            }
        }
        self.sift();
    }

    fn sift(&mut self) {
        self.order = self.sorted.clone();
        if !self.query.is_empty() {
            let matches = self.matches();
            self.order.retain(|&index| matches[index]);
        }
        let find = |id| self.order.iter().position(|&row| (self.identity)(&self.rows[row]) == id);
        self.cursor = self.chosen.and_then(find).unwrap_or(0);
    }

    /// Whether each row holds every word of the query. Going by `rows` keeps to the memory's order.
    fn matches(&self) -> Vec<bool> {
        let query = self.query.to_lowercase();
        let wanted: Vec<_> = query.split_whitespace().map(Finder::new).collect();
        let mut words = String::new();
        let holds_all = |row: &T| {
            words.clear();
            for name in self.columns.iter().filter_map(|column| column.words(row)) {
                if name.is_ascii() {
                    words += name
                } else {
                    words += &name.to_lowercase()
                }
                words.push(' ');
            }
            words.make_ascii_lowercase();
            wanted.iter().all(|word| word.find(words.as_bytes()).is_some())
        };
        self.rows.iter().map(holds_all).collect()
    }

    fn sort_by(&mut self, column: usize) {
        let Some(old) = self.sort.filter(|_| self.columns[column].sorts()) else { return };
        let down = if old.column == column { !old.down } else { self.columns[column].down };
        (self.sort, self.chosen) = (Some(Sort { column, down }), None);
        self.arrange();
    }

    fn select(&mut self, cursor: usize) {
        self.cursor = cursor.min(self.order.len().saturating_sub(1));
        self.chosen = self.selected().map(self.identity).or(self.chosen);
    }

    /// Drops spare columns until the rest fit, then gives what is left to names, then to bars.
    fn widths(&self, room: usize) -> Vec<(usize, usize)> {
        let mut widths: Vec<_> = self.columns.iter().map(Column::least).enumerate().collect();
        widths.retain(|&(_, width)| width > 0);
        let used = |widths: &[(usize, usize)]| {
            widths.iter().map(|(_, width)| width + GAP).sum::<usize>().saturating_sub(GAP)
        };
        let is_cramped = |widths: &[(usize, usize)]| {
            let first =
                widths.first().map_or(0, |&(index, least)| self.columns[index].width - least);
            used(widths) + first.min(room / 8) > room
        };
        while is_cramped(&widths) {
            let spare = |place: &usize| self.columns[widths[*place].0].spare;
            let Some(place) = (0..widths.len()).filter(|p| spare(p) > 0).max_by_key(spare) else {
                break;
            };
            widths.remove(place);
        }
        let grower = widths.iter().position(|&(index, _)| self.columns[index].grows());
        let mut left = room.saturating_sub(used(&widths));
        let kept_for_bar = if grower.is_some() { left / 4 } else { 0 };
        for (index, width) in &mut widths {
            let more = (self.columns[*index].width - *width).min(left - kept_for_bar);
            (*width, left) = (*width + more, left - more);
        }
        if let Some((_, width)) = widths.get_mut(grower.unwrap_or(usize::MAX)) {
            *width += left;
        }
        widths
    }

    /// Draws it in a panel. `empty` says what would fill it.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, title: &str, empty: &str) {
        self.draw_pane(frame, area, title, empty, true);
    }

    /// As [`Self::draw`], for one of several tables, of which only one shows its cursor.
    pub fn draw_pane(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        title: &str,
        empty: &str,
        focused: bool,
    ) {
        let mut panel = theme::panel(&text::fit(title, usize::from(area.width.saturating_sub(4))));
        if !self.query.is_empty() {
            let query = Line::styled(
                format!(" /{} ", text::fit(&self.query, 20)),
                theme::on_border(theme::SELECTED),
            );
            panel = panel.title(query.right_aligned());
        }
        if self.height() > area.height || !self.query.is_empty() {
            let place =
                format!(" {} of {} ", self.order.len().min(self.cursor + 1), self.order.len());
            panel = panel
                .title_bottom(Line::styled(place, theme::on_border(theme::MUTED)).right_aligned());
        }
        let inner = panel.inner(area);
        frame.render_widget(panel, area);
        self.drawn = Drawn::default();
        if self.order.is_empty() {
            let why = if self.rows.is_empty() {
                empty
            } else {
                "Nothing matches. Esc shows everything again."
            };
            return panels::message(frame, inner, why);
        }
        let heading = u16::from(self.has_heading()).min(inner.height);
        self.drawn.body = Rect { y: inner.y + heading, height: inner.height - heading, ..inner };
        self.drawn.stride = if self.airy && self.airy_height() <= area.height { 2 } else { 1 };
        let mut x = inner.x + 1;
        for (index, width) in self.widths(usize::from(inner.width.saturating_sub(1))) {
            let place =
                Rect::new(x, inner.y, (width as u16).min(inner.right().saturating_sub(x)), heading);
            self.drawn.columns.push((index, place));
            x += (width + GAP) as u16;
        }
        self.draw_headings(frame);
        self.draw_rows(frame, focused);
        let track = Rect { x: area.right().saturating_sub(1), width: 1, ..self.drawn.body };
        panels::scrollbar(frame, track, self.top, self.order.len());
    }

    fn draw_headings(&self, frame: &mut Frame) {
        for &(index, place) in &self.drawn.columns {
            let column = &self.columns[index];
            let sort = self.sort.filter(|sort| sort.column == index);
            let arrow = sort.map_or(" ", |sort| if sort.down { "▾" } else { "▴" });
            let style = if sort.is_some() { theme::STRONG } else { theme::MUTED };
            let heading = Line::styled(format!("{}{arrow}", column.title), style);
            let heading = if column.is_number() { heading.right_aligned() } else { heading };
            // The arrow hangs in the gap, so that sorting moves no column.
            frame.render_widget(heading, Rect { width: place.width + 1, ..place });
        }
    }

    fn draw_rows(&mut self, frame: &mut Frame, focused: bool) {
        let body = self.drawn.body;
        let height = usize::from(body.height);
        let lowest = (self.cursor + 1).saturating_sub(height);
        self.top =
            self.top.max(lowest).min(self.cursor).min(self.order.len().saturating_sub(height));
        for (line, position) in
            body.rows().step_by(self.drawn.stride).zip(self.top..self.order.len())
        {
            let selected = focused && position == self.cursor;
            if selected {
                let pointer = Span::styled(theme::POINTER, theme::SELECTED);
                frame.render_widget(pointer, Rect { x: line.x - 1, ..line });
            }
            for (place, &(index, area)) in self.drawn.columns.iter().enumerate() {
                let cell =
                    self.columns[index].cell(&self.rows[self.order[position]], area.width.into());
                let cell = match (selected, place) {
                    (true, 0) => cell.patch_style(theme::SELECTED),
                    (true, _) if !self.columns[index].grows() => cell.patch_style(theme::STRONG),
                    _ => cell,
                };
                frame.render_widget(cell, Rect { y: line.y, height: 1, ..area });
            }
        }
    }
}

impl<T> Listing for Table<T> {
    fn go(&mut self, motion: Motion) {
        let page = self.drawn.body.height.max(1) as isize;
        self.select(match motion {
            Motion::Rows(rows) => self.cursor.saturating_add_signed(rows),
            Motion::Pages(pages) => self.cursor.saturating_add_signed(pages * page),
            Motion::First => 0,
            Motion::Last => usize::MAX,
        });
    }

    fn click(&mut self, at: Position) -> bool {
        if let Some(&(column, _)) = self.drawn.columns.iter().find(|(_, area)| area.contains(at)) {
            self.sort_by(column);
        }
        let row = self
            .drawn
            .body
            .contains(at)
            .then(|| self.top + usize::from(at.y - self.drawn.body.y) / self.drawn.stride);
        let Some(row) = row.filter(|&row| row < self.order.len()) else { return false };
        let again = row == self.cursor;
        self.select(row);
        again
    }

    fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    fn query(&self) -> &str {
        &self.query
    }

    fn search(&mut self, query: &str) {
        self.query = query.into();
        self.sift();
    }

    fn is_sortable(&self) -> bool {
        self.sort.is_some()
    }

    fn sort_by_next(&mut self) {
        let shown = || {
            self.drawn.columns.iter().map(|&(index, _)| index).filter(|&i| self.columns[i].sorts())
        };
        let current = self.sort.map_or(0, |sort| sort.column);
        if let Some(next) = shown().find(|&index| index > current).or_else(|| shown().next()) {
            self.sort_by(next);
        }
    }

    fn reverse(&mut self) {
        if let Some(sort) = self.sort {
            self.sort_by(sort.column);
        }
    }
}
