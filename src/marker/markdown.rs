//! How to put text before a message without changing what its Markdown means.

/// What goes between a marker and the message: a space before prose, a line break before a block
/// that may interrupt a paragraph, and a blank line before one that may not.
pub fn separator(message: &str) -> &'static str {
    let mut lines = message.lines().skip_while(|line| line.trim().is_empty());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let text = first.trim_start_matches(' ');
    let is_code = first.len() - text.len() >= 4 || text.starts_with('\t');
    if is_code || needs_blank_line(text) || is_underline(second) {
        "\n\n"
    } else if interrupts_paragraph(text) {
        "\n"
    } else {
        " "
    }
}

fn interrupts_paragraph(line: &str) -> bool {
    let after_hashes = line.trim_start_matches('#');
    let is_heading =
        (1..=6).contains(&(line.len() - after_hashes.len())) && ends_word(after_hashes);
    let is_bullet = line.strip_prefix(['-', '*', '+']).is_some_and(ends_word);
    is_heading
        || is_bullet
        || is_numbered(line)
        || line.starts_with('>')
        || line.starts_with("```")
        || line.starts_with("~~~")
}

fn needs_blank_line(line: &str) -> bool {
    let is_rule = !line.is_empty() && line.chars().all(|c| "-*_=+ \t".contains(c));
    // Only a list that starts at 1, with something in it, may interrupt a paragraph.
    let is_late_list = is_numbered(line)
        && !(line[1..].starts_with(['.', ')'])
            && line.starts_with('1')
            && line.trim_end().len() > 2);
    let is_definition = line.starts_with('[') && line.contains("]:");
    // The first batch of a message may end before a table's second line.
    let is_table =
        line.starts_with('|') || line.split('`').step_by(2).any(|prose| prose.contains('|'));
    is_rule
        || is_late_list
        || is_definition
        || is_table
        || line.starts_with('<')
        || line.starts_with("$$")
}

fn is_numbered(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=9).contains(&(line.len() - rest.len()))
        && rest.strip_prefix(['.', ')']).is_some_and(ends_word)
}

/// The line under a heading or a table's head.
fn is_underline(line: &str) -> bool {
    line.contains(['-', '=']) && line.chars().all(|c| "-=|: \t".contains(c))
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\t'])
}
