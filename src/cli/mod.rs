//! The command line: parsing, dispatch and exit codes. Each command has its own file.

use std::process::ExitCode;

/// A mistake in how the program was called. It ends the program with exit code 2.
#[derive(Debug)]
pub struct WrongCall(pub String);

impl std::fmt::Display for WrongCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

pub fn main() -> ExitCode {
    ExitCode::SUCCESS
}
