//! `timestamps man`: one page for every command, from the same definitions as `--help`.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

const CLOSING: [(&str, &[(&str, &str)]); 3] = [
    (
        "FILES",
        &[
            (
                "~/.claude/claude-timestamp.conf",
                "Your settings. A project's .claude/claude-timestamp.conf lies on top.",
            ),
            ("~/.local/share/timestamps", "History, journals and command memory."),
        ],
    ),
    (
        "ENVIRONMENT",
        &[
            ("CLAUDE_TIMESTAMP_CONFIG", "Another settings file, with no project file on top."),
            ("TIMESTAMPS_DATA_DIR", "Another directory for the history."),
            (
                "CLAUDE_CONFIG_DIR, CODEX_HOME, PI_CODING_AGENT_DIR",
                "Where each client keeps its files.",
            ),
            ("NO_COLOR, FORCE_COLOR", "Turn colour off, or on."),
        ],
    ),
    (
        "EXIT STATUS",
        &[
            ("0", "Success, and always for hook."),
            ("1", "A problem was found."),
            ("2", "A wrong call."),
        ],
    ),
];

pub fn page(root: Command) -> io::Result<Vec<u8>> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let (mut page, man) = (Vec::new(), Man::new(root.clone()));
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    examples(&root, Roff::new().control("SH", ["EXAMPLES"])).to_writer(&mut page)?;

    Roff::new().control("SH", ["COMMANDS"]).to_writer(&mut page)?;
    for command in root.get_subcommands() {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
        let mut roff = Roff::new();
        roff.control("SS", [usage.lines().next().unwrap_or_default()]).text([roman(about + ".")]);
        roff.to_writer(&mut page)?;
        let mut options = Vec::new();
        Man::new(command.clone().mut_arg("help", |help| help.hide(true)))
            .render_options_section(&mut options)?;
        // They belong under the command's heading, not one of their own.
        let options = String::from_utf8_lossy(&options);
        options
            .lines()
            .filter(|line| !line.starts_with(".SH"))
            .try_for_each(|line| writeln!(page, "{line}"))?;
        examples(command, Roff::new().control("PP", [])).to_writer(&mut page)?;
    }

    let mut roff = Roff::new();
    for (heading, entries) in CLOSING {
        roff.control("SH", [heading]);
        entries.iter().for_each(|&(term, text)| {
            _ = roff.control("TP", []).text([roman(term)]).text([roman(text)])
        });
    }
    roff.to_writer(&mut page).map(|()| page)
}

fn examples<'a>(command: &Command, roff: &'a mut Roff) -> &'a mut Roff {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    roff.control("nf", []);
    text.lines()
        .filter(|line| !line.starts_with("Example"))
        .for_each(|line| _ = roff.text([roman(line)]));
    roff.control("fi", [])
}
