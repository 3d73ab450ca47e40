//! Edits to someone else's JSON that leave every other byte of it as it was.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// Where a value lies in the text. It is valid until the next edit before its end.
pub type Span = Range<usize>;

/// The text of a valid JSON document.
pub struct Document(String);

/// A member of an object, or with an empty key an item of an array.
pub struct Child {
    pub key: String,
    pub span: Span,
}

impl Document {
    pub fn parse(text: String) -> serde_json::Result<Self> {
        serde_json::from_str::<Value>(&text)?;
        Ok(Self(text))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn root(&self) -> Span {
        self.0.len() - self.0.trim_start().len()..self.0.trim_end().len()
    }

    pub fn value(&self, span: &Span) -> Value {
        serde_json::from_str(&self.0[span.clone()]).unwrap_or_default()
    }

    /// None for a value that is neither an object nor an array.
    pub fn children(&self, span: &Span) -> Vec<Child> {
        let mut parser = serde_json::Deserializer::from_str(&self.0[span.clone()]);
        let children = parser.deserialize_any(Children).unwrap_or_default();
        let child = |(key, raw): (String, &RawValue)| {
            let start = raw.get().as_ptr().addr() - self.0.as_ptr().addr();
            Child { key, span: start..start + raw.get().len() }
        };
        children.into_iter().map(child).collect()
    }

    pub fn member(&self, object: &Span, key: &str) -> Option<Span> {
        self.children(object).into_iter().rfind(|child| child.key == key).map(|child| child.span)
    }

    pub fn replace(&mut self, span: &Span, value: &Value) {
        let text = self.laid_out(&format!("{value:#}"), self.margin(span.start));
        self.0.replace_range(span.clone(), &text);
    }

    /// Adds `value` after the last child: under `key` in an object, with none in an array.
    pub fn append(&mut self, parent: &Span, key: Option<&str>, value: &Value) {
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let entry = format!("{label}{value:#}");
        let margin = self.margin(parent.start);
        let (place, text) = match self.children(parent).last() {
            Some(last) => (last.span.end..last.span.end, format!(",\n{entry}")),
            None => (parent.start + 1..parent.start + 1, format!("\n{entry}")),
        };
        let mut text = self.laid_out(&text, &format!("{margin}  "));
        if parent.len() == 2 {
            text += &self.laid_out("\n", margin);
        }
        self.0.replace_range(place, &text);
    }

    /// The reverse of [`Self::append`], for a child in any place.
    pub fn remove(&mut self, parent: &Span, index: usize) {
        let children = self.children(parent);
        let end = children[index].span.end;
        let gone = match index.checked_sub(1) {
            Some(before) => children[before].span.end..end,
            None if children.len() == 1 => parent.start + 1..parent.end - 1,
            None => parent.start + 1..end + self.0[end..].find(',').unwrap_or_default() + 1,
        };
        self.0.replace_range(gone, "");
    }

    /// The indentation of the line that holds `at`.
    fn margin(&self, at: usize) -> &str {
        let line = self.0[..at].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    fn laid_out(&self, text: &str, margin: &str) -> String {
        let line_end = if self.0.contains("\r\n") { "\r\n" } else { "\n" };
        text.replace('\n', &format!("{line_end}{margin}"))
    }
}

struct Children;

impl<'de> Visitor<'de> for Children {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.map(|item| Ok((String::new(), item?))).collect()
    }
}
