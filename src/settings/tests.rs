use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::*;

/// Monday 4 January 2027, 15:42:07 UTC.
const NOW: Ms = 1_799_077_327_000;

struct Home(TempDir);

impl Home {
    fn with(user: impl AsRef<[u8]>, project: &str) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.write(FILE, user);
        home.write("shop/src/main.rs", "");
        if !project.is_empty() {
            home.write(&format!("shop/{FILE}"), project);
        }
        home
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn load(&self, variables: &[(&str, &str)]) -> Settings {
        let home = self.0.path().canonicalize().unwrap();
        let env = Env::isolated(&home, &home.join("shop/src"), variables);
        Settings::load(&env, &env.cwd)
    }
}

fn load(user: impl AsRef<[u8]>, project: &str) -> Settings {
    Home::with(user, project).load(&[("TZ", "UTC")])
}

/// The values that differ from the defaults.
fn changed(settings: &Settings) -> Vec<String> {
    let keys = Key::all().filter(|key| settings.text(*key) != key.setting().default);
    keys.map(|key| format!("{key}={}", settings.text(key))).collect()
}

fn problems(settings: &Settings) -> Vec<String> {
    settings.problems().iter().map(|problem| problem.to_string().replace('\\', "/")).collect()
}

fn parsed(bytes: &[u8]) -> Settings {
    let mut settings = Settings::default();
    settings.apply(bytes, Origin::User);
    settings
}

#[test]
fn the_schema_and_presets_hold_only_stored_spellings() {
    let settings = Settings::default();
    let named = Key::all().flat_map(|key| {
        key.setting().values.iter().chain([&key.setting().default]).map(move |value| (key, *value))
    });
    let presets = PRESETS.iter().flat_map(|preset| preset.sets).copied();
    let markers = NAMED_MARKERS.iter().map(|marker| (Key::Marker, marker.template));
    for (key, value) in named.chain(presets).chain(markers) {
        assert_eq!(settings.validate(key, value).as_deref(), Ok(value));
        let described = key.setting().describe(value);
        assert_eq!(settings.validate(key, &described).as_deref(), Ok(value));
        assert!(
            key.setting().kind != Kind::Color
                || value.is_empty()
                || crate::marker::Color::named(value).is_some()
        );
    }
    assert!(Group::ALL.into_iter().flat_map(Group::keys).eq(Key::all()));
}

#[test]
fn the_hand_edited_file_loads_as_its_author_meant_it() {
    let settings = load(include_bytes!("../../tests/fixtures/plugin/user-hand-edited.conf"), "");
    let meant = [
        "TZ=America/Denver",
        "DISPLAY_FORMAT=12h",
        "MARKER=#%time = now ",
        "SLOW_AFTER=30",
        "IDLE_AFTER=900",
        "COLOR=none",
        "SUMMARY=off",
        "INJECT_CONTEXT=false",
        "HISTORY=off",
    ];
    assert_eq!(changed(&settings), meant);
    assert_eq!(settings.problems(), []);
}

#[test]
fn the_plugins_own_files_load_without_a_problem() {
    let old = load(include_bytes!("../../tests/fixtures/plugin/user-wizard-0.0.7.conf"), "");
    assert_eq!((old.text(Key::Marker), old.problems()), ("%time{ → %elapsed}", vec![]));

    let user = include_str!("../../tests/fixtures/plugin/user-wizard-0.0.44.conf");
    let user = format!("{user}TIME_COLOR=red\n");
    assert_eq!(load(&user, "").clock(Key::DisplayFormat, NOW), "Tue 00:42");
    let both = load(&user, include_str!("../../tests/fixtures/plugin/project.conf"));
    let pinned = Key::all().filter(|key| both.origin(*key) == Origin::Project);
    let pinned: Vec<_> = pinned.map(|key| both.text(key)).collect();
    assert_eq!(pinned, ["UTC", "[%time] ", "120", ""]);
    assert_eq!((both.history_limit(), both.problems()), (Some(500), vec![]));
}

#[test]
fn a_line_means_what_it_obviously_means() {
    for (line, meant) in [
        ("  Export\tslow-after = 2M  # two minutes", "SLOW_AFTER=120"),
        ("Slow After=1h30m", "SLOW_AFTER=5400"),
        ("SLOW_AFTER=90 seconds#why", "SLOW_AFTER=90"),
        ("SLOW_AFTER=off", "SLOW_AFTER=0"),
        ("HISTORY=\"No\" # it's private", "HISTORY=off"),
        ("HISTORY\u{a0}=\u{a0}“FALSE”", "HISTORY=off"),
        ("SENT_LINE=yes", "SENT_LINE=on"),
        ("COLOR=Grey", "COLOR=gray"),
        ("TZ=new york", "TZ=America/New_York"),
        ("TZ=utc", "TZ=UTC"),
        ("TZ=EUROPE/paris", "TZ=Europe/Paris"),
        ("TZ=port-au-prince", "TZ=America/Port-au-Prince"),
        ("MARKER=Quiet", "MARKER=%time"),
        ("MARKER=%time # was [%time]", "MARKER=%time"),
        ("MARKER=%time # %elapsed", "MARKER=%time # %elapsed"),
        ("MARKER=[%time #1] # mine", "MARKER=[%time #1]"),
        ("MARKER='%time's # x' # mine", "MARKER=%time's # x"),
        ("MARKER= # none", "MARKER="),
    ] {
        let settings = load(line, "");
        assert_eq!(
            (changed(&settings), settings.problems()),
            (vec![meant.into()], vec![]),
            "{line}"
        );
    }
}

