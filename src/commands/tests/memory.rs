use std::fs;
use std::path::PathBuf;

use crate::commands::RunOutcome::{self, Failed, Limit, Ok, Unverified};
use crate::commands::{CommandStats, Memory, Run, Scope, plugin, usually_slow_note};
use crate::id::Id;
use crate::project::{Project, Salt};
use crate::system::{Env, files, files::DataDir};
use crate::{DAY, HOUR, MINUTE, Ms, SECOND};

/// 2027-01-01.
const NOW: Ms = 1_798_761_600_000;
const V1: &str = include_str!("../../../tests/fixtures/plugin/commands-v1.tsv");
const V2: &str = include_str!("../../../tests/fixtures/plugin/commands-v2.tsv");

struct Home {
    directory: tempfile::TempDir,
    env: Env,
    memory: Memory,
    orchard: Scope,
}

impl Home {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let env = Env::isolated(directory.path(), directory.path(), &[]);
        let memory = Memory::new(&DataDir::locate(&env).unwrap());
        let project = Project::at(&env, &directory.path().join("orchard"));
        Self { orchard: Scope::of(Salt::default(), &project), directory, env, memory }
    }

    fn import(&self, suffix: &str, text: &str) -> Vec<String> {
        let name = format!(".claude/claude-timestamp-commands{suffix}.tsv");
        files::replace(&self.directory.path().join(name), text.as_bytes()).unwrap();
        self.memory.import_plugin(&self.env, Salt::default(), NOW);
        plugin::read(&self.env).damaged
    }

    fn learn(&self, runs: &[Run]) {
        self.memory.learn(self.orchard, None, runs, NOW).unwrap();
    }

    fn stats(&self, key: &str) -> CommandStats {
        self.memory.stats(self.orchard, key, NOW, None).unwrap()
    }

    fn projects(&self) -> Vec<(Id, Option<String>, Vec<CommandStats>)> {
        let mut memory = self.memory.clone();
        memory.lend_names(&self.env, Salt::default(), []);
        memory.projects(NOW)
    }

    fn file(&self) -> PathBuf {
        self.memory.directory.join(self.orchard.tag.to_string())
    }
}

fn run(number: i64, seconds: Ms, outcome: RunOutcome) -> Run {
    let (call, at) = (Id::default().with_number(number), NOW - 30 * DAY + number * 5 * MINUTE);
    Run { call, at, ms: seconds * SECOND, outcome, key: "cargo test".into() }
}

fn stats_of(groups: &[(usize, Ms, RunOutcome)]) -> CommandStats {
    let runs = groups.iter().flat_map(|&(times, seconds, outcome)| vec![(seconds, outcome); times]);
    CommandStats::of((0..).zip(runs).map(|(n, (s, outcome))| run(n, s, outcome)).collect()).unwrap()
}

#[test]
fn the_plugins_sample_gives_the_plugins_figures() {
    let home = Home::new();
    assert_eq!(home.import("-v2", V2), [""; 0]);
    let all = home.memory.all(home.orchard, NOW);
    let figures = |c: &CommandStats| {
        let counts = [c.runs, c.failed, c.stopped];
        (c.key.to_string(), counts, [c.median_ms, c.last_ms, c.limit_ms, c.max_ms], c.usual())
    };
    assert_eq!(
        all.iter().map(figures).collect::<Vec<_>>(),
        [
            ("bash tests/all.sh".into(), [4, 1, 1], [132910, 133951, 120043, 136202], Some(132000)),
            ("npm run lint".into(), [3, 1, 0], [8120, 9310, 0, 9310], Some(8000)),
            ("git status".into(), [20, 0, 0], [49, 59, 0, 59], Some(0)),
            ("npx cypress run".into(), [0, 0, 2], [0, 0, 120018, 0], None),
        ]
    );
    assert_eq!(
        usually_slow_note(&all, MINUTE).unwrap(),
        "Usually slow in this project: bash tests/all.sh ~2m12s (4 runs, 1 more stopped at the \
         2m00s limit), npx cypress run stopped at its limit 2 times (limit 2m00s)."
    );
    assert_eq!(usually_slow_note(&all, 0), None);

    let raised = |key, cap| home.stats(key).raised_limit(120_000, cap);
    let note = "Timestamps raised this call's limit from 2m00s to 3m30s: bash tests/all.sh has \
                taken up to 2m17s here.";
    assert_eq!(raised("bash tests/all.sh", HOUR), Some((210_000, note.into())));
    assert_eq!(raised("npx cypress run", HOUR).unwrap().0, 240_000);
    assert_eq!(raised("npx cypress run", 150_000).unwrap().0, 150_000);
    assert_eq!((raised("npm run lint", HOUR), raised("npx cypress run", 120_000)), (None, None));
}

#[test]
fn an_import_counts_each_row_once_and_names_the_damaged() {
    let home = Home::new();
    home.import("-v2", V2);
    let later = "1798090000\torchard\tnpm run lint\t9000\tOK \n\n1798090001\torchard\tssh db.example.net\t5\tok\n";
    let saved = format!("\u{feff}{V2}{later}1798090002\torchard\n").replace('\n', "\r\n");
    let damaged = home.import("-v2", &saved);
    assert_eq!(
        damaged,
        ["~/.claude/claude-timestamp-commands-v2.tsv:38: expected 5 fields between tabs"]
    );
    home.memory.import_plugin(&home.env, Salt::default(), NOW);
    assert_eq!((home.stats("npm run lint").runs, home.stats("ssh").runs), (4, 1));
}

