//! Links release builds statically on Linux, where the C library's archives are installed. Loading
//! three shared libraries is a quarter of a hook's time. Rust's own `crt-static` would do, but it
//! needs flags that `cargo install` cannot take from a package.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Those that rustc asks the linker for.
const LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];

pub fn prefer_static() {
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native = variable("HOST") == variable("TARGET") && variable("RUSTC_LINKER").is_empty();
    if variable("PROFILE") == "release" && variable("TARGET").ends_with("linux-gnu") && is_native {
        let arguments = static_arguments(&Path::new(&variable("OUT_DIR")).join("static"));
        arguments
            .into_iter()
            .flatten()
            .for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
}

/// `None` unless a program that is linked with them runs.
fn static_arguments(directory: &Path) -> Option<[String; 2]> {
    let archive = |name: &str| {
        let found =
            Command::new("cc").arg(format!("-print-file-name=lib{name}.a")).output().ok()?;
        Some(format!("\"{}\"", String::from_utf8(found.stdout).ok()?.trim()))
    };
    // The linker looks here first, and finds a script that leads to the archive.
    fs::create_dir_all(directory).ok()?;
    let runtime = [archive("gcc_eh")?, archive("gcc")?, archive("c")?].join(" ");
    for library in LIBRARIES {
        let members =
            if matches!(library, "c" | "gcc_s") { runtime.clone() } else { archive(library)? };
        fs::write(directory.join(format!("lib{library}.a")), format!("GROUP({members})")).ok()?;
    }

    let arguments = ["-static-pie".into(), format!("-L{}", directory.to_str()?)];
    let (source, program) = (directory.join("probe.rs"), directory.join("probe"));
    fs::write(&source, "fn main() { std::thread::spawn(|| panic!()).join().unwrap_err(); }")
        .ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc
        .arg(&source)
        .arg("-o")
        .arg(&program)
        .args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds =
        |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    (succeeds(&mut rustc) && succeeds(&mut Command::new(program))).then_some(arguments)
}
