//! Shell text as a flat list of pipelines. Words keep their quotes, so quoted text stays recognisable.

use std::borrow::Cow;

use brush_parser::{Token, TokenizerOptions, uncached_tokenize_str};

/// Bytes of shell text, not counting here-documents.
const LONGEST: usize = 32 << 10;
/// The tokenizer recurses into each `$(`, `${` and `$[`.
const MOST_EXPANSIONS: usize = 48;

/// What stands after a pipeline.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Then {
    #[default]
    Always,
    And,
    Or,
    Background,
}

#[derive(Default)]
pub struct Pipeline {
    /// Each stage's words, without redirections.
    pub stages: Vec<Vec<String>>,
    pub then: Then,
    /// It is inside a group whose output is piped.
    pub in_piped_group: bool,
}

/// `None` for text that is not valid shell, or is beyond the limits.
pub fn pipelines(command: &str) -> Option<Vec<Pipeline>> {
    let text = without_here_documents(command)?;
    let expansions = text.as_bytes().windows(2).filter(|w| matches!(w, [b'$', b'(' | b'{' | b'[']));
    if text.len() > LONGEST || expansions.count() > MOST_EXPANSIONS {
        return None;
    }
    let tokens = uncached_tokenize_str(&text, &TokenizerOptions::default()).ok()?;
    let mut tokens = tokens.into_iter().peekable();
    let mut list = List::default();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word, _) if list.words.is_empty() && matches!(&*word, "{" | "}") => {
                list.group(word == "{");
            }
            Token::Word(word, span) => {
                let is_descriptor = word.bytes().all(|b| b.is_ascii_digit())
                    && matches!(tokens.peek(), Some(Token::Operator(next, at))
                        if next.starts_with(['<', '>']) && at.start.index == span.end.index);
                if !is_descriptor {
                    list.words.push(word);
                }
            }
            Token::Operator(operator, _) => match &*operator {
                "(" | ")" => list.group(operator == "("),
                "|" | "|&" => list.pipe(),
                "&&" => list.end(Then::And),
                "||" => list.end(Then::Or),
                "&" => list.end(Then::Background),
                // A line break after `|` continues the pipeline.
                "\n" if list.words.is_empty() && !list.stages.is_empty() => {}
                "\n" | ";" | ";;" | ";&" | ";;&" => list.end(Then::Always),
                _redirection => drop(tokens.next_if(|target| matches!(target, Token::Word(..)))),
            },
        }
    }
    list.end(Then::Always);
    Some(list.done)
}

#[derive(Default)]
struct List {
    done: Vec<Pipeline>,
    stages: Vec<Vec<String>>,
    words: Vec<String>,
    /// Where in `done` each open group began.
    open_groups: Vec<usize>,
    /// Where the group began that has only just closed.
    closed_group: Option<usize>,
}

impl List {
    fn group(&mut self, opens: bool) {
        self.end(Then::Always);
        if opens {
            self.open_groups.push(self.done.len());
        } else {
            self.closed_group = self.open_groups.pop();
        }
    }

    fn pipe(&mut self) {
        if let Some(start) = self.closed_group.take() {
            self.done[start..].iter_mut().for_each(|inner| inner.in_piped_group = true);
        }
        self.stages.push(std::mem::take(&mut self.words));
    }

    fn end(&mut self, then: Then) {
        let follows_group = self.closed_group.take().is_some();
        if !self.words.is_empty() || !self.stages.is_empty() {
            self.stages.push(std::mem::take(&mut self.words));
            let stages = std::mem::take(&mut self.stages);
            self.done.push(Pipeline { stages, then, in_piped_group: false });
        } else if let Some(last) = self.done.last_mut().filter(|_| follows_group) {
            last.then = then;
        }
    }
}

/// Drops the body of each here-document and turns its `<<` into `<`. The tokenizer is slow on long
/// bodies and never returns from some malformed ones, such as `cat <<''`, so it must see none.
fn without_here_documents(command: &str) -> Option<Cow<'_, str>> {
    if !command.contains("<<") {
        return Some(command.into());
    }
    let mut text = String::new();
    let mut lines = command.lines();
    while let Some(mut line) = lines.next() {
        if text.len() + line.len() > LONGEST {
            return None;
        }
        while let Some((before, after)) = line.split_once("<<") {
            text.extend([before, "<"]);
            line = after.trim_start_matches('<');
            let tag = after.trim_start_matches(['-', ' ', '\t', '\'', '"', '\\']);
            let tag = tag.split(|c: char| c.is_whitespace() || "'\"<>|&;()".contains(c)).next();
            if let Some(tag) = tag.filter(|tag| !tag.is_empty()) {
                lines.find(|body| body.trim_start_matches('\t') == tag);
            }
        }
        text.extend([line, "\n"]);
    }
    Some(text.into())
}