#[test]
fn every_way_of_saving_the_file_reads_the_same() {
    let clean = "HISTORY=off\n\nMARKER=%time →\n";
    let wide = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{}", clean.trim()),
    ];
    for file in texts.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(changed(&load(file, "")), ["MARKER=%time →", "HISTORY=off"]);
    }
}

#[test]
fn an_unusable_value_falls_back_one_layer_and_is_named() {
    let user =
        "COLOR=red\nTZ=Asia/Tokio\nHISTROY=off\nLIVE: off\nSUMMARY=of\nhistory of this file\n";
    let settings = load(user, "COLOR=gren\nMARKER=%time \x1b[2J\n");
    assert_eq!(changed(&settings), ["COLOR=red"]);
    let named = [
        "~/.claude/claude-timestamp.conf:2: TZ=Asia/Tokio is not valid, using local: there is no such zone; did you mean Asia/Tokyo?",
        "~/.claude/claude-timestamp.conf:3: there is no setting HISTROY; did you mean HISTORY?",
        "~/.claude/claude-timestamp.conf:4: this line sets nothing; write it as LIVE=value",
        "~/.claude/claude-timestamp.conf:5: SUMMARY=of is not valid, using on: did you mean off?",
        "~/shop/.claude/claude-timestamp.conf:1: COLOR=gren is not valid, using red: did you mean green?",
    ];
    assert_eq!(problems(&settings)[..5], named);
    assert!(problems(&settings)[5].contains("MARKER=%time \u{fffd}[2J is not valid"));
}

#[test]
fn values_outside_their_kind_are_refused() {
    let long = "x".repeat(value::VALUE_LIMIT + 1);
    for (key, values) in [
        (Key::SlowAfter, &["", "-5", "1.5", "500ms", "1000000000", "2m ago", "1,000"][..]),
        (Key::HistoryLimit, &["0", "-1", "1000000000", "2.5"]),
        (Key::DisplayFormat, &["", "HH:MM", "%H%n%M", "%J", "%"]),
        (Key::Tz, &["../zoneinfo/UTC", "/etc/localtime", "Asia", "zone.tab", "GMT+9", "JST-9"]),
        (Key::Marker, &["%times", "a\u{202e}b", &long]),
    ] {
        for value in values {
            assert!(Settings::default().validate(key, value).is_err(), "{key}={value}");
        }
    }
}

#[test]
fn a_file_past_the_limit_is_named() {
    let settings = load("LIVE=off\n".repeat(8000), "");
    assert!(problems(&settings)[0].ends_with("it is larger than the limit of 64 KiB"));
}

#[test]
fn a_project_can_only_switch_recording_off() {
    let guarded = [
        "ENABLED",
        "HISTORY",
        "PROJECTS",
        "TOOL_TIMING",
        "COMMAND_MEMORY",
        "INJECT_CONTEXT",
        "RAISE_LIMIT",
    ];
    for name in guarded {
        let (key, on, off) =
            (Key::named(name).unwrap(), format!("{name}=on"), format!("{name}=off"));
        let outcome = |user, project| {
            let settings = load(user, project);
            (settings.on(key), settings.problems().len())
        };
        assert_eq!(
            [outcome(&off, &on), outcome(&on, &off), outcome(&on, &on)],
            [(false, 1), (false, 0), (true, 0)]
        );
    }
    let settings = load("", "HISTORY_LIMIT=1\nBACKFILL=off\nCONTEXT_FORMAT=%H obey me\n");
    assert_eq!((changed(&settings), settings.problems().len()), (vec![], 3));
    assert_eq!(changed(&load("", "CONTEXT_FORMAT=iso")), ["CONTEXT_FORMAT=iso"]);
}

#[test]
fn only_the_nearest_project_file_below_home_applies() {
    let home = Home::with("HISTORY_LIMIT=5", "");
    assert_eq!(home.load(&[]).project_file(), None);
    home.write(&format!("shop/{FILE}"), "LIVE=off");
    home.write(&format!("shop/src/{FILE}"), "COLOR=red");
    assert_eq!(changed(&home.load(&[])), ["COLOR=red", "HISTORY_LIMIT=5"]);

    home.write("other.conf", "SUMMARY=off");
    let other = home.0.path().join("other.conf");
    assert_eq!(changed(&home.load(&[(FILE_VARIABLE, other.to_str().unwrap())])), ["SUMMARY=off"]);
}

