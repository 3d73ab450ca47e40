//! Wall time and peak memory of whole processes.

use std::fs::File;
use std::io::{Seek, Write};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};

const PEAK_REQUEST: &str = "--print-peak-memory-of";

/// One start of a program. It must succeed, and print `expected`, or its time means nothing.
pub struct Run {
    command: Command,
    input: Option<File>,
    expected: &'static str,
}

impl Run {
    pub fn new(command: Command) -> Self {
        Self { command, input: None, expected: "" }
    }

    pub fn fed(self, input: &str) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).unwrap();
        file.rewind().unwrap();
        Self { input: Some(file), ..self }
    }

    pub fn expecting(self, expected: &'static str) -> Self {
        Self { expected, ..self }
    }

    /// For output so large that collecting it would be most of what is timed.
    pub fn unheard(mut self) -> Self {
        self.command.stdout(Stdio::null());
        self
    }

    pub fn time(mut self) -> Duration {
        self.command.stdin(self.input.map_or_else(Stdio::null, Stdio::from));
        let started = Instant::now();
        let output = self.command.output().unwrap();
        let took = started.elapsed();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
        assert!(
            output.status.success() && stdout.contains(self.expected),
            "{:?} should succeed and print {:?}:\n{stdout:.2000}\n{stderr}",
            self.command,
            self.expected,
        );
        took
    }

    /// A child's peak starts from its parent's, so a new and small process is the parent.
    fn peak_memory(self) -> u64 {
        let mut parent = Command::new(std::env::current_exe().unwrap());
        parent.arg(PEAK_REQUEST).arg(self.command.get_program()).args(self.command.get_args());
        parent.env_clear().envs(self.command.get_envs().filter_map(|(k, v)| Some((k, v?))));
        parent.current_dir(self.command.get_current_dir().unwrap());
        let output = parent.stdin(self.input.map_or_else(Stdio::null, Stdio::from)).output();
        String::from_utf8(output.unwrap().stdout).unwrap().trim().parse().expect("a peak")
    }
}

/// Plays the parent for [`Run::peak_memory`], if this process was started for that.
pub fn serve_peak_request() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != PEAK_REQUEST) {
        return;
    }
    let mut command = Command::new(arguments.next().unwrap());
    assert!(command.args(arguments).stdout(Stdio::null()).status().unwrap().success());
    // SAFETY: `rusage` is plain numbers, and `getrusage` only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    println!("{}", usage.ru_maxrss * if cfg!(target_os = "macos") { 1 } else { 1024 });
    process::exit(0);
}

/// Samples under names, in the order of their first appearance.
#[derive(Default)]
pub struct Samples {
    series: Vec<Series>,
    phase: Phase,
}

#[derive(Default)]
struct Series {
    name: String,
    times: Vec<Duration>,
    peak: u64,
}

#[derive(Clone, Copy, Default)]
enum Phase {
    /// Also warms the caches.
    Memory,
    #[default]
    Time,
}

impl Samples {
    /// Plays a round once for memory and then `rounds` times, so that its commands alternate.
    pub fn of_rounds(rounds: u64, mut round: impl FnMut(&mut Self)) -> Self {
        let mut samples = Self { series: Vec::new(), phase: Phase::Memory };
        round(&mut samples);
        samples.phase = Phase::Time;
        (0..rounds).for_each(|_| round(&mut samples));
        samples
    }

    pub fn take(&mut self, name: &str, run: Run) {
        match self.phase {
            Phase::Memory => self.series_mut(name).peak = run.peak_memory(),
            Phase::Time => self.add(name, run.time()),
        }
    }

    pub fn add(&mut self, name: &str, took: Duration) {
        let times = &mut self.series_mut(name).times;
        times.insert(times.partition_point(|time| *time < took), took);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.series.iter().map(|series| series.name.as_str())
    }

    pub fn median(&self, name: &str) -> Duration {
        let times = &self.series(name).times;
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
    }

    pub fn slowest(&self, name: &str) -> Duration {
        *self.series(name).times.last().unwrap()
    }

    pub fn peak(&self, name: &str) -> u64 {
        self.series(name).peak
    }

    fn series(&self, name: &str) -> &Series {
        self.series.iter().find(|series| series.name == name).unwrap()
    }

    fn series_mut(&mut self, name: &str) -> &mut Series {
        if self.names().all(|known| known != name) {
            self.series.push(Series { name: name.into(), ..Series::default() });
        }
        self.series.iter_mut().find(|series| series.name == name).unwrap()
    }
}
