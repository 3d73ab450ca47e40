//! The kinds of column, each of which knows how it is measured, drawn and sorted.

use compact_str::CompactString;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::charts;
use crate::timeline::{Bucket, Time};
use crate::tui::{text, theme};
use crate::{Ms, format};

const WIDEST_NAME: usize = 40;
const NARROWEST_NAME: usize = 14;
const NARROWEST_CLAUSES: usize = 24;
const NARROWEST_BAR: usize = 8;
const NARROWEST_STACK: usize = 14;

pub struct Column<T> {
    pub(super) title: &'static str,
    kind: Kind<T>,
    order: Option<fn(&T) -> i64>,
    /// Sorting by it begins with the largest.
    pub(super) down: bool,
    /// Text is never cut to fewer cells than the first, nor given more than the second.
    limits: (usize, usize),
    /// Of the columns that do not fit, the one with the highest number goes first. 0 never goes.
    pub(super) spare: u8,
    /// The cells that its content asks for.
    pub(super) width: usize,
    /// What a bar of full width stands for.
    largest: Ms,
}

enum Kind<T> {
    Name(fn(&T) -> &str, Style),
    Clauses(fn(&T) -> &str),
    Number(fn(&T) -> Option<i64>, fn(i64) -> Span<'static>),
    Stack(fn(&T) -> &Time),
    Bar(fn(&T) -> (Ms, Bucket)),
    Styled(fn(&T) -> Line<'static>),
    Canvas(fn(&T, usize) -> Line<'static>),
}

impl<T> Column<T> {
    fn new(title: &'static str, kind: Kind<T>) -> Self {
        let (down, limits) = (matches!(kind, Kind::Number(..)), (NARROWEST_NAME, WIDEST_NAME));
        Self { title, kind, order: None, down, limits, spare: 0, width: 0, largest: 0 }
    }

    /// Text that `/` searches.
    pub fn name(title: &'static str, name: fn(&T) -> &str) -> Self {
        Self::new(title, Kind::Name(name, theme::PLAIN))
    }

    pub fn muted(title: &'static str, name: fn(&T) -> &str) -> Self {
        Self::new(title, Kind::Name(name, theme::MUTED))
    }

    /// Remarks with commas between them. Those that do not fit are left out whole.
    pub fn clauses(clauses: fn(&T) -> &str) -> Self {
        Self { limits: (NARROWEST_CLAUSES, WIDEST_NAME), ..Self::new("", Kind::Clauses(clauses)) }
    }

    pub fn count(title: &'static str, count: fn(&T) -> Option<i64>) -> Self {
        Self::new(title, Kind::Number(count, |count| count.to_string().into()))
    }

    pub fn failures(count: fn(&T) -> Option<i64>) -> Self {
        let show = |count: i64| match count {
            0 => nothing(),
            _ => Span::styled(count.to_string(), theme::BAD),
        };
        Self::new("Failed", Kind::Number(count, show))
    }

    pub fn time(title: &'static str, length: fn(&T) -> Option<Ms>) -> Self {
        let show = |ms| if ms == 0 { nothing() } else { format::duration(ms).into() };
        Self::new(title, Kind::Number(length, show))
    }

    pub fn precise(title: &'static str, length: fn(&T) -> Option<Ms>) -> Self {
        Self::new(title, Kind::Number(length, |ms| format::precise(ms).into()))
    }

    /// The buckets of each row, to one scale.
    pub fn stack(time: fn(&T) -> &Time) -> Self {
        Self::new("", Kind::Stack(time))
    }

    pub fn bar(length: fn(&T) -> (Ms, Bucket)) -> Self {
        Self::new("", Kind::Bar(length))
    }

    pub fn styled(title: &'static str, line: fn(&T) -> Line<'static>) -> Self {
        Self::new(title, Kind::Styled(line))
    }

    /// Takes the width that is left over, and is told how much that is.
    pub fn canvas(title: &'static str, paint: fn(&T, usize) -> Line<'static>) -> Self {
        Self::new(title, Kind::Canvas(paint))
    }

    /// Sorts by this number, largest first.
    #[must_use]
    pub fn by(self, order: fn(&T) -> i64) -> Self {
        Self { order: Some(order), down: true, ..self }
    }

    #[must_use]
    pub fn upwards(self) -> Self {
        Self { down: false, ..self }
    }

    /// Its text is not cut to make room for other columns.
    #[must_use]
    pub fn whole(self) -> Self {
        Self { limits: (WIDEST_NAME, WIDEST_NAME), ..self }
    }

    /// Its text may take any width that is free.
    #[must_use]
    pub fn unbounded(self) -> Self {
        Self { limits: (NARROWEST_NAME, usize::MAX), ..self }
    }

    #[must_use]
    pub fn spare(self, spare: u8) -> Self {
        Self { spare, ..self }
    }

    pub(super) fn measure(&mut self, rows: &[T]) {
        let widest = |width: &dyn Fn(&T) -> usize| rows.iter().map(width).max().unwrap_or(0);
        let largest = |size: &dyn Fn(&T) -> Ms| rows.iter().map(size).max().unwrap_or(0);
        let (content, largest) = match self.kind {
            Kind::Name(name, _) | Kind::Clauses(name) => {
                (widest(&|row| text::width(name(row))).min(self.limits.1), 0)
            }
            Kind::Styled(line) => (widest(&|row| line(row).width()).min(self.limits.1), 0),
            Kind::Number(number, show) => {
                let largest = largest(&|row| number(row).unwrap_or(0));
                // A shorter time can take more cells: `59m59s` against `1h00m`.
                let below = [999, crate::HOUR - 1].map(|edge| edge.min(largest));
                let widths = below.into_iter().chain([largest]).map(|number| show(number).width());
                (widths.max().unwrap_or(0), 0)
            }
            Kind::Stack(time) => (NARROWEST_STACK, largest(&|row| time(row).active())),
            Kind::Bar(length) => (NARROWEST_BAR, largest(&|row| length(row).0)),
            Kind::Canvas(_) => (2 * NARROWEST_BAR, 0),
        };
        (self.width, self.largest) = (content.max(text::width(self.title)), largest);
    }

    /// The width below which it is no use.
    pub(super) fn least(&self) -> usize {
        match self.kind {
            Kind::Name(..) | Kind::Clauses(_) | Kind::Styled(_) => self.width.min(self.limits.0),
            _ => self.width,
        }
    }

    pub(super) fn grows(&self) -> bool {
        matches!(self.kind, Kind::Stack(_) | Kind::Bar(_) | Kind::Canvas(_))
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Number(..))
    }

    pub(super) fn words<'a>(&self, row: &'a T) -> Option<&'a str> {
        if let Kind::Name(name, _) = self.kind { Some(name(row)) } else { None }
    }

