//! Invented sessions for `--demo`. They are events, folded like any others.

use jiff::civil::Weekday;
use jiff::tz::TimeZone;

use super::{Period, days};
use crate::id::Id;
use crate::project::{Basis, Project};
use crate::timeline::{Ending, Event, Header, Interval, Outcome, Session, Source, SpanKind};
use crate::timeline::{Timeline, Tool, ToolKind, What};
use crate::{DAY, HOUR, MINUTE, Ms, SECOND};

const DAYS: u16 = 63;

/// A command key, its usual seconds, and how many runs in a hundred fail.
type Command = (&'static str, Ms, Ms);

struct Workplace {
    name: &'static str,
    /// The first is the test suite.
    commands: [Command; 3],
}

static WORKPLACES: [Workplace; 4] = [
    Workplace {
        name: "shop",
        commands: [
            ("npm test", 48, 18),
            ("npm run build", 31, 5),
            ("npx playwright test", 115, 20),
        ],
    },
    Workplace {
        name: "ledger",
        commands: [("cargo test", 50, 15), ("cargo clippy", 24, 12), ("gh run watch", 210, 10)],
    },
    Workplace {
        name: "kite",
        commands: [("pytest", 26, 20), ("ruff check", 1, 15), ("docker build", 95, 4)],
    },
    Workplace {
        name: "handbook",
        commands: [("mkdocs build", 9, 6), ("npm run lint", 6, 10), ("git push", 2, 3)],
    },
];

struct Agent {
    client: &'static str,
    models: [&'static str; 2],
    shell: &'static str,
    file_tools: [&'static str; 3],
    /// How many calls in a hundred open a dialog.
    asks: Ms,
}

static AGENTS: [Agent; 3] = [
    Agent {
        client: "claude",
        models: ["claude-opus-4-5", "claude-sonnet-4-5"],
        shell: "Bash",
        file_tools: ["Read", "Grep", "Edit"],
        asks: 22,
    },
    Agent {
        client: "codex",
        models: ["gpt-5-codex", "gpt-5"],
        shell: "Bash",
        file_tools: ["view_image", "update_plan", "apply_patch"],
        asks: 10,
    },
    Agent {
        client: "pi",
        models: ["claude-sonnet-4-5", "gpt-5"],
        shell: "bash",
        file_tools: ["read", "grep", "edit"],
        asks: 0,
    },
];

/// Nine weeks of work up to `now`, in working hours of `zone`, and three sessions still running:
/// one at a dialog, one in a command and one that has just finished a turn.
pub fn sessions(now: Ms, zone: &TimeZone) -> Vec<Session> {
    let weeks = Interval::new(Period::last_days(DAYS, now, zone).bounds.from, now);
    let mut sessions = Vec::new();
    for (date, day) in days(weeks, zone) {
        let mut dice = Dice(Id::of(date.to_string()));
        let weekend = matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday);
        for _ in 0..if weekend { dice.between(0, 1) } else { dice.between(3, 7) } {
            let start = day.from + dice.between(8 * HOUR, 17 * HOUR);
            let place = dice.pick(&[0, 0, 0, 1, 1, 1, 2, 2, 3]);
            let mut script = Script::new(dice.pick(&[0, 0, 0, 1, 1, 2]), place, start, now);
            script.work(dice.between(3, 16));
            sessions.extend((script.at < now).then(|| script.session(None)));
        }
    }
    sessions.extend((0..AGENTS.len()).map(|index| running(index, now)));
    sessions
}

fn running(index: usize, now: Ms) -> Session {
    let mut script = Script::new(index, index, 0, now);
    script.work(5);
    let (turn, call) = (script.dice.roll(), script.dice.roll());
    let tool = script.shell(script.place.commands[0].0);
    let lead_up =
        [What::Prompt { turn }, What::CallIssued { call, tool }, What::CallAsked { call }];
    let (steps, since) = [(3, 4 * MINUTE + 12 * SECOND), (2, 70 * SECOND), (0, 6 * MINUTE)][index];
    for what in lead_up.into_iter().take(steps) {
        script.pass(if matches!(what, What::CallAsked { .. }) { 0 } else { 14 }, 0);
        script.emit(what);
    }
    let shift = now - since - script.at;
    for event in &mut script.events {
        event.at += shift;
        if let What::Span { from, .. } = &mut event.what {
            *from += shift;
        }
    }
    script.session(Some(now))
}

struct Dice(Id);

impl Dice {
    fn roll(&mut self) -> Id {
        self.0 = self.0.with("next");
        self.0
    }

    fn between(&mut self, least: Ms, most: Ms) -> Ms {
        least + (self.roll().0 >> 1) as Ms % (most - least + 1)
    }

    fn chance(&mut self, percent: Ms) -> bool {
        self.between(1, 100) <= percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.roll().0 as usize % choices.len()]
    }
}

struct Script {
    agent: &'static Agent,
    place: &'static Workplace,
    dice: Dice,
    at: Ms,
    /// How many times its first length the test suite takes by now.
    growth: f64,
    header: Header,
    events: Vec<Event>,
}

impl Script {
    fn new(agent: usize, place: usize, start: Ms, now: Ms) -> Self {
        let (agent, place) = (&AGENTS[agent], &WORKPLACES[place]);
        let mut dice = Dice(Id::of(place.name).with_number(start));
        let id = Id::of(place.name);
        let header = Header {
            client: agent.client.into(),
            id: dice.roll().to_string(),
            place: Some(id),
            project: Some(Project { id, name: Some(place.name.into()), basis: Basis::Origin }),
        };
        // A running session is written from time zero, and then moved to the present.
        let age = if start == 0 { 0.0 } else { (now - start) as f64 / DAY as f64 };
        let growth = if place.name == "ledger" { 1.13f64.powf((12.0 - age).max(0.0)) } else { 1.0 };
        Self { agent, place, dice, at: start, growth, header, events: Vec::new() }
    }

    fn session(self, now: Option<Ms>) -> Session {
        let mut timeline = Timeline::of(self.header);
        timeline.extend(self.events);
        timeline.resolve(now, |_| false)
    }

    fn emit(&mut self, what: What) {
        self.events.push(Event { at: self.at, source: Source::Hook, what });
    }

    /// Lets `seconds` pass, and up to `more`, of which a little is likelier than a lot.
    fn pass(&mut self, seconds: Ms, more: Ms) {
        let ceiling = self.dice.between(0, more * SECOND);
        self.at += seconds * SECOND + self.dice.between(0, ceiling);
    }

    fn work(&mut self, turns: Ms) {
        let model = self.agent.models[usize::from(self.dice.chance(25))];
        for number in 0..turns {
            if number > 0 {
                let (seconds, more) = if self.dice.chance(4) { (3700, 4000) } else { (12, 520) };
                self.pass(seconds, more);
            }
            self.turn(model);
        }
    }

    fn turn(&mut self, model: &str) {
        let turn = self.dice.roll();
        self.emit(What::Prompt { turn });
        self.emit(What::Model { turn, name: model.into() });
        let most_steps = self.dice.pick(&[1, 4, 6, 12]);
        for _ in 0..self.dice.between(0, most_steps) {
            self.pass(4, 110);
            self.step();
        }
        self.pass(5, 60);
        let what = match self.dice.between(1, 100) {
            1 => What::Working { turn },
            2..=5 => What::TurnEnded { turn, how: Ending::Interrupted },
            6 => What::TurnEnded { turn, how: Ending::Error },
            _ => What::TurnEnded { turn, how: Ending::Stop },
        };
        self.emit(what);
    }

    fn step(&mut self) {
        let [read, search, edit] = self.agent.file_tools;
        let named = |kind, name: &str| Tool { kind, name: Some(name.into()), ..Tool::default() };
        let is_claude = self.agent.client == "claude";
        match self.dice.between(1, 100) {
            1..=2 => self.stall(SpanKind::Retry, 8),
            3 => self.stall(SpanKind::Compaction, 45),
            4..=5 if is_claude => {
                let (call, inner) = (self.dice.roll(), named(ToolKind::Local, search));
                self.emit(What::CallIssued { call, tool: named(ToolKind::Agent, "Agent") });
                for _ in 0..self.dice.between(2, 6) {
                    self.pass(10, 90);
                    self.call(Tool { in_subagent: true, ..inner.clone() }, 200, 0, false);
                }
                self.pass(10, 30);
                self.emit(What::CallEnded { call, outcome: Outcome::Ok, dialog: None });
            }
            6..=9 if is_claude => {
                self.call(named(ToolKind::Other, "WebFetch"), 6 * SECOND, 8, true)
            }
            4..=38 => {
                let together = self.at;
                for _ in 0..self.dice.between(1, 3) {
                    self.at = together;
                    let name = self.dice.pick(&[read, read, search]);
                    self.call(named(ToolKind::Local, name), 60, 2, false);
                }
            }
            39..=68 => self.call(named(ToolKind::Local, edit), 110, 4, true),
            _ => {
                let index = self.dice.pick(&[0, 0, 0, 1, 1, 2]);
                let (key, seconds, failures) = self.place.commands[index];
                let usual =
                    seconds * if index == 0 { (self.growth * 1000.0) as Ms } else { SECOND };
                self.call(self.shell(key), usual, failures, true);
            }
        }
    }

    fn shell(&self, key: &str) -> Tool {
        let (name, key) = (Some(self.agent.shell.into()), Some(key.into()));
        Tool { kind: ToolKind::Shell, name, key, limit: Some(10 * MINUTE), ..Tool::default() }
    }

    fn stall(&mut self, kind: SpanKind, seconds: Ms) {
        let from = self.at;
        self.pass(seconds, 120);
        self.emit(What::Span { kind, from, open: false });
    }

    fn call(&mut self, tool: Tool, usual: Ms, failures: Ms, may_ask: bool) {
        let (call, limit) = (self.dice.roll(), tool.limit);
        self.emit(What::CallIssued { call, tool });
        if may_ask && self.dice.chance(self.agent.asks) {
            self.emit(What::CallAsked { call });
            self.pass(3, 300);
        }
        self.emit(What::CallStarted { call });
        if let Some(limit) = limit.filter(|_| usual > MINUTE && self.dice.chance(2)) {
            self.at += limit;
            return self.emit(What::CallEnded { call, outcome: Outcome::Stopped, dialog: None });
        }
        let outcome = Outcome::of(self.dice.chance(failures));
        let (least, most) = if self.dice.chance(6) { (150, 260) } else { (80, 120) };
        self.at +=
            usual * self.dice.between(least, most) / if outcome.is_failure() { 170 } else { 100 };
        self.emit(What::CallEnded { call, outcome, dialog: None });
    }
}
