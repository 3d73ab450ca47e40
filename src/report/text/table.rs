//! Columns that share out the page's width.

use ratatui::text::{Line, Span};

use super::{Page, bar, muted, strong};
use crate::Ms;
use crate::timeline::{Bucket, Time};
use crate::tui::text::{clip, width};

const GAP: usize = 2;
const NARROWEST_BAR: usize = 10;
const NARROWEST_NAME: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Column<'a> {
    /// Text that is cut when the row is too wide.
    Name(&'a str),
    Left(&'a str),
    Right(&'a str),
    /// Takes the width that is left. The row with the most active time fills it.
    Bar,
}

pub enum Cell {
    Text(Span<'static>),
    Bar(Time),
}

impl<T: Into<Span<'static>>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Cell {
    pub fn bar_of(bucket: Bucket, length: Ms) -> Self {
        let mut time = Time::default();
        time[bucket] = length;
        Self::Bar(time)
    }

    /// A number that is left out when it is zero.
    pub fn unless_zero(number: u64) -> Self {
        if number == 0 { "".into() } else { number.to_string().into() }
    }
}

impl<'a> Column<'a> {
    fn title(self) -> &'a str {
        match self {
            Self::Name(title) | Self::Left(title) | Self::Right(title) => title,
            Self::Bar => "",
        }
    }
}

impl Page {
    /// The first column's title is the table's. A column with nothing in it is left out.
    pub(super) fn table(&mut self, columns: &[Column], rows: impl IntoIterator<Item = Vec<Cell>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        if rows.is_empty() {
            return;
        }
        let widths = widths(columns, &rows, self.width);
        let active = |cell: &Cell| if let Cell::Bar(time) = cell { time.active() } else { 0 };
        let full = rows.iter().flatten().map(active).max().unwrap_or(0);
        let titles = columns.iter().enumerate().map(|(index, column)| {
            Cell::Text(if index == 0 { strong(column.title()) } else { muted(column.title()) })
        });
        self.gap();
        for row in [titles.collect()].into_iter().chain(rows) {
            let mut line = Line::default();
            let mut edge = 0;
            for ((cell, column), &room) in row.into_iter().zip(columns).zip(&widths) {
                let content = match cell {
                    Cell::Text(text) => clip(text.into(), room),
                    // A whole cell for next to nothing would look like a real share.
                    Cell::Bar(time) if time.active() < full / (4 * room.max(1) as Ms) => {
                        Line::default()
                    }
                    Cell::Bar(time) => bar(&time, full, room),
                };
                let inset = if let Column::Right(_) = column { room - content.width() } else { 0 };
                if content.width() > 0 {
                    line.push_span(" ".repeat((edge + inset).saturating_sub(line.width())));
                    line.extend(content.spans);
                }
                edge += if room > 0 { room + GAP } else { 0 };
            }
            self.push(line);
        }
    }
}

fn widths(columns: &[Column], rows: &[Vec<Cell>], total: usize) -> Vec<usize> {
    let natural = |(index, column): (usize, &Column)| {
        let cells = rows.iter().map(|row| match &row[index] {
            Cell::Text(text) => width(&crate::format::printable(&text.content)),
            Cell::Bar(_) => NARROWEST_BAR,
        });
        cells
            .max()
            .filter(|&widest| widest > 0)
            .map_or(0, |widest| widest.max(width(column.title())))
    };
    let mut widths: Vec<_> = columns.iter().enumerate().map(natural).collect();
    let used = |widths: &[usize]| {
        widths.iter().filter(|&&width| width > 0).map(|width| width + GAP).sum::<usize>() - GAP
    };
    while used(&widths) > total {
        let names = widths.iter_mut().zip(columns).filter(|(_, c)| matches!(c, Column::Name(_)));
        match names.map(|(width, _)| width).max().filter(|width| **width > NARROWEST_NAME) {
            Some(widest) => *widest -= 1,
            None => break,
        }
    }
    if let Some(bar) = columns.iter().position(|&column| column == Column::Bar) {
        widths[bar] = (widths[bar] + total).saturating_sub(used(&widths));
    }
    widths
}
