use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{HOUR, MINUTE};

/// Monday 4 January 2027, 15:42:07 UTC.
const NOW: Ms = 1_799_077_327_000;

fn settings(values: &[(Key, &str)]) -> Settings {
    let mut settings = Settings::default();
    for (key, value) in values {
        settings.set(*key, value).unwrap();
    }
    settings
}

fn after(elapsed: Ms) -> Marker {
    Marker {
        at: NOW,
        elapsed: Some(elapsed),
        culprit: Some("Bash 58s".into()),
        ..Marker::default()
    }
}

#[test]
fn the_culprit_shows_only_in_a_slow_turn() {
    let shown = |elapsed, values| after(elapsed).render(&settings(values), false);
    assert_eq!(shown(MINUTE - 1, &[]), "[15:42:07 +59s]");
    assert_eq!(shown(MINUTE, &[]), "[15:42:07 +1m00s · Bash 58s]");
    assert_eq!(shown(MINUTE, &[(Key::SlowAfter, "0")]), "[15:42:07 +1m00s]");
    assert_eq!(shown(MINUTE, &[(Key::Elapsed, "off")]), "[15:42:07]");
    assert_eq!(shown(-1, &[]), "[15:42:07]");
}

#[test]
fn the_date_shows_after_midnight_in_the_chosen_zone() {
    let marker = Marker { at: NOW, previous_at: Some(NOW - HOUR), ..Marker::default() };
    let shown = |values| marker.render(&settings(values), false);
    assert_eq!(shown(&[]), "[15:42:07]");
    assert_eq!(shown(&[(Key::Tz, "Asia/Tokyo")]), "[Jan 05 00:42:07]");
    assert_eq!(shown(&[(Key::Tz, "Asia/Tokyo"), (Key::DateRollover, "off")]), "[00:42:07]");
}

#[test]
fn an_empty_part_takes_its_spaces_and_its_group_along() {
    let parts = Parts { time: "T".into(), elapsed: "%tool ".into(), ..Parts::default() };
    for (template, shown) in [
        ("%date %time", "T"),
        ("%date %tool  %time", "T"),
        ("[%time  %tool]", "[T]"),
        ("a %date b", "a b"),
        ("a %date%tool b", "ab"),
        ("%time {%tool} x", "T  x"),
        ("%time {%date %time}", "T T"),
        ("%time{ (%date%tool)}!", "T!"),
        ("%elapsed%tool|", "%tool |"),
        (" 100% %% %é %time% ", " 100% %% %é T% "),
        ("", ""),
    ] {
        assert_eq!(parts.render(&settings(&[(Key::Marker, template)]), false), shown, "{template}");
    }
}

#[test]
fn a_bad_template_says_where_and_why() {
    for (template, wrong, why) in [
        ("→ %elapsd}", "%elapsd", "did you mean %elapsed?"),
        ("%TIME", "%TIME", "did you mean %time?"),
        ("%H:%M", "%H", "use %time, %elapsed, %tool or %date"),
        ("{%time{%tool}}", "{", "another group"),
        ("%time}", "}", "closes no group"),
        ("é{ %time", "{", "never closed"),
        ("%time{ · }", "{ · }", "needs a part"),
    ] {
        let error = Template::parse(template).unwrap_err();
        assert_eq!(&template[error.at], wrong);
        assert!(error.message.contains(why), "{}", error.message);
    }
}

#[test]
fn each_part_has_its_own_colour() {
    let shown =
        |elapsed, values| after(elapsed).render(&settings(values), true).replace('\x1b', "~");
    assert_eq!(shown(SECOND, &[]), "~[2m[15:42:07 +1s]~[0m");
    assert_eq!(shown(SECOND, &[(Key::Color, "none")]), "[15:42:07 +1s]");
    let own = [(Key::TimeColor, "none"), (Key::ElapsedColor, "cyan"), (Key::ToolColor, "red")];
    assert_eq!(shown(SECOND, &own), "~[2m[~[0m15:42:07~[2m ~[0m~[36m+1s~[0m~[2m]~[0m");
    assert!(shown(MINUTE, &own).ends_with("~[33m+1m00s~[0m~[2m · ~[0m~[31mBash 58s~[0m~[2m]~[0m"));
}

#[test]
fn a_tools_name_cannot_steer_the_terminal() {
    let marker = Marker { culprit: Some("x\x1b[2J\n".into()), ..after(MINUTE) };
    assert!(!marker.render(&Settings::default(), false).contains(char::is_control));
}

#[test]
fn block_markdown_starts_on_its_own_line() {
    let (marker, settings) = (after(0), settings(&[(Key::Marker, "M")]));
    for (prefix, messages) in [
        (
            "M ",
            &[
                "Done.",
                "",
                "**Bold** first",
                "#1 is fixed",
                "-5 degrees",
                "3.14 it is",
                "Use `a | b`.",
            ][..],
        ),
        ("M\n", &["# Title", "```rust", "   ~~~", "- item", "1. one", "> quote", "\n## Late"]),
        (
            "M\n\n",
            &[
                "---",
                "    code",
                "\tcode",
                "2. two",
                "| a | b |",
                "a | b\n",
                "Title\n===",
                "<div>",
                "[1]: x",
            ],
        ),
    ] {
        for message in messages {
            assert_eq!(marker.prefix(&settings, false, message), prefix, "{message:?}");
        }
    }
}

#[test]
fn the_divider_stands_above_even_an_empty_marker() {
    let marker = Marker { after_break: Some(14 * HOUR), ..after(0) };
    let empty = settings(&[(Key::Marker, "")]);
    assert_eq!(
        marker.prefix(&Settings::default(), false, "Hi"),
        "-- 14h later --\n[15:42:07 +0s] "
    );
    assert_eq!(marker.prefix(&empty, false, "Hi"), "-- 14h later --\n");
    assert_eq!(marker.prefix(&empty, false, "---"), "-- 14h later --\n\n");
    assert_eq!(after(0).prefix(&empty, true, "# Hi"), "");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_template_points_at_its_fault_or_keeps_all_its_text(source in "(%time|%date|%tool|[{}% a→]|\\PC){0,10}") {
        match Template::parse(&source) {
            Err(error) => prop_assert!(source.get(error.at).is_some_and(|wrong| !wrong.is_empty())),
            Ok(template) => {
                let name = |part| match part {
                    Part::Time => "%time",
                    Part::Date => "%date",
                    Part::Tool => "%tool",
                    Part::Elapsed => "%elapsed",
                };
                let filled: String = template.fill(name).into_iter().map(|(text, _)| text).collect();
                prop_assert_eq!(filled, source.replace(['{', '}'], ""));
                prop_assert!(template.fill(|_| "").iter().all(|(_, part)| part.is_none()));
            }
        }
    }
}
