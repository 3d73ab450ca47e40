//! Everything that differs between Linux, macOS and Windows.

pub use native::*;

#[cfg(unix)]
mod native {
    use std::fs::{DirBuilder, File, Metadata, OpenOptions};
    use std::io::{self, IsTerminal};
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
    use std::path::{Path, PathBuf};

    use rustix::process::{Pid, geteuid, getppid, test_kill_process};

    use crate::Ms;

    pub const HOME_VARIABLE: &str = "HOME";
    pub const DATA_HOME_VARIABLE: &str = "XDG_DATA_HOME";

    /// Time awake since boot, comparable between processes.
    pub fn monotonic_ms() -> Option<Ms> {
        // On macOS it is the uptime clock, not the monotonic one, that stops during sleep.
        #[cfg(not(target_os = "macos"))]
        use libc::CLOCK_MONOTONIC as AWAKE;
        #[cfg(target_os = "macos")]
        use libc::CLOCK_UPTIME_RAW as AWAKE;
        let mut time = libc::timespec::default();
        // SAFETY: the pointer is to a live `timespec`, which is all that the call writes.
        let status = unsafe { libc::clock_gettime(AWAKE, &mut time) };
        (status == 0).then(|| time.tv_sec as Ms * 1000 + time.tv_nsec as Ms / 1_000_000)
    }

    pub fn is_mine(metadata: &Metadata) -> bool {
        metadata.uid() == geteuid().as_raw()
    }

    /// False once an open file has been removed.
    pub fn is_linked(metadata: &Metadata) -> bool {
        metadata.nlink() > 0
    }

    /// Whether input, or its end, arrives within a moment.
    pub fn stdin_is_ready() -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        let moment = Timespec { tv_sec: 0, tv_nsec: 250_000_000 };
        poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&moment))
            .is_ok_and(|ready| ready > 0)
    }

    /// Another process's working directory. Only Linux tells it.
    pub fn directory_of(process: u32) -> Option<PathBuf> {
        std::fs::read_link(format!("/proc/{process}/cwd")).ok()
    }

    pub fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
        options.mode(0o600)
    }

    pub fn create_private_dir(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub fn parent_process() -> Option<u32> {
        getppid().map(|pid| pid.as_raw_pid().unsigned_abs())
    }

    /// `None` where the platform cannot tell.
    pub fn is_alive(process: u32) -> Option<bool> {
        let pid = Pid::from_raw(process.try_into().ok()?)?;
        Some(test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
    }

    /// The terminal that another process prints to. Only Linux offers a way to it.
    pub fn terminal_of(process: u32) -> Option<File> {
        let output = format!("/proc/{process}/fd/1");
        // Opening a pipe could block, so look before opening.
        let device = std::fs::read_link(&output).ok()?;
        let file = device.starts_with("/dev").then(|| File::options().write(true).open(output))?;
        file.ok().filter(File::is_terminal)
    }

    /// One word of a command line for the user's shell.
    pub fn shell_word(word: &str) -> String {
        shlex::try_quote(word).unwrap_or_default().into_owned()
    }

    pub fn last_shell_word(line: &str) -> Option<String> {
        shlex::split(line)?.pop()
    }

    pub const HAS_SYMLINKS: bool = true;
    pub use std::os::unix::fs::symlink;
}

#[cfg(windows)]
mod native {
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    use std::path::{Path, PathBuf};

    use crate::Ms;

    pub const HOME_VARIABLE: &str = "USERPROFILE";
    pub const DATA_HOME_VARIABLE: &str = "LOCALAPPDATA";

    /// Without a clock that processes share, durations follow the wall clock.
    pub fn monotonic_ms() -> Option<Ms> {
        None
    }

    /// A profile's directories are private by their inherited access lists.
    pub fn is_mine(_: &Metadata) -> bool {
        true
    }

    pub fn is_linked(_: &Metadata) -> bool {
        true
    }

    pub fn stdin_is_ready() -> bool {
        true
    }

    pub fn directory_of(_: u32) -> Option<PathBuf> {
        None
    }

    pub fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    pub fn create_private_dir(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    pub fn parent_process() -> Option<u32> {
        None
    }

    pub fn is_alive(_: u32) -> Option<bool> {
        None
    }

    pub fn terminal_of(_: u32) -> Option<File> {
        None
    }

    pub fn shell_word(word: &str) -> String {
        if word.contains(' ') { format!("\"{word}\"") } else { word.to_owned() }
    }

    pub fn last_shell_word(line: &str) -> Option<String> {
        let (line, opening) = line.strip_suffix('"').map_or((line, ' '), |quoted| (quoted, '"'));
        line.rsplit(opening).next().map(str::to_owned)
    }

    /// Making one takes a privilege that most users lack.
    pub const HAS_SYMLINKS: bool = false;
    pub use std::os::windows::fs::symlink_file as symlink;
}
