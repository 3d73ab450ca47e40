//! Results as Markdown.

use std::time::Duration;

pub fn print(title: &str, heads: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    println!("### {title}\n\n| {} |", heads.join(" | "));
    println!("|---|{}", "--:|".repeat(heads.len() - 1));
    rows.into_iter().for_each(|row| println!("| {} |", row.join(" | ")));
    println!();
}

pub fn time(took: Duration) -> String {
    match took.as_secs_f64() * 1e3 {
        ms @ ..10.0 => format!("{ms:.2} ms"),
        ms @ ..100.0 => format!("{ms:.1} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

pub fn ratio(time: Duration, base: Duration) -> String {
    format!("{:.2}×", time.div_duration_f64(base))
}

pub fn size(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}