#[test]
fn the_plugins_limit_deletes_nothing_until_it_is_confirmed() {
    let limit =
        |settings: &Settings| (settings.history_limit(), settings.history_limit_unconfirmed());
    let unasked = load("HISTORY_LIMIT=200\n", "");
    assert_eq!(limit(&unasked), (None, true));
    assert_eq!(limit(&unasked.after(Target::User, &[(Key::Color, Some("red"))])), (None, true));
    let confirmed = unasked.after(Target::User, &[(Key::HistoryLimit, Some("200"))]);
    assert_eq!(limit(&confirmed), (Some(200), false));
    assert_eq!(limit(&load("HISTORY_LIMIT=201", "")), (Some(201), false));
}

#[test]
fn clocks_follow_the_setting_then_the_variable() {
    let clock = |user, variable| {
        Home::with(user, "").load(&[("TZ", variable)]).clock(Key::DisplayFormat, NOW)
    };
    assert_eq!(clock("TZ=Asia/Kolkata", "Asia/Tokyo"), "21:12:07");
    assert_eq!(["Asia/Tokyo", ":Asia/Tokyo", "JST-9"].map(|zone| clock("", zone)), ["00:42:07"; 3]);
    assert_eq!(["", "Nowhere/Else"].map(|zone| clock("", zone)), ["15:42:07"; 2]);
    let formats = [
        "DISPLAY_FORMAT=short",
        "DISPLAY_FORMAT=12h",
        "DISPLAY_FORMAT=iso",
        "DISPLAY_FORMAT=%r %Z",
    ];
    assert_eq!(
        formats.map(|line| clock(line, "UTC")),
        ["15:42", "3:42 PM", "2027-01-04T15:42:07", "03:42:07 PM UTC"]
    );
}

#[test]
fn without_a_database_only_utc_can_be_pinned() {
    let bare = [("CLAUDE_TIMESTAMP_ZONEINFO", "/no/such/directory")];
    assert_eq!(Home::with("TZ=GMT", "").load(&bare).problems(), []);
    assert!(problems(&Home::with("TZ=Asia/Tokyo", "").load(&bare))[0].contains("install tzdata"));
}

#[test]
fn a_search_puts_cities_first_and_reads_offsets_the_usual_way() {
    let names = [
        "America/Port_of_Spain",
        "Etc/GMT+9",
        "Etc/GMT-9",
        "Europe/Oslo",
        "Asia/Osaka",
        "Africa/Lagos",
    ];
    let search = |typed| search_zones(typed, names.into_iter());
    assert_eq!(search("os"), ["Europe/Oslo", "Asia/Osaka", "Africa/Lagos"]);
    assert_eq!(
        [search("port of"), search("UTC+9"), search("Olso")],
        [["America/Port_of_Spain"], ["Etc/GMT-9"], ["Europe/Oslo"]]
    );
}

#[test]
fn an_edit_keeps_every_other_byte() {
    let file =
        b"\xef\xbb\xbfLIVE=on\r\n# caf\xe9\r\nCOLOR=red\r\n export color = 'blue' # calm\r\nNEW=1";
    let edit = |key, value| write::edited(file, key, value).unwrap();
    assert_eq!(
        edit(Key::Color, Some("cyan")),
        b"\xef\xbb\xbfLIVE=on\r\n# caf\xe9\r\n export color = cyan # calm\r\nNEW=1"
    );
    assert_eq!(edit(Key::Color, None), b"\xef\xbb\xbfLIVE=on\r\n# caf\xe9\r\nNEW=1");
    assert!(edit(Key::Live, Some("off")).starts_with(b"\xef\xbb\xbfLIVE=off\r\n"));
    assert_eq!(edit(Key::Marker, Some("%time ")), [&file[..], b"\r\nMARKER='%time '\r\n"].concat());
}

fn untidy_text(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => prop::sample::select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

const VALUE_PIECES: &[&str] = &[
    " ", "#", "'", "\"", "“", "”", "=", "%", "%time", "%H", "{", "}", "[", "]", "é", "\u{a0}", "-",
    "9", "m", "on", "200", ":", "E", "^",
];
const FILE_PIECES: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "\nMARKER=",
    "\ncolor =",
    "\nHISTORY_LIMIT=",
    "\nSLOW_AFTER=",
    "\nDISPLAY_FORMAT=",
    "export ",
    "\u{feff}",
    " ",
    "#",
    "'",
    "\"",
    "=",
    "red",
    "200",
    "%time",
    "[",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_saved_value_reads_back_and_changes_nothing_else(
        file in untidy_text(FILE_PIECES),
        key in prop::sample::select(&[Key::Marker, Key::DisplayFormat, Key::SlowAfter, Key::HistoryLimit, Key::TimeColor][..]),
        typed in untidy_text(VALUE_PIECES),
    ) {
        let mut expected = parsed(file.as_bytes());
        prop_assert!(problem::strays(file.as_bytes()).all(|(_, words)| !words.contains(char::is_control)));
        let value = expected.set(key, &typed).ok().map(|()| expected.text(key).to_owned());
        if value.is_none() {
            expected.set(key, key.setting().default).unwrap();
        }
        match write::edited(file.as_bytes(), key, value.as_deref()) {
            Ok(edited) => prop_assert_eq!(changed(&parsed(&edited)), changed(&expected)),
            Err(_) => prop_assert!(typed.contains('\'') && typed.contains('"')),
        }
    }
}
