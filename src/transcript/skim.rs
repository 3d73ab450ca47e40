//! A serde front end that jumps over unwanted JSON, which is nine tenths of a transcript.
//!
//! It only finds where values end, and leaves decoding the wanted ones to `serde_json`. That crate
//! checks every escape in what it skips, and so takes over twice as long.

use serde::de::value::BorrowedBytesDeserializer;
use serde::de::{self, DeserializeSeed, Error as _, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Result};

const DEEPEST: u32 = 32;

/// `T` from one whole JSON value. A field that asks for bytes gets its value's JSON text.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T> {
    let mut skim = Skim { json, at: 0, depth: 0 };
    let value = T::deserialize(&mut skim)?;
    skim.peek().map_or(Ok(value), |_| Err(malformed()))
}

struct Skim<'a> {
    json: &'a [u8],
    at: usize,
    depth: u32,
}

#[cold]
fn malformed() -> Error {
    Error::custom("malformed JSON")
}

/// Most strings are shorter than a call to `memchr` is worth.
fn find_quote(bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xff;
    let near = bytes.first_chunk().map_or(0, |chunk| {
        let zero_at_quotes = u128::from_le_bytes(*chunk) ^ (ONES * u128::from(b'"'));
        zero_at_quotes.wrapping_sub(ONES) & !zero_at_quotes & (ONES << 7)
    });
    if near == 0 { memchr::memchr(b'"', bytes) } else { Some(near.trailing_zeros() as usize / 8) }
}

/// Just past the quote that closes the string that opens at `start`.
#[inline]
fn end_of_string(json: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += find_quote(&json[at..])?;
        let backslashes = json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
        at += 1;
        if backslashes % 2 == 0 {
            return Some(at);
        }
    }
}

fn end_of_container(json: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        match json.get(at)? {
            b'"' => at = end_of_string(json, at)? - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

impl<'a> Skim<'a> {
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while self.json.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(self.json[self.at])
    }

    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// Passes over the next value, and returns its text.
    fn value(&mut self) -> Result<&'a [u8]> {
        let is_after_scalar = |byte: &u8| matches!(byte, b',' | b'}' | b']' | b'"' | ..=b' ');
        let end = match self.peek() {
            Some(b'"') => end_of_string(self.json, self.at),
            Some(b'{' | b'[') => end_of_container(self.json, self.at),
            _ => Some(
                self.at
                    + self.json[self.at..].iter().take_while(|byte| !is_after_scalar(byte)).count(),
            ),
        };
        let end = end.filter(|&end| end > self.at).ok_or_else(malformed)?;
        Ok(&self.json[std::mem::replace(&mut self.at, end)..end])
    }

    fn inside<T>(
        &mut self,
        close: u8,
        visit: impl FnOnce(Members<'_, 'a>) -> Result<T>,
    ) -> Result<T> {
        self.depth =
            Some(self.depth + 1).filter(|&depth| depth <= DEEPEST).ok_or_else(malformed)?;
        let value = visit(Members { skim: self, close, is_first: true })?;
        self.depth -= 1;
        self.take(close).then_some(value).ok_or_else(malformed)
    }
}

impl<'a> Deserializer<'a> for &mut Skim<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let mut leaf = serde_json::Deserializer::from_slice(self.value()?);
        leaf.deserialize_any(visitor).and_then(|value| leaf.end().map(|()| value))
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.value().and_then(|_| visitor.visit_unit())
    }

    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_bytes(self.value()?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.value()? {
            [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => {
                visitor.visit_borrowed_str(str::from_utf8(plain).map_err(Error::custom)?)
            }
            json => Skim { json, at: 0, depth: 0 }.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(b'n') => self.deserialize_any(visitor),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.take(b'{').then_some(()).ok_or_else(malformed)?;
        self.inside(b'}', |members| visitor.visit_map(members))
    }

    /// Anything but a list is offered as its text.
    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.take(b'[') {
            self.inside(b']', |members| visitor.visit_seq(members))
        } else {
            self.deserialize_bytes(visitor)
        }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char string byte_buf unit
        unit_struct newtype_struct tuple tuple_struct map enum identifier
    }
}

struct Members<'s, 'a> {
    skim: &'s mut Skim<'a>,
    close: u8,
    is_first: bool,
}

impl Members<'_, '_> {
    #[inline]
    fn has_next(&mut self) -> bool {
        if std::mem::take(&mut self.is_first) {
            self.skim.peek() != Some(self.close)
        } else {
            self.skim.take(b',')
        }
    }
}

impl<'a> de::MapAccess<'a> for Members<'_, 'a> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.has_next() {
            return Ok(None);
        }
        match self.skim.value()? {
            [b'"', name @ .., b'"'] if self.skim.take(b':') => {
                seed.deserialize(BorrowedBytesDeserializer::new(name)).map(Some)
            }
            _ => Err(malformed()),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(&mut *self.skim)
    }
}

impl<'a> de::SeqAccess<'a> for Members<'_, 'a> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.has_next().then(|| seed.deserialize(&mut *self.skim)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Wanted {
        one: Option<Value>,
        list: Vec<Value>,
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let text = || "[a\"\\\\\\]\\[{},: é\n]{0,40}";
        let leaf = prop_oneof![
            Just(json!(null)),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            text().prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 12, 4, move |inner| {
            let object =
                prop::collection::vec((text(), inner.clone()), 0..4).prop_map(Value::from_iter);
            prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), object]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_serde_json_and_refuses_what_is_cut_off(parts in [any_json(), any_json(), any_json(), any_json()]) {
            let record = json!({"before": parts[0], "one": parts[1], "list": [parts[2]], "after": parts[3]});
            for text in [format!("{record}"), format!("{record:#}")] {
                prop_assert_eq!(super::parse::<Wanted>(text.as_bytes())?, serde_json::from_str(&text)?);
                prop_assert!((0..text.len()).all(|cut| super::parse::<Wanted>(&text.as_bytes()[..cut]).is_err()));
            }
        }
    }
}