#[test]
fn only_the_sound_rows_of_the_first_format_are_taken() {
    let home = Home::new();
    home.import("", V1);
    let projects = home.projects().into_iter();
    let mut seen: Vec<_> = projects
        .flat_map(|(_, name, all)| {
            all.into_iter().map(move |c| format!("{name:?} {} {}", c.key, c.runs))
        })
        .collect();
    seen.sort();
    assert_eq!(
        seen,
        ["Some(\"orchard\") bash tests/all.sh 2", "Some(\"tide tables\") npm run lint 3"]
    );
}

#[test]
fn a_run_that_the_plugin_saw_too_counts_once() {
    let home = Home::new();
    home.import("-v2", V2);
    home.learn(&[Run { at: 1_797_319_639_400, key: "npm run lint".into(), ..run(0, 9, Ok) }]);
    assert_eq!(home.stats("npm run lint").runs, 3);
    assert_eq!(home.projects().len(), 2);
    assert!(!fs::read_to_string(home.file()).unwrap().contains("orchard"));
}

#[test]
fn a_call_counts_once_and_its_end_replaces_its_limit() {
    let home = Home::new();
    let (first, stopped) = (run(0, 10, Ok), run(1, 120, Limit));
    let finished = Run { at: stopped.at + 9 * MINUTE, ..run(1, 660, Ok) };
    let retold = Run { at: first.at + SECOND, ms: 11 * SECOND, ..first.clone() };
    for run in [&first, &stopped, &retold, &finished, &stopped] {
        home.learn(std::slice::from_ref(run));
    }
    assert_eq!(home.stats("cargo test").recent, [first.clone(), finished.clone()]);
    let others = home.memory.stats(home.orchard, "cargo test", NOW, Some(finished.call));
    assert_eq!(others.unwrap().recent, [first]);
    assert_eq!(home.memory.all(home.orchard, NOW + 61 * DAY), []);
}

#[test]
fn quick_failures_leave_the_usual_time_alone() {
    assert_eq!(stats_of(&[(3, 100, Ok), (50, 1, Failed)]).usual(), Some(100 * SECOND));
    assert_eq!(stats_of(&[(3, 100, Failed), (9, 1, Failed)]).usual(), Some(100 * SECOND));
    assert_eq!(stats_of(&[(5, 100, Unverified), (9, 1, Unverified)]).usual(), Some(100 * SECOND));
    assert_eq!(stats_of(&[(1, 300, Unverified), (4, 5, Unverified)]).usual(), Some(5 * SECOND));
    let never_finished = stats_of(&[(1, 120, Limit), (3, 1, Failed)]);
    assert_eq!(never_finished.raised_limit(2 * MINUTE, HOUR).unwrap().0, 4 * MINUTE);
}

#[test]
fn only_a_lasting_slowdown_is_reported() {
    assert_eq!(stats_of(&[(4, 60, Ok), (6, 100, Ok)]).slower_than_before(), Some(MINUTE));
    assert_eq!(stats_of(&[(9, 60, Ok), (1, 900, Ok)]).slower_than_before(), None);
    assert_eq!(stats_of(&[(4, 60, Ok), (9, 100, Ok), (3, 60, Ok)]).slower_than_before(), None);
}

#[test]
fn the_file_stays_small_and_survives_a_torn_row() {
    let home = Home::new();
    (0..2000).for_each(|number| home.learn(&[run(number, number, Ok)]));
    assert!(fs::metadata(home.file()).unwrap().len() < 40 << 10);
    files::append_private(&home.file(), b"\n1798761600000\t5\tok\t00\tcargo te").unwrap();
    home.learn(&[run(2000, 2000, Ok)]);
    let all = home.memory.all(home.orchard, NOW);
    assert_eq!((all.len(), all[0].runs, all[0].median_ms), (1, 20, 1_990_500));
}

#[test]
fn racing_writers_lose_nothing() {
    let home = &Home::new();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || {
                for number in 0..100 {
                    let key = format!("make {writer}-{}", number / 20).into();
                    let runs = [Run { key, ..run(number, 1, Ok) }];
                    while let Err(error) = home.memory.learn(home.orchard, None, &runs, NOW) {
                        assert_eq!(error.kind(), std::io::ErrorKind::TimedOut);
                    }
                }
            });
        }
    });
    assert_eq!(home.memory.all(home.orchard, NOW).iter().map(|c| c.runs).sum::<usize>(), 800);
}

#[test]
fn what_is_forgotten_is_not_learnt_again() {
    let home = Home::new();
    let runs = [run(0, 1, Ok), run(1, 2, Ok)];
    let relearn = |padding: &str| {
        home.learn(&runs);
        home.import("-v2", &format!("{V2}{padding}"));
        home.projects().into_iter().filter_map(|project| project.1).collect::<Vec<_>>()
    };
    relearn("");
    home.memory.forget(None, runs[1].at).unwrap();
    relearn("\n");
    assert_eq!(home.stats("cargo test").recent, runs[1..]);
    home.memory.forget(Some(&[home.orchard.name_tag.unwrap()]), NOW + 1).unwrap();
    assert_eq!(relearn("\n\n"), ["tide tables"]);
    home.memory.forget(None, NOW + 1).unwrap();
    assert_eq!(relearn("\n\n\n"), [""; 0]);
    home.learn(&[Run { at: NOW + 1, ..run(2, 3, Ok) }]);
    assert_eq!(home.stats("cargo test").runs, 1);
}

#[test]
fn a_newer_format_is_left_untouched() {
    let home = Home::new();
    let newer = "timestamps-commands\t2\nanything";
    files::replace_private(&home.file(), newer.as_bytes()).unwrap();
    assert!(home.memory.learn(home.orchard, None, &[run(0, 1, Ok)], NOW).is_err());
    assert_eq!(fs::read_to_string(home.file()).unwrap(), newer);
}
