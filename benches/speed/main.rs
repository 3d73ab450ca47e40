//! Times the binary as users call it, and prints Markdown tables. Needs Linux or macOS, git, and
//! npm for ccusage.

mod corpus;
mod groups;
mod invented;
mod live;
mod measure;
#[path = "../../tests/support/mod.rs"]
mod support;
mod table;
mod workbench;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::workbench::Workbench;

/// Times the binary as users call it, and prints Markdown tables.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
pub struct Options {
    /// What to measure [default: everything]
    groups: Vec<Group>,
    /// A folder of transcripts to build corpora from [default: the tests' fixtures]
    #[arg(long, value_name = "DIR")]
    transcripts: Option<PathBuf>,
    /// Where corpora and ccusage are kept between runs; they take about 15 GB
    #[arg(long, value_name = "DIR", default_value = env!("CARGO_TARGET_TMPDIR"))]
    cache: PathBuf,
    /// Multiplies every size and number of rounds: 0.01 makes a quick trial
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// The binary to time, such as an installed one [default: this checkout's]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// Each client's hooks and the status line, beside `true`
    Hooks,
    /// Reports on 350 MB of transcripts, beside ccusage
    Reports,
    /// The same on 3.5 GB
    LargeReports,
    /// The dashboard on 25,000 sessions, and the wizard
    Screens,
    /// Every other command, on 2,500 and 25,000 sessions
    Commands,
    /// A 1 MB payload, a 2 GB transcript with a 64 MiB line, and 25,000 small files
    Hard,
}

fn main() {
    measure::serve_peak_request();
    let mut options = Options::parse();
    let named = std::mem::take(&mut options.groups);
    let bench = Workbench::new(options);
    for group in if named.is_empty() { Group::value_variants() } else { &named } {
        match group {
            Group::Hooks => groups::hooks::run(&bench),
            Group::Reports => groups::reports::run(&bench, 350_000_000),
            Group::LargeReports => groups::reports::run(&bench, 3_500_000_000),
            Group::Screens => groups::screens::run(&bench),
            Group::Commands => groups::commands::run(&bench),
            Group::Hard => groups::hard::run(&bench),
        }
    }
}
