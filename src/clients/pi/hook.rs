//! Answers the events that the Pi extension forwards.

use color_eyre::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::payload::{Event, Payload, Reply};
use super::runtime::Runtime;
use super::transcript::Transcript;
use super::{Pi, telemetry, tools};
use crate::clients::Client;
use crate::id::Id;
use crate::session::{self, Caller, Ended, Issued, Live, Start, Tails};
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::timeline::{Ending, Outcome, SpanKind, ToolKind, What};
use crate::transcript::json;
use crate::{Ms, SECOND};

const BACKOFF: &str = "backoff";
const COMPACTION: &str = "compaction";
const DIALOG: &str = "dialog";

#[derive(Default, Serialize, Deserialize)]
struct Own {
    run: Option<Run>,
    /// When the extension was last loaded for this session.
    loaded: Option<Ms>,
}

#[derive(Default, Serialize, Deserialize)]
struct Run {
    start: Ms,
    /// Known from its first message on.
    turn: Option<Id>,
    reply: Id,
    /// How the run ends if nothing follows the last reply.
    ending: Option<Ending>,
    requested: Ms,
    dialogs: u32,
    answered: Ms,
}

pub fn answer(input: &[u8], env: &Env) -> Result<Option<Value>> {
    let payload: Payload = json::payload(input)?;
    let Payload { event, ctx, runtime } = &payload;
    let cwd = ctx.cwd.as_deref().unwrap_or(&env.cwd);
    let settings = Settings::load(env, cwd);
    let mut reply = Reply::default();
    match &*event.r#type {
        "session_start" => session::facts::update(env, &settings, Pi.name()),
        "telemetry_command" => {
            match telemetry::command(env, &settings, event.args.as_str().unwrap_or_default()) {
                Ok(message) => reply.message = Some(message),
                Err(error) => reply.error = Some(format!("{error:#}")),
            }
            return Ok(reply.into_json());
        }
        "process_exit" => {
            let summary =
                Runtime::open(env, runtime).and_then(|visits| visits.finish(&settings, env.now()));
            reply.exit = summary.filter(|_| {
                ctx.mode == "tui" && settings.on(Key::Enabled) && settings.on(Key::Summary)
            });
            return Ok(reply.into_json());
        }
        "tick" if !settings.on(Key::Live) => return Ok(None),
        _ => {}
    }
    let caller = Caller {
        client: Pi.name(),
        session: &ctx.session_id,
        cwd,
        process: runtime.pid,
        shares_process: false,
    };
    let Some(mut live) = Live::open(env, &settings, &caller) else { return Ok(None) };
    live.set_unattended(ctx.is_unattended());
    let mut own: Own = live.own();
    let log = telemetry::Log { env, payload: &payload };
    match &*event.r#type {
        "session_start" => {
            own = Own { run: None, loaded: Some(live.now) };
            reply.notice = start(&mut live, &payload);
            log.session_start();
        }
        "session_shutdown" => {
            log.session_end(own.loaded.map_or(0, |loaded| live.now - loaded));
            shut_down(&mut live, &payload);
        }
        "before_agent_start" => {
            live.note_message(own.run.as_ref().and_then(|run| run.turn));
            live.deliver_notes();
        }
        "agent_start" => {
            own.run.get_or_insert_with(|| Run { start: live.now, ..Run::default() });
            live.close_span(SpanKind::Retry, BACKOFF);
        }
        "agent_settled" => reply.line = own.run.take().and_then(|run| run.settle(&mut live, event)),
        "session_before_compact" => {
            live.close_span(SpanKind::Retry, BACKOFF);
            live.open_span(SpanKind::Compaction, COMPACTION);
        }
        "session_compact_failed" => _ = live.close_span(SpanKind::Compaction, COMPACTION),
        "session_compact" => {
            live.close_span(SpanKind::Compaction, COMPACTION);
            live.start(Start::Compacted, SKILL);
            live.deliver_notes();
        }
        "model_select" => log.config_change(),
        "tick" => {
            live.pulse();
            reply.footer = live.footer();
        }
        _ => reply.line = own.run.as_mut().and_then(|run| run.take(&mut live, event, &log)),
    }
    live.keep(&own);
    let said = live.close();
    // Of two passing lines, Pi shows only the later.
    let notices: Vec<_> = reply.notice.into_iter().chain(said.messages).collect();
    reply.notice = (!notices.is_empty()).then(|| notices.join("\n"));
    reply.line.take_if(|_| ctx.is_unattended());
    Ok(Reply { note: said.notes, ..reply }.into_json())
}

const SKILL: &str = "time-awareness";

/// Returns the summary of the session that this one replaces.
fn start(live: &mut Live, Payload { event, ctx, runtime }: &Payload) -> Option<String> {
    let file = ctx.session_file.as_deref();
    let start = match (&*event.reason, file.filter(|file| file.exists())) {
        ("reload", _) => return None,
        (_, Some(file)) => {
            Tails::<Transcript>::default().follow(live, file);
            Start::Resumed { last_activity: None }
        }
        ("startup", None) => Start::New { previous: file.and_then(session::newest_sibling) },
        _ => Start::Cleared,
    };
    live.start(start, SKILL);
    let visits = (!ctx.is_unattended()).then(|| Runtime::open(live.env, runtime))??;
    visits.enter(live.settings, live.wall).filter(|_| live.settings.on(Key::Summary))
}

