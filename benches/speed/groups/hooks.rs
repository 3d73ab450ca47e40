//! Every hook: in a new home, in a home with a full history, and deep into a long session there.

use timestamps::clients::{self, Client};

use crate::live::Live;
use crate::measure::{Run, Samples};
use crate::table::{self, ratio, size, time};
use crate::workbench::{FULL_HISTORY, Home, PINNED_ZONE, Workbench};

pub fn run(bench: &Workbench) {
    let full = bench.home_with_history("", bench.scaled(FULL_HISTORY));
    clients::ALL.into_iter().for_each(|client| run_client(bench, client, &full));
}

fn run_client(bench: &Workbench, client: &dyn Client, full: &Home) {
    let (fresh, pinned) = (bench.home(""), bench.home(PINNED_ZONE));
    let (mut long, mut events) = (Live::new(full, client), 0);
    long.start(&mut |_, run| _ = run.time());
    while events < bench.scaled(10_000) {
        long.turn(&mut |event, run| {
            run.time();
            events += u64::from(!matches!(event, "ModuleTick" | "statusline" | "tick"));
        });
    }

    let mut latest = Vec::new();
    let samples = Samples::of_rounds(bench.rounds(200), |samples| {
        let mut take = |case: &str, event: &str, run: Run| {
            samples.take(&format!("true before {case} {event}"), fresh.start_true());
            samples.take(&format!("{case} {event}"), run);
        };
        latest.clear();
        for (case, home) in [("fresh", &fresh), ("pinned", &pinned), ("full", full)] {
            let mut live = Live::new(home, client);
            live.start(&mut |event, run| take(case, event, run));
            live.turn(&mut |event, run| take(case, event, run));
            live.end(&mut |event, run| take(case, event, run));
            latest.push(live);
        }
        long.turn(&mut |event, run| take("long", event, run));
    });
    latest.iter().chain([&long]).for_each(Live::assert_recorded);

    let row = |event: &str| {
        let [fresh, pinned, full, long] =
            ["fresh", "pinned", "full", "long"].map(|case| format!("{case} {event}"));
        let start = |name: &str| samples.median(&format!("true before {name}"));
        let to_true = |name: &str| ratio(samples.median(name), start(name));
        let to_fresh = |name: &str| match samples.names().any(|known| known == name) {
            true => ratio(samples.median(name), samples.median(&fresh)),
            false => String::new(),
        };
        vec![
            format!("`{event}`"),
            time(samples.median(&fresh)),
            time(start(&fresh)),
            to_true(&fresh),
            to_true(&pinned),
            to_fresh(&full),
            to_fresh(&long),
            size(samples.peak(&full)),
        ]
    };
    let heads = [
        "Event",
        "Median",
        "`true`",
        "To `true`",
        "To `true`, `TZ` pinned",
        &format!("{} stored sessions, to fresh", bench.scaled(FULL_HISTORY)),
        &format!("And {events} events, to fresh"),
        "Peak memory",
    ];
    let rows = samples.names().filter_map(|name| name.strip_prefix("fresh ")).map(row);
    table::print(&format!("Hooks of {}", client.title()), &heads, rows);
}
