// The live part of timestamps in Claude Code: the footer, the /timestamps pane and word of Esc.
// It forwards events and draws replies; the binary does the rest. `timestamps install` wrote it.

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{footer?: string, lines?: string[]}} Reply */

const BINARY = "__TIMESTAMPS_BINARY__";
const NAME = "timestamps";
const TICK_MS = 1000;
const TIMEOUT_MS = 2000;
const WIDEST = 80;
const NO_ANSWER = ["timestamps did not answer. Run `timestamps doctor` in a terminal."];

/**
 * @type {{turn?: string, footer?: string, lines: string[], columns: number, refreshing: boolean}}
 */
const state = { lines: [], columns: WIDEST, refreshing: false };

/**
 * The binary's reply, which is empty if it is missing, fails or hangs.
 * @param {Engine} $
 * @param {"ModuleTick" | "ModuleTurnAborted" | "ModuleReport"} event
 * @returns {Promise<Reply>}
 */
async function ask($, event) {
  try {
    const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
    const { columns } = state;
    const stdin = JSON.stringify({ hook_event_name: event, session_id, cwd, columns });
    const argv = [BINARY, "hook", "--client", "claude"];
    const { stdout } = await $.process.run(argv, { stdin, timeoutMs: TIMEOUT_MS });
    return JSON.parse(stdout) ?? {};
  } catch {
    return {};
  }
}

/** @param {Engine} $ */
async function isPaneOpen($) {
  return (await $.ui.panes()).some((pane) => pane.id === NAME);
}

/** @param {Engine} $ */
async function loadReport($) {
  state.lines = (await ask($, "ModuleReport")).lines ?? NO_ANSWER;
  $.ui.invalidate("ui.render");
}

/**
 * @param {Engine} $
 * @param {string | undefined} footer
 */
function showFooter($, footer) {
  if (footer === state.footer) return;
  state.footer = footer;
  $.ui.invalidate("ui.render");
}

/** @param {Engine} $ */
async function refresh($) {
  if (state.refreshing) return;
  state.refreshing = true;
  try {
    const turn = state.turn;
    if (turn) {
      const { footer } = await ask($, "ModuleTick");
      // The turn may have ended while the binary ran.
      if (turn === state.turn) showFooter($, footer);
    }
    if (await isPaneOpen($)) await loadReport($);
  } finally {
    state.refreshing = false;
  }
}

/** @type {import("claude-code").Register} */
export const register = (on) => {
  on("session.start", async ($, e, next) => {
    if (e.isInteractive) {
      $.clock.every(TICK_MS, () => refresh($));
      await $.command.register({
        name: NAME,
        description: "Show or hide where this session's time went",
        immediate: true,
      });
    }
    return next(e);
  });

  on("turn.start", ($, e, next) => {
    if (!e.agentId) state.turn = e.turnId;
    return next(e);
  });

  on("turn.complete", async ($, e, next) => {
    if (e.agentId) return next(e);
    if (e.turnId === state.turn) state.turn = undefined;
    showFooter($, undefined);
    // Esc fires no Stop hook.
    if (e.isAborted) await ask($, "ModuleTurnAborted");
    return next(e);
  });

  on("command.run", { command: NAME }, async ($) => {
    if (await isPaneOpen($)) {
      await $.ui.close({ id: NAME });
    } else {
      await loadReport($);
      await $.ui.open({ id: NAME, title: "Timestamps", rows: state.lines.length, columns: WIDEST });
    }
    return { isTextDisplayOnly: true };
  });

  on("ui.render", { component: "SessionMode" }, ($, e, next) => {
    if (!state.footer) return next(e);
    return next({ ...e, props: { ...e.props, modes: [...e.props.modes, state.footer] } });
  });

  on("ui.render", { component: "Pane", requestId: NAME }, ($, e) => {
    const { Box, Text } = $.ui.resolve(e);
    // The next tick fits the report to a pane that turned out narrower, or was resized.
    state.columns = e.props.bodyColumns;
    const rows = state.lines.map((line) => Text({ children: line || " ", wrap: "truncate" }));
    return Box({ flexDirection: "column", children: rows });
  });
};
