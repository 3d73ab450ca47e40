//! Reports on copies of real transcripts. ccusage's command reads only Claude Code's.

use timestamps::clients::{self, Client};

use crate::measure::{Run, Samples};
use crate::table::{self, ratio, size, time};
use crate::workbench::{CCUSAGE, Home, PINNED_ZONE, Workbench};

const DIRECT: [&str; 3] = ["stats", "--transcripts", "--json"];
const STORED: [&str; 2] = ["stats", "--json"];
const RIVAL: [&str; 4] = ["claude", "daily", "--json", "--offline"];

pub fn run(bench: &Workbench, bytes: u64) {
    let rounds = bench.rounds(if bytes > 1_000_000_000 { 3 } else { 11 });
    for client in clients::ALL {
        run_client(bench, client, bench.scaled(bytes), rounds);
    }
}

fn run_client(bench: &Workbench, client: &dyn Client, bytes: u64, rounds: u64) {
    let Some(corpus) = bench.corpus(client, bytes) else {
        return eprintln!("The folder has no transcripts of {}.", client.title());
    };
    let (system, pinned) = (bench.home(""), bench.home(PINNED_ZONE));
    system.link(client, &corpus);
    pinned.link(client, &corpus);
    let ccusage = (client.name() == "claude").then(|| bench.ccusage());
    let rival = format!("`ccusage {}` ({CCUSAGE})", RIVAL.join(" "));

    let samples = Samples::of_rounds(rounds, |samples| {
        if let Some(ccusage) = &ccusage {
            samples.take(&rival, Run::new(system.program(ccusage, &RIVAL)).expecting("\"date\""));
        }
        take_reports(samples, &system, "");
        take_reports(samples, &pinned, ", `TZ` pinned");
    });

    let title = format!("{} of {} transcripts", size(bytes), client.title());
    print(&title, &system, &samples, ccusage.map(|_| rival.as_str()));
}

/// The three ways to get a report.
pub fn take_reports(samples: &mut Samples, home: &Home, remark: &str) {
    home.delete_history();
    samples.take(&format!("`stats --transcripts --json`{remark}"), home.start(&DIRECT));
    samples.take(&format!("First `stats --json`{remark}"), home.start(&STORED));
    samples.take(&format!("`stats --json` again{remark}"), home.start(&STORED));
}

/// The title gains what the reports found, on which they must agree.
pub fn print(title: &str, home: &Home, samples: &Samples, rival: Option<&str>) {
    let (direct, stored) = (home.report(&DIRECT), home.report(&STORED));
    for key in ["sessions", "turns", "active_ms"] {
        assert_eq!(direct[key], stored[key], "{key}, from transcripts and from the history");
        assert_ne!(direct[key], 0, "{key}");
    }
    let row = |name: &str| {
        let median = samples.median(name);
        let mut row = vec![name.into(), time(median), size(samples.peak(name))];
        row.extend(rival.map(|rival| ratio(samples.median(rival), median)));
        row
    };
    let mut heads = vec!["Command", "Median", "Peak memory"];
    heads.extend(rival.map(|_| "Speed, to ccusage"));
    let title = format!("{title} (sessions: {}, turns: {})", direct["sessions"], direct["turns"]);
    table::print(&title, &heads, samples.names().map(row));
}
