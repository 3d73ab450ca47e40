//! Shell text as a flat list of pipelines. Words keep their quotes, so quoted text stays recognisable.

use std::borrow::Cow;

use brush_parser::{SourceSpan, Token, TokenizerOptions, uncached_tokenize_str};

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
            // The inside of a test is data, as is that of an array or a sum below.
            Token::Word(word, _) if word == "[[" => {
                tokens.find(|token| token.to_str() == "]]")?;
                list.words.push("[".into());
            }
            Token::Word(word, span) => {
                let is_descriptor = word.bytes().all(|b| b.is_ascii_digit())
                    && matches!(tokens.peek(), Some(Token::Operator(next, at))
                        if next.starts_with(['<', '>']) && at.start.index == span.end.index);
                if !is_descriptor {
                    list.words.push(word);
                }
            }
            Token::Operator(operator, span) => match &*operator {
                "(" if tokens.next_if(|next| next.to_str() == ")").is_some() => {
                    if !list.ends_in_assignment() {
                        list.words = vec!["function".into()];
                        list.end(Then::Always);
                    }
                }
                "(" if list.ends_in_assignment() || is_doubled(&span, tokens.peek()) => {
                    skip_parenthesis(&mut tokens)?;
                }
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

fn is_doubled(parenthesis: &SourceSpan, next: Option<&Token>) -> bool {
    matches!(next, Some(Token::Operator(next, at)) if next == "(" && at.start.index == parenthesis.end.index)
}

/// Steps past the `)` that closes the parenthesis just read.
fn skip_parenthesis(tokens: &mut impl Iterator<Item = Token>) -> Option<()> {
    let mut depth = 1;
    while depth > 0 {
        match tokens.next()?.to_str() {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
    }
    Some(())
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
    fn ends_in_assignment(&self) -> bool {
        self.words.last().is_some_and(|word| word.ends_with('='))
    }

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
            // `1 << 2` is a shift.
            if let Some(tag) = tag.filter(|tag| !tag.bytes().all(|b| b.is_ascii_digit())) {
                let indents: &[char] = if after.starts_with('-') { &['\t'] } else { &[] };
                lines.find(|body| body.trim_start_matches(indents) == tag);
            }
        }
        text.extend([line, "\n"]);
    }
    Some(text.into())
}