fn shut_down(live: &mut Live, Payload { event, ctx, runtime }: &Payload) -> Option<()> {
    if event.reason == "reload" {
        return None;
    }
    let mut account = None;
    live.end(|summary| account.replace(summary.to_owned()).is_none());
    (!ctx.is_unattended()).then(|| Runtime::open(live.env, runtime))??.leave(live.wall, account);
    Some(())
}

impl Run {
    /// Takes an event inside the run, and returns the line to draw for it.
    fn take(&mut self, live: &mut Live, event: &Event, log: &telemetry::Log) -> Option<String> {
        match &*event.r#type {
            "message_end" => return self.message(live, event),
            "turn_start" => self.requested = live.now,
            "turn_end" => {
                // Esc in a tool is followed by a turn that makes no request.
                let is_empty = self.ending == Some(Ending::Interrupted) && self.requested == 0;
                if !is_empty {
                    log.model_call();
                }
                if !event.tool_results.is_empty() {
                    live.heartbeat();
                    live.deliver_notes();
                }
            }
            "agent_end" if self.ending == Some(Ending::Error) => {
                live.open_span(SpanKind::Retry, BACKOFF)
            }
            "ui_prompt_start" => {
                self.dialogs += 1;
                if self.dialogs == 1 {
                    live.open_span(SpanKind::Dialog, DIALOG);
                }
            }
            "ui_prompt_end" => {
                (self.dialogs, self.answered) = (self.dialogs.checked_sub(1)?, live.now);
                if self.dialogs == 0 {
                    live.close_span(SpanKind::Dialog, DIALOG);
                }
            }
            "tool_execution_start" | "tool_execution_end" => self.tool(live, event, log),
            _ => {}
        }
        None
    }

    fn message(&mut self, live: &mut Live, event: &Event) -> Option<String> {
        let message = &event.message;
        let stamp = message.timestamp.map_or(live.wall, |at| at.0);
        if !matches!(&*message.role, "user" | "assistant") {
            return None;
        }
        let turn = *self.turn.get_or_insert_with(|| {
            live.prompt(tools::message_id(stamp), self.start);
            tools::message_id(stamp)
        });
        live.working(turn);
        if message.role == "user" {
            return live.sent_line(stamp, true);
        }
        self.reply = tools::message_id(stamp);
        self.ending = tools::ending(&message.stop_reason, event.aborted == Some(true));
        if self.ending == Some(Ending::Interrupted) && live.now - self.requested < SECOND / 10 {
            self.requested = 0;
        }
        if !message.model.is_empty() {
            live.record(What::Model { turn, name: message.model.as_str().into() });
        }
        None
    }

    fn tool(&mut self, live: &mut Live, event: &Event, log: &telemetry::Log) {
        let (call, is_end) =
            (tools::call_id(self.reply, &event.tool_call_id), event.r#type == "tool_execution_end");
        if event.tool_name == tools::WRAPPER {
            if !is_end {
                return live.open_span(SpanKind::Waiting, &event.tool_call_id);
            }
            return log
                .tool_call(live.close_span(SpanKind::Waiting, &event.tool_call_id).unwrap_or(0));
        }
        let (tool, command) = tools::describe(&event.tool_name, || event.arguments());
        let is_shell = tool.kind == ToolKind::Shell;
        live.issue(
            call,
            Issued {
                tool,
                input: command.as_deref().unwrap_or_default(),
                is_command: command.is_some(),
            },
        );
        if !is_end {
            return;
        }
        // A dialog before a call delays all its siblings. Any tool but the shell may also open one.
        let unblocked = live
            .evidence(call)
            .and_then(|call| call.begin())
            .unwrap_or(live.now)
            .max(self.answered);
        let reported = event.duration_ms.map(|ms| live.began(ms.0));
        let started = reported.filter(|&start| is_shell || start > unblocked).unwrap_or(unblocked);
        let outcome = match (event.timed_out, event.aborted) {
            (true, _) => Outcome::Stopped,
            (_, Some(true)) => Outcome::Interrupted,
            _ => Outcome::of(event.is_error),
        };
        live.end_call(call, Ended { outcome, started: Some(started) });
        live.describe_call(call, &event.tool_name);
        log.tool_call(live.call(call).map_or(0, |call| call.duration));
    }

    fn settle(self, live: &mut Live, event: &Event) -> Option<String> {
        live.close_span(SpanKind::Dialog, DIALOG);
        // Esc during a backoff is reported as the error before it, which would have settled at once.
        let gave_up =
            live.close_span(SpanKind::Retry, BACKOFF).is_some_and(|waited| waited > SECOND / 4);
        let how = if gave_up || event.aborted == Some(true) {
            Ending::Interrupted
        } else {
            self.ending.unwrap_or(Ending::Stop)
        };
        live.end_turn(self.turn?, how);
        live.done_line(Some(0))
    }
}
