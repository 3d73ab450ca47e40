// timestamps in Pi. This forwards events, without their text, and draws the replies; the binary
// does the rest. `timestamps install` wrote it, and `timestamps uninstall` removes it.

import { execFile, spawnSync } from "node:child_process";
import { type ExtensionAPI, type ExtensionContext, VERSION } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";

const BINARY = "__TIMESTAMPS_BINARY__";
const ARGUMENTS = ["hook", "--client", "pi"];
const LIMITS = { timeout: 2000, killSignal: "SIGKILL", windowsHide: true } as const;
const NAME = "timestamps";
const TICK_MS = 1000;
const NOTICE_MS = 300;
const FIRST_PAUSE_MS = 30_000;
const NO_ANSWER = "timestamps did not answer. Run `timestamps doctor` in a terminal.";

type Event = { type: string } & Record<string, unknown>;
type Reply = Partial<
  Record<"line" | "notice" | "message" | "error" | "note" | "footer" | "exit", string>
>;

interface Bridge {
  /** The latest context as plain data, since Pi's own object throws once its session is over. */
  ctx?: Record<string, string | undefined>;
  failures: number;
  pausedUntil: number;
  watchesExit?: boolean;
}

// Pi loads this file again on every reload and session switch; only globals outlive that.
const globals = globalThis as { timestampsBridge?: Bridge };
const bridge = (globals.timestampsBridge ??= { failures: 0, pausedUntil: 0 });
const runtime = {
  pid: process.pid,
  startedAt: Math.round(performance.timeOrigin),
  version: VERSION,
};

function pick(source: unknown, ...keys: string[]): Record<string, unknown> {
  return Object.fromEntries(keys.map((key) => [key, Object(source)[key]]));
}

function payload(event: Event): string {
  return JSON.stringify({ event, ctx: bridge.ctx, runtime });
}

function isPaused(): boolean {
  return performance.now() < bridge.pausedUntil;
}

/** Each failure in a row doubles the pause, so that a hung binary cannot slow every event. */
function pause(): Reply {
  bridge.pausedUntil = performance.now() + FIRST_PAUSE_MS * 2 ** Math.min(bridge.failures++, 6);
  return {};
}

function parse(stdout: string): Reply {
  try {
    const reply: Reply = JSON.parse(stdout.trim() || "{}") ?? {};
    bridge.failures = 0;
    return reply;
  } catch {
    return pause();
  }
}

/** Blocks for the binary's few milliseconds, which keeps events in order and works at exit. */
function ask(event: Event): Reply {
  if (isPaused()) return {};
  try {
    const run = spawnSync(BINARY, ARGUMENTS, { ...LIMITS, input: payload(event) });
    return run.status === 0 ? parse(run.stdout.toString()) : pause();
  } catch {
    return pause();
  }
}

async function askInBackground(event: Event): Promise<Reply> {
  if (isPaused()) return {};
  return new Promise<Reply>((resolve, reject) => {
    const child = execFile(BINARY, ARGUMENTS, LIMITS, (error, stdout) =>
      error ? reject(error) : resolve(parse(stdout)),
    );
    child.stdin?.on("error", reject).end(payload(event));
  }).catch(pause);
}

/** Drawing outside a handler throws if the session has ended since, and that would end Pi. */
function ifStillOpen(draw: () => void): void {
  try {
    draw();
  } catch {
    // There is nowhere left to draw.
  }
}

function later(draw: () => void, delayMs = 0): void {
  setTimeout(() => ifStillOpen(draw), delayMs);
}

function hiddenNote(content: string) {
  return { customType: NAME, content, display: false };
}

function timedOut(result: { content?: { text?: string }[] } | undefined): boolean {
  const ending = result?.content?.at?.(-1)?.text?.slice(-300) ?? "";
  return /Command timed out after [\d.]+ seconds/.test(ending);
}

