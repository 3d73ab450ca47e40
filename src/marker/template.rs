//! The marker's layout language: literal text, `%parts` and `{groups}`.

use std::ops::Range;

use crate::settings::nearest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Time,
    Elapsed,
    Tool,
    Date,
}

const PARTS: [(&str, Part); 4] = [
    ("%time", Part::Time),
    ("%elapsed", Part::Elapsed),
    ("%tool", Part::Tool),
    ("%date", Part::Date),
];

#[derive(Debug, Default)]
pub struct Template<'a> {
    spans: Vec<Span<'a>>,
}

/// A group, or the stretch between two groups.
#[derive(Debug, Default)]
struct Span<'a> {
    is_group: bool,
    tokens: Vec<Token<'a>>,
}

#[derive(Clone, Copy, Debug)]
enum Token<'a> {
    Text(&'a str),
    Part(Part),
}

#[derive(Debug, PartialEq, Eq)]
pub struct TemplateError {
    /// The bytes at fault.
    pub at: Range<usize>,
    pub message: String,
}

impl<'a> Template<'a> {
    pub fn parse(source: &'a str) -> Result<Self, TemplateError> {
        let fault = |at, message: &str| Err(TemplateError { at, message: message.into() });
        let (mut spans, mut span) = (Vec::new(), Span::default());
        let (mut at, mut opened) = (0, 0);
        while at < source.len() {
            let word = next_word(&source[at..]);
            let here = at..at + word.len();
            at = here.end;
            match word {
                "{" if span.is_group => return fault(here, "a group cannot hold another group"),
                "}" if !span.is_group => return fault(here, "this } closes no group"),
                "}" if span.parts().next().is_none() => {
                    return fault(opened..at, "a group needs a part, as in { %elapsed}");
                }
                "{" | "}" => {
                    opened = here.start;
                    let next = Span { is_group: word == "{", tokens: Vec::new() };
                    spans.push(std::mem::replace(&mut span, next));
                }
                _ if starts_part(word) => match PARTS.iter().find(|(name, _)| *name == word) {
                    Some((_, part)) => span.tokens.push(Token::Part(*part)),
                    None => return fault(here, &unknown_part(word)),
                },
                _ => span.tokens.push(Token::Text(word)),
            }
        }
        if span.is_group {
            return fault(opened..opened + 1, "this { is never closed with }");
        }
        spans.push(span);
        Ok(Self { spans })
    }

    /// The text in order, each piece with the part that it shows, if any.
    pub fn fill(&self, value: impl Fn(Part) -> &'a str) -> Vec<(&'a str, Option<Part>)> {
        let mut pieces: Vec<(&str, Option<Part>)> = Vec::new();
        let shows =
            |span: &&Span| !span.is_group || span.parts().any(|part| !value(part).is_empty());
        for span in self.spans.iter().filter(shows) {
            let start = pieces.len();
            // An empty part takes the spaces before it along, or else those after it.
            let mut takes_next_spaces = false;
            for token in &span.tokens {
                let takes_spaces = std::mem::take(&mut takes_next_spaces);
                match (*token, pieces[start..].last_mut()) {
                    (Token::Text(text), _) if takes_spaces => {
                        pieces.push((text.trim_start_matches(' '), None))
                    }
                    (Token::Text(text), _) => pieces.push((text, None)),
                    (Token::Part(part), _) if !value(part).is_empty() => {
                        pieces.push((value(part), Some(part)))
                    }
                    (Token::Part(_), Some((text, None))) if text.ends_with(' ') => {
                        *text = text.trim_end_matches(' ')
                    }
                    (Token::Part(_), _) => takes_next_spaces = true,
                }
            }
        }
        pieces.retain(|(text, _)| !text.is_empty());
        pieces
    }
}

impl Span<'_> {
    fn parts(&self) -> impl Iterator<Item = Part> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Part(part) => Some(*part),
            Token::Text(_) => None,
        })
    }
}

fn starts_part(text: &str) -> bool {
    matches!(text.as_bytes(), [b'%', letter, ..] if letter.is_ascii_alphabetic())
}

/// A brace, a `%name`, or the text up to the next of those.
fn next_word(text: &str) -> &str {
    let length = if text.starts_with(['{', '}']) {
        1
    } else if starts_part(text) {
        1 + text.bytes().skip(1).take_while(u8::is_ascii_alphabetic).count()
    } else {
        let ends = |&(at, c): &(usize, char)| matches!(c, '{' | '}') || starts_part(&text[at..]);
        text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
    };
    &text[..length]
}

fn unknown_part(word: &str) -> String {
    match nearest(word, PARTS.map(|(name, _)| name)) {
        Some(name) => format!("there is no part {word}; did you mean {name}?"),
        None => format!("there is no part {word}; use %time, %elapsed, %tool or %date"),
    }
}
