//! Every other command, on a history and on one ten times its size.

use crate::invented::uuid;
use crate::measure::Samples;
use crate::support::Outcome;
use crate::table::{self, ratio, size, time};
use crate::workbench::{FULL_HISTORY, NAMES_KEPT, Workbench};

const COMMANDS: [&str; 21] = [
    "stats --json",
    "stats --plain",
    "stats --csv",
    "stats --since=7d --json",
    "stats --project=project1 --json",
    "stats --idle-after=1m --json",
    "stats --by=project",
    "stats --by=tool",
    "stats --by=day",
    "stats --by=week",
    "stats --by=month",
    "stats --by=client",
    "stats --by=model",
    "stats --by=session",
    "session ID --json",
    "turns ID --json",
    "commands --project=all --json",
    "statusline",
    "preview",
    "configure --show",
    "doctor",
];

pub fn run(bench: &Workbench) {
    let large = bench.scaled(FULL_HISTORY);
    let sizes = [large.div_ceil(10), large];
    let homes = sizes.map(|sessions| {
        let (home, other) = (bench.home_with_history(NAMES_KEPT, sessions), bench.home(NAMES_KEPT));
        other.write("shop/export.jsonl", Outcome::of(&mut home.timestamps(&["export"])).success());
        (sessions, home, other)
    });

    let id = uuid(1);
    let samples = Samples::of_rounds(bench.rounds(5), |samples| {
        for (sessions, home, other) in &homes {
            for command in COMMANDS {
                let line = command.replace("ID", &id);
                let run = home.start(&line.split(' ').collect::<Vec<_>>());
                samples.take(&format!("{sessions} `{command}`"), run);
            }
            samples.take(&format!("{sessions} `export`"), home.start(&["export"]).unheard());
            other.delete_history();
            for name in ["`import`", "`import` again"] {
                let run = other.start(&["import", "export.jsonl"]);
                samples.take(&format!("{sessions} {name}"), run);
            }
        }
    });
    for (sessions, _, other) in &homes {
        assert_eq!(other.report(&["stats", "--json"])["sessions"], *sessions, "imported sessions");
    }

    let row = |command: &str| {
        let [small, large] = sizes.map(|sessions| format!("{sessions} {command}"));
        let (peak, small, large) =
            (samples.peak(&large), samples.median(&small), samples.median(&large));
        vec![command.into(), time(small), time(large), ratio(large, small), size(peak)]
    };
    let [few, many] = sizes.map(|sessions| format!("{sessions} sessions"));
    let prefix = format!("{large} ");
    let rows = samples.names().filter_map(|name| name.strip_prefix(&prefix)).map(row);
    table::print("Commands", &["Command", &few, &many, "Growth", "Peak memory"], rows);
}
