//! Text measured in terminal cells, so that wide characters and long names never break a column.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::format::printable;

pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// Text from anywhere, made printable and cut with `…` to at most `cells`.
pub fn fit(text: &str, cells: usize) -> String {
    let text = printable(text);
    match cells {
        _ if width(&text) <= cells => text.into_owned(),
        0 => String::new(),
        _ => format!("{}…", without_cut_figure(&text, head(&text, cells - 1))),
    }
}

/// `1m3…` would read as another time than `1m31s`.
fn without_cut_figure<'a>(whole: &str, kept: &'a str) -> &'a str {
    let is_mid_word = whole[kept.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
    let figure = |(_, last): &(&str, &str)| last.starts_with(|c: char| c.is_ascii_digit());
    kept.rsplit_once(' ').filter(figure).filter(|_| is_mid_word).map_or(kept, |(before, _)| before)
}

/// As [`fit`], then filled with spaces to exactly `cells`.
pub fn pad(text: &str, cells: usize) -> String {
    let text = fit(text, cells);
    let spaces = " ".repeat(cells.saturating_sub(width(&text)));
    text + &spaces
}

/// The longest start of `text` that takes at most `cells`, in whole graphemes.
fn head(text: &str, cells: usize) -> &str {
    let (mut used, mut bytes) = (0, 0);
    for grapheme in Span::raw(text).styled_graphemes(Style::new()) {
        used += width(grapheme.symbol);
        if used > cells {
            break;
        }
        bytes += grapheme.symbol.len();
    }
    &text[..bytes]
}

/// What is left of `text` once its first `cells` have scrolled away.
pub fn skip(text: &str, cells: usize) -> &str {
    &text[head(text, cells).len()..]
}

/// As [`fit`], for styled text.
pub fn clip(line: Line<'_>, cells: usize) -> Line<'static> {
    let texts: Vec<_> = line.spans.iter().map(|span| printable(&span.content)).collect();
    let too_long = texts.iter().map(|text| width(text)).sum::<usize>() > cells;
    let (mut spans, mut room) = (Vec::new(), cells);
    for (span, text) in line.spans.iter().zip(texts) {
        if too_long && width(&text) >= room {
            spans.push(Span::styled(fit(&format!("{text}…"), room), span.style));
            break;
        }
        room -= width(&text);
        spans.push(Span::styled(text.into_owned(), span.style));
    }
    Line { spans, style: line.style, alignment: line.alignment }
}

/// One line with `left` and `right` at its two ends. `left` gives way when both do not fit.
pub fn spread(left: Line<'_>, right: Line<'_>, cells: usize) -> Line<'static> {
    let right = clip(right, cells);
    let apart = if right.width() == 0 { 0 } else { 2 };
    let left = clip(left, cells.saturating_sub(right.width() + apart));
    let gap = Line::raw(" ".repeat(cells.saturating_sub(left.width() + right.width())));
    let styled = |line: Line<'static>| {
        line.spans
            .into_iter()
            .map(move |span| Span::styled(span.content, line.style.patch(span.style)))
    };
    [left, gap, right].into_iter().flat_map(styled).collect()
}

/// Breaks text into printable lines of at most `cells`, between words where it can.
pub fn wrap(text: &str, cells: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines().map(printable) {
        let mut rest: &str = &paragraph;
        while width(rest) > cells {
            let most = head(rest, cells).len();
            let at_space = rest[most..].starts_with(' ').then_some(most);
            let end = at_space.or_else(|| rest[..most].rfind(' ')).filter(|&end| end > 0);
            let end = end.unwrap_or(most);
            if end == 0 {
                break;
            }
            lines.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        lines.push(fit(rest, cells));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_shows_whole_or_not_at_all() {
        let cut = [9, 12, 14].map(|cells| fit("usually 1m31s here", cells));
        assert_eq!(cut, ["usually …", "usually…", "usually 1m31s…"]);
        assert_eq!(fit("2027-report", 7), "2027-r…");
    }

    #[test]
    fn wide_characters_keep_to_their_column() {
        assert_eq!(pad("日本語のプロジェクト", 6), "日本… ");
        assert_eq!(pad("e\u{301}e\u{301}e\u{301}", 2), "e\u{301}…");
        assert_eq!(pad("a\x1b[2J", 6), "a\u{fffd}[2J ");
        assert_eq!([fit("abc", 3), fit("abc", 1), fit("abc", 0)], ["abc", "…", ""]);
    }

    #[test]
    fn styled_text_is_cut_once() {
        let line = || Line::from_iter(["ab", "cd", "ef"]);
        let cut = [6, 5, 4, 0].map(|cells| clip(line(), cells).to_string());
        assert_eq!(cut, ["abcdef", "abcd…", "abc…", ""]);
        assert_eq!(spread(line(), "12".into(), 8).to_string(), "abc…  12");
    }

    #[test]
    fn wrapping_prefers_spaces_and_breaks_long_words() {
        assert_eq!(
            wrap("one two three\n/a/long/path", 7),
            ["one two", "three", "/a/long", "/path"]
        );
    }
}
