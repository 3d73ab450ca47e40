//! What the groups share: the binary, scratch homes, and inputs that are kept between runs.

use std::fs::{self, Permissions};
use std::ops::Deref;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use timestamps::clients::Client;
use timestamps::clients::claude::Claude;
use timestamps::id::Id;
use timestamps::system::Env;

use crate::measure::Run;
use crate::support::{BINARY, Outcome, Sandbox, fixture};
use crate::{Options, corpus, invented};

pub const CCUSAGE: &str = "ccusage@20.0.24";
pub const PINNED_ZONE: &str = "TZ=Europe/Berlin\n";
pub const NAMES_KEPT: &str = "PROJECTS=on\nTOOL_TIMING=on\n";
pub const FULL_HISTORY: u64 = 25_000;
pub const CALLS_PER_SESSION: u64 = 80;

pub struct Workbench {
    binary: PathBuf,
    transcripts: PathBuf,
    cache: PathBuf,
    scale: f64,
}

/// A scratch home in the system's time zone, whose project is a repository.
pub struct Home {
    sandbox: Sandbox,
    binary: PathBuf,
}

impl Workbench {
    pub fn new(options: Options) -> Self {
        fs::create_dir_all(&options.cache).unwrap();
        let [binary, transcripts, cache] = [
            options.binary.unwrap_or_else(|| BINARY.into()),
            options.transcripts.unwrap_or_else(|| fixture("")),
            options.cache,
        ]
        .map(|path| path.canonicalize().unwrap_or_else(|e| panic!("{}: {e}", path.display())));
        Self { binary, transcripts, cache, scale: options.scale }
    }

    pub fn scaled(&self, amount: u64) -> u64 {
        (amount as f64 * self.scale).ceil() as u64
    }

    pub fn rounds(&self, count: u64) -> u64 {
        self.scaled(count).max(3)
    }

    /// Homes are beside the cache, since a temporary directory may be in memory.
    pub fn home(&self, settings: &str) -> Home {
        let sandbox = Sandbox::under(&self.cache);
        sandbox.settings(settings);
        Outcome::of(sandbox.program("git").arg("init")).success();
        Home { sandbox, binary: self.binary.clone() }
    }

    /// A home whose history holds this many sessions, and whose transcripts of them remain.
    pub fn home_with_history(&self, settings: &str, sessions: u64) -> Home {
        let home = self.home(settings);
        home.link(&Claude, &self.invented_sessions(sessions, CALLS_PER_SESSION));
        assert_eq!(home.report(&["stats", "--json"])["sessions"], sessions);
        home
    }

    /// The folder `name` of the cache, which `build` fills if it is not there.
    pub fn cached(&self, name: &str, build: impl FnOnce(&Path)) -> PathBuf {
        let folder = self.cache.join(name);
        if !folder.exists() {
            eprintln!("Preparing {}", folder.display());
            let unfinished = tempfile::tempdir_in(&self.cache).unwrap();
            build(unfinished.path());
            fs::rename(unfinished.keep(), &folder).unwrap();
        }
        folder
    }

    /// Copies of the client's transcripts. None if the given folder has none.
    pub fn corpus(&self, client: &dyn Client, bytes: u64) -> Option<PathBuf> {
        let files = corpus::transcripts_of(client, &self.transcripts);
        let name = format!("{}-{bytes}-{}", client.name(), Id::of_path(&self.transcripts));
        (!files.is_empty()).then(|| self.cached(&name, |to| corpus::build(&files, bytes, to)))
    }

    pub fn invented_sessions(&self, sessions: u64, calls: u64) -> PathBuf {
        let name = format!("sessions-{sessions}-of-{calls}-calls");
        self.cached(&name, |to| invented::write_sessions(sessions, calls, to))
    }

    /// The native program, without its Node wrapper.
    pub fn ccusage(&self) -> PathBuf {
        let folder = self.cached(CCUSAGE, |to| {
            let mut npm = Command::new("npm");
            npm.args(["install", "--no-save", "--ignore-scripts", CCUSAGE, "--prefix"]).arg(to);
            Outcome::of(&mut npm).success();
        });
        let mut platforms = fs::read_dir(folder.join("node_modules/@ccusage")).unwrap();
        let program = platforms.next().unwrap().unwrap().path().join("bin/ccusage");
        fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
        program
    }
}

impl Deref for Home {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Home {
    pub fn program(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = self.sandbox.program(program);
        command.args(args).env_remove("TZ");
        command
    }

    pub fn timestamps(&self, args: &[&str]) -> Command {
        self.program(&self.binary, args)
    }

    pub fn start(&self, args: &[&str]) -> Run {
        Run::new(self.timestamps(args))
    }

    /// The cost of starting any program at all.
    pub fn start_true(&self) -> Run {
        let program = if cfg!(target_os = "macos") { "/usr/bin/true" } else { "/bin/true" };
        Run::new(self.program(program, &[]))
    }

    pub fn report(&self, args: &[&str]) -> Value {
        Outcome::of(&mut self.timestamps(args)).json()
    }

    pub fn transcript_root(&self, client: &dyn Client) -> PathBuf {
        let root = client.transcript_roots(&self.env()).unwrap().remove(0);
        fs::create_dir_all(&root).unwrap();
        root
    }

    /// Makes the folder's content the client's transcripts, without copying it.
    pub fn link(&self, client: &dyn Client, folder: &Path) {
        let root = self.transcript_root(client);
        fs::remove_dir(&root).unwrap();
        symlink(folder, root).unwrap();
    }

    pub fn delete_history(&self) {
        let data = self.env().data_dir().unwrap();
        if data.exists() {
            fs::remove_dir_all(data).unwrap();
        }
    }

    fn env(&self) -> Env {
        Env::isolated(&self.home, &self.project, &[])
    }
}
