//! The rules of `assets/commands.toml`, compiled in.

/// Words between single spaces.
#[derive(Clone, Copy)]
pub struct Words(&'static str);

impl Words {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn has(self, word: &str) -> bool {
        !word.is_empty() && self.0.as_bytes().split(|&b| b == b' ').any(|w| w == word.as_bytes())
    }
}

/// What a command takes next, besides its subcommands.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Nothing,
    Script,
    Program,
    File,
}

include!(concat!(env!("OUT_DIR"), "/commands.rs"));
