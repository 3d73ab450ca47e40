//! Inputs at the edge of what users have.

use std::fs;
use std::path::Path;

use timestamps::clients::claude::Claude;
use timestamps::clients::codex::Codex;

use super::reports;
use crate::invented;
use crate::live::Live;
use crate::measure::Samples;
use crate::table::{self, ratio, size, time};
use crate::workbench::{Home, Workbench};

const PAYLOAD: usize = 1_000_000;

pub fn run(bench: &Workbench) {
    let home = bench.home("");
    for client in [&Claude as &dyn timestamps::clients::Client, &Codex] {
        let title = format!("Hooks of {} around a call that prints 1 MB", client.title());
        time_hooks(bench, &title, &home, || {
            let mut live = Live::new(&home, client);
            live.output = "some \"output\" of a command\n".repeat(PAYLOAD / 27);
            live
        });
    }

    let (bytes, longest) = (bench.scaled(2_000_000_000), bench.scaled(64 << 20));
    let giant =
        bench.cached(&format!("giant-{bytes}"), |to| invented::write_giant(bytes, longest, to));
    let title = format!("One transcript of {} with a line of {}", size(bytes), size(longest));
    time_reports(bench, &title, &giant);

    // The hooks append to it, and the cached one must stay as it is.
    let copy = home.path("giant.jsonl");
    let file = walkdir::WalkDir::new(giant).into_iter().flatten().last().unwrap();
    fs::copy(file.path(), &copy).unwrap();
    time_hooks(bench, "Hooks of Claude Code that meet that transcript", &home, || {
        let mut live = Live::new(&home, &Claude);
        live.transcript.clone_from(&copy);
        live
    });

    let files = bench.scaled(25_000);
    time_reports(bench, &format!("{files} small transcripts"), &bench.invented_sessions(files, 2));
}

fn time_reports(bench: &Workbench, title: &str, folder: &Path) {
    let home = bench.home("");
    home.link(&Claude, folder);
    let round = |samples: &mut Samples| reports::take_reports(samples, &home, "");
    reports::print(title, &home, &Samples::of_rounds(bench.rounds(3), round), None);
}

fn time_hooks<'a>(bench: &Workbench, title: &str, home: &Home, new: impl Fn() -> Live<'a>) {
    let samples = Samples::of_rounds(bench.rounds(30), |samples| {
        let mut take = |event: &str, run| {
            samples.take("true", home.start_true());
            samples.take(event, run);
        };
        let mut live = new();
        live.start(&mut take);
        live.turn(&mut take);
        live.end(&mut take);
    });
    let row = |event: &str| {
        let (median, peak) = (samples.median(event), size(samples.peak(event)));
        vec![format!("`{event}`"), time(median), ratio(median, samples.median("true")), peak]
    };
    let heads = ["Event", "Median", "To `true`", "Peak memory"];
    table::print(title, &heads, samples.names().map(row));
}
