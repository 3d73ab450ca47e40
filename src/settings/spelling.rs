//! Words for telling someone what they could have typed.

/// The candidate that `typed` is most likely a slip for, whatever its case.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let close = candidates.into_iter().filter_map(|word| Some((slips(typed, word)?, word)));
    close.min_by_key(|(slips, _)| *slips).map(|(_, word)| word)
}

/// How many keystrokes separate two words, if few enough for one to be meant as the other.
pub(super) fn slips(typed: &str, word: &str) -> Option<usize> {
    let allowed = (word.len() / 3).clamp(1, 2);
    let distance = || strsim::osa_distance(&typed.to_lowercase(), &word.to_lowercase());
    (typed.len().abs_diff(word.len()) <= allowed).then(distance).filter(|slips| *slips <= allowed)
}

/// `a, b or c`.
pub fn either(words: &[&str]) -> String {
    match words {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