export default function timestamps(pi: ExtensionAPI): void {
  let current: ExtensionContext | undefined;
  let ticker: NodeJS.Timeout | undefined;

  function forward(ctx: ExtensionContext, type: string, fields: object = {}): Reply {
    current = ctx;
    bridge.ctx = {
      mode: ctx.mode,
      cwd: ctx.cwd,
      sessionId: ctx.sessionManager.getSessionId(),
      sessionFile: ctx.sessionManager.getSessionFile(),
      model: ctx.model && `${ctx.model.provider}/${ctx.model.id}`,
    };
    const reply = ask({ type, ...fields });
    const { line, notice, message, error } = reply;
    // A message is saved after its handlers ran, and its line belongs below it.
    if (line && type === "message_end") later(() => pi.appendEntry(NAME, { line }));
    else if (line) pi.appendEntry(NAME, { line });
    // Pi's own word on a session switch would replace a notice shown at once.
    if (notice) later(() => ctx.ui.notify(ctx.ui.theme.fg("accent", notice), "info"), NOTICE_MS);
    if (message) ctx.ui.notify(message, "info");
    if (error) ctx.ui.notify(error, "error");
    return reply;
  }

  function startTicking(ctx: ExtensionContext): void {
    if (ticker || ctx.mode !== "tui") return;
    const mine = setInterval(async () => {
      const { footer } = await askInBackground({ type: "tick" });
      // The run may have settled while the binary ran.
      if (ticker !== mine) return;
      ifStillOpen(() => ctx.ui.setStatus(NAME, footer && ctx.ui.theme.fg("dim", footer)));
    }, TICK_MS).unref();
    ticker = mine;
  }

  function stopTicking(ctx: ExtensionContext): void {
    if (!ticker) return;
    clearInterval(ticker);
    ticker = undefined;
    ctx.ui.setStatus(NAME, undefined);
  }

  function telemetry(ctx: ExtensionContext, args: string): Reply {
    bridge.pausedUntil = 0;
    const reply = forward(ctx, "telemetry_command", { args });
    if (reply.message || reply.error) return reply;
    ctx.ui.notify(NO_ANSWER, "error");
    return { error: NO_ANSWER };
  }

  pi.registerEntryRenderer<{ line: string }>(
    NAME,
    (entry, _options, theme) => new Text(theme.fg("dim", entry.data?.line ?? ""), 1, 0),
  );

  pi.registerCommand("telemetry", {
    description: "Show or set local telemetry: /telemetry [on|off] [LEVEL]",
    handler: async (args, ctx) => void telemetry(ctx, args),
  });

  const leaveBus = pi.events.on("command:telemetry", (data) => {
    if (!current) return;
    const { message, error } = telemetry(current, String(Object(data).args ?? ""));
    const result = { message: error ?? message, type: error ? "error" : "info" };
    pi.events.emit("command_result", { command: "telemetry", ...result });
  });

  pi.on("session_start", (event, ctx) => {
    forward(ctx, event.type, pick(event, "reason"));
    if (bridge.watchesExit) return;
    bridge.watchesExit = true;
    // Only now has Pi given the terminal back.
    process.once("exit", () => {
      const { exit } = ask({ type: "process_exit" });
      if (exit) ifStillOpen(() => process.stdout.write(`${exit.trimEnd()}\n`));
    });
  });

  pi.on("session_shutdown", (event, ctx) => {
    stopTicking(ctx);
    leaveBus();
    forward(ctx, event.type, pick(event, "reason"));
  });

  pi.on("before_agent_start", (event, ctx) => {
    const { note } = forward(ctx, event.type);
    return note ? { message: hiddenNote(note) } : undefined;
  });

  pi.on("agent_start", (event, ctx) => {
    forward(ctx, event.type);
    startTicking(ctx);
  });

  pi.on("agent_settled", (event, ctx) => {
    stopTicking(ctx);
    forward(ctx, event.type, pick(event, "aborted"));
  });

  pi.on("message_end", ({ type, message }, ctx) => {
    if (message.role !== "user" && message.role !== "assistant") return;
    const fields = pick(message, "role", "timestamp", "provider", "model", "stopReason");
    forward(ctx, type, { message: fields, aborted: ctx.signal?.aborted });
  });

  pi.on("tool_execution_start", (event, ctx) => {
    // Other tools may use these two names for anything.
    const { command, timeout } = pick(event.args, "command", "timeout");
    forward(ctx, event.type, {
      ...pick(event, "toolCallId", "toolName", "parentToolCallId"),
      args: {
        command: typeof command === "string" ? command : undefined,
        timeout: typeof timeout === "number" ? timeout : undefined,
      },
    });
  });

  pi.on("tool_execution_end", (event, ctx) => {
    forward(ctx, event.type, {
      ...pick(event, "toolCallId", "toolName", "parentToolCallId", "isError", "durationMs"),
      aborted: (event.isError && ctx.signal?.aborted) || undefined,
      timedOut: (event.toolName === "bash" && event.isError && timedOut(event.result)) || undefined,
    });
  });

  pi.on("turn_end", (event, ctx) => {
    const { note } = forward(ctx, event.type, {
      ...pick(event, "turnIndex", "outcome"),
      message: pick(event.message, "provider", "model", "stopReason"),
      toolResults: event.toolResults.map((result) => pick(result, "isError")),
    });
    if (!note) return;
    if (event.entries) {
      return { entries: [...event.entries, { type: "custom_message", ...hiddenNote(note) }] };
    }
    // Before 0.87 this event takes no entries. Steering arrives in the same place.
    pi.sendMessage(hiddenNote(note));
  });

  pi.on("session_compact", (event, ctx) => {
    const { note } = forward(ctx, event.type, pick(event, "willRetry"));
    // Only steering reaches a retried request, and anywhere else it would cause a request.
    if (note) pi.sendMessage(hiddenNote(note), event.willRetry ? {} : { triggerTurn: false });
  });

  pi.on("model_select", ({ type, model, source }, ctx) => {
    forward(ctx, type, { model: pick(model, "id", "provider"), source });
  });

  const announce = (event: { type: string }, ctx: ExtensionContext): void => {
    forward(ctx, event.type);
  };
  pi.on("turn_start", announce);
  pi.on("agent_end", announce);
  pi.on("ui_prompt_start", announce);
  pi.on("ui_prompt_end", announce);
  pi.on("session_before_compact", announce);
  pi.on("session_compact_failed", announce);
}