    pub(super) fn sorts(&self) -> bool {
        !self.title.is_empty()
            && (self.order.is_some() || self.is_number() || matches!(self.kind, Kind::Name(..)))
    }

    pub(super) fn sort_key(&self, row: &T) -> (Option<i64>, CompactString) {
        match (self.order, &self.kind) {
            (Some(order), _) => (Some(order(row)), CompactString::default()),
            (None, Kind::Number(number, _)) => (number(row), CompactString::default()),
            _ => (None, CompactString::from_str_to_lowercase(self.words(row).unwrap_or_default())),
        }
    }

    pub(super) fn cell(&self, row: &T, width: usize) -> Line<'static> {
        let line = match self.kind {
            Kind::Name(name, style) => Line::styled(name(row), style),
            Kind::Clauses(clauses) => {
                let mut fewer =
                    std::iter::successors(Some(clauses(row)), |all| Some(all.rsplit_once(", ")?.0));
                Line::styled(
                    fewer.find(|kept| text::width(kept) <= width).unwrap_or_default(),
                    theme::MUTED,
                )
            }
            Kind::Number(number, show) => {
                Line::from(number(row).map_or_else(nothing, show)).right_aligned()
            }
            Kind::Stack(time) => charts::stack(time(row), self.largest, width),
            Kind::Bar(length) => {
                let (part, bucket) = length(row);
                charts::bar(part, self.largest, width, bucket).into()
            }
            Kind::Styled(line) => line(row),
            Kind::Canvas(paint) => paint(row, width),
        };
        text::clip(line, width)
    }
}

fn nothing() -> Span<'static> {
    Span::styled("·", theme::MUTED)
}
