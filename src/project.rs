//! Which project a directory belongs to, read from git's own files so that no hook starts git.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, process};

use serde::{Deserialize, Serialize};

use crate::id::Id;
use crate::system::files::{self, DataDir};
use crate::system::{Env, platform};

const GIT_FILE_LIMIT: u64 = 1 << 20;
const DEEPEST: usize = 40;

/// What identifies a project, from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Basis {
    #[default]
    Directory,
    Repository,
    Origin,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub id: Id,
    pub name: Option<String>,
    pub basis: Basis,
}

impl Project {
    /// The project around `cwd`, which need not exist any more.
    pub fn at(env: &Env, cwd: &Path) -> Self {
        let home = env.home().ok();
        // A home directory kept in git does not make everything under it one project.
        let Some(root) = repository_root(cwd, home) else {
            let name = name_of(cwd).filter(|_| Some(cwd) != home);
            let id = Id::of_path(cwd.components().as_path());
            return Self { id, name, basis: Basis::Directory };
        };
        let (git, main) = main_repository(root);
        let name = name_of(&main);
        match git_file(&git.join("config")).as_deref().and_then(origin_url) {
            Some(url) => Self { id: origin_id(url, &main), name, basis: Basis::Origin },
            None => Self { id: Id::of_path(&resolved(main)), name, basis: Basis::Repository },
        }
    }
}

/// The nearest directory that holds `.git`, short of `ceiling` and of the file system's root.
pub fn repository_root<'a>(cwd: &'a Path, ceiling: Option<&Path>) -> Option<&'a Path> {
    cwd.ancestors()
        .take(DEEPEST)
        .take_while(|dir| dir.is_absolute() && dir.parent().is_some() && Some(*dir) != ceiling)
        .find(|dir| dir.join(".git").exists())
}

/// The git directory that all worktrees share, and the directory that names the project.
fn main_repository(root: &Path) -> (PathBuf, PathBuf) {
    let dot_git = root.join(".git");
    let link = git_file(&dot_git);
    let Some(own) = link.as_deref().and_then(|text| text.strip_prefix("gitdir:")) else {
        return (dot_git, root.to_owned());
    };
    let own = root.join(own.trim());
    // A submodule has a linked git directory too, but shares it with nobody.
    let Some(common) = git_file(&own.join("commondir")) else { return (own, root.to_owned()) };
    let common = resolved(own.join(common.trim()));
    let main = match (common.file_name(), common.parent()) {
        (Some(name), Some(parent)) if name.as_encoded_bytes().starts_with(b".") => parent.into(),
        _ if common.extension().is_some_and(|end| end == "git") => common.with_extension(""),
        _ => common.clone(),
    };
    (common, main)
}

fn git_file(path: &Path) -> Option<String> {
    files::read_text(path, GIT_FILE_LIMIT).ok().flatten()
}

fn resolved(path: PathBuf) -> PathBuf {
    fs::canonicalize(&path).unwrap_or(path)
}

fn name_of(directory: &Path) -> Option<String> {
    let name = directory.file_name()?.to_string_lossy();
    // `-` is how reports and the plugin's files spell "no name".
    Some(if name == "-" { "_".into() } else { name.replace(char::is_control, "_") })
}

fn origin_url(config: &str) -> Option<&str> {
    let opens_origin = |line: &str| {
        let header = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let parts = header.and_then(|(header, _)| header.trim().split_once(char::is_whitespace));
        parts.is_some_and(|(kind, name)| {
            kind.eq_ignore_ascii_case("remote") && name.trim() == "\"origin\""
        })
    };
    let section = config.lines().map(str::trim).skip_while(|line| !opens_origin(line)).skip(1);
    let (_, value) = section
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='))
        .find(|(key, _)| key.trim().eq_ignore_ascii_case("url"))?;
    let url = value.split([';', '#']).next()?.trim().trim_matches('"');
    (!url.is_empty()).then_some(url)
}

/// One id for every way to spell a remote: scheme, credentials, port, case and `.git` all drop out.
fn origin_id(url: &str, repository: &Path) -> Id {
    let remote = match url.split_once("://") {
        Some(("file", _)) => None,
        Some((_, rest)) => Some(rest.split_once('/').unwrap_or((rest, ""))),
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/')),
    };
    let Some((authority, path)) = remote else {
        return Id::of_path(&resolved(repository.join(url.trim_start_matches("file://"))));
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next());
    let path = path.trim_matches('/').to_lowercase();
    Id::of(host.unwrap_or_default().to_lowercase()).with(path.trim_end_matches(".git"))
}

/// This installation's random value, which keeps a stored tag from being matched to a guessed name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Salt(Id);

impl Salt {
    const FILE: &str = "salt";

    /// Creates the salt on first use. Of several racing processes, all get the winner's.
    pub fn load(data: &DataDir) -> io::Result<Self> {
        if let Some(salt) = Self::read(data)? {
            return Ok(salt);
        }
        platform::create_private_dir(data.path())?;
        let mut staged = tempfile::NamedTempFile::new_in(data.path())?;
        // The standard library keys this hasher from the operating system's randomness.
        writeln!(staged, "{}", Id(RandomState::new().hash_one(process::id())))?;
        staged.as_file().sync_all()?;
        let created = staged.persist_noclobber(data.join(Self::FILE));
        Self::read(data)?.ok_or_else(|| {
            created.err().map_or_else(|| io::ErrorKind::NotFound.into(), |failed| failed.error)
        })
    }

    pub fn existing(data: &DataDir) -> Option<Self> {
        Self::read(data).ok().flatten()
    }

    fn read(data: &DataDir) -> io::Result<Option<Self>> {
        let bytes = files::read_limited(&data.join(Self::FILE), 1024)?;
        Ok(bytes.map(|bytes| Self(Id::of(bytes.trim_ascii()))))
    }

    /// The tag of the project that `env` is in, if anything has been stored.
    pub fn place_of(env: &Env) -> Option<Id> {
        Some(Self::existing(&DataDir::locate(env).ok()?)?.tag(Project::at(env, &env.cwd).id))
    }

    pub fn tag(self, project_id: Id) -> Id {
        self.0.with(project_id.0.to_le_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: PathBuf, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[test]
    fn every_spelling_of_an_origin_is_one_project() {
        let id = |url| origin_id(url, Path::new("/code/shop"));
        for url in [
            "git@example.com:team/shop.git",
            "ssh://git@example.com:2222/team/shop",
            "https://dev:p@ss@Example.com/Team/shop.git/",
        ] {
            assert_eq!(id(url), id("https://example.com/team/shop"), "{url}");
        }
        assert_ne!(id("git@example.com:other/shop"), id("git@example.com:team/shop"));
        assert_eq!(id("file:///srv/shop.git"), id("/srv/shop.git"));
    }

    #[test]
    fn only_the_origin_remote_counts() {
        let upstream = "[remote \"upstream\"]\n\turl = a:b\n";
        assert_eq!(origin_url(upstream), None);
        let both = format!("{upstream}[Remote \"origin\"]\r\n pushurl = x\r\n URL=\"c:d\" # e\r\n");
        assert_eq!(origin_url(&both), Some("c:d"));
    }

    #[test]
    fn worktrees_clones_and_vanished_directories_find_their_project() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path(), home.path(), &[]);
        let at = |path: &str| Project::at(&env, &home.path().join(path));
        write(home.path().join(".git/config"), "");
        write(home.path().join("shop/.git/worktrees/fix/commondir"), "../..\n");
        write(home.path().join("fix/.git"), "gitdir: ../shop/.git/worktrees/fix\n");

        assert_eq!(at("shop").name.as_deref(), Some("shop"));
        assert_eq!(at("shop").basis, Basis::Repository);
        assert_eq!(at("fix/gone/since"), at("shop"));
        assert_eq!(at("").name, None);
        assert_eq!((at("notes/").id, at("notes").basis), (at("notes").id, Basis::Directory));

        for clone in ["shop", "copy"] {
            let config = "[remote \"origin\"]\n\turl = git@example.com:team/shop\n";
            write(home.path().join(clone).join(".git/config"), config);
        }
        assert_eq!((at("fix").id, at("fix").basis), (at("copy").id, Basis::Origin));
    }

    #[test]
    fn racing_processes_agree_on_a_salt_that_no_other_home_has() {
        let homes = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [data, other] = homes
            .each_ref()
            .map(|home| DataDir::locate(&Env::isolated(home.path(), home.path(), &[])).unwrap());
        assert_eq!(Salt::existing(&data), None);
        let salts = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(|| Salt::load(&data).unwrap())).map(|t| t.join().unwrap())
        });
        assert_eq!(salts, [Salt::existing(&data).unwrap(); 8]);
        assert_ne!(Salt::load(&other).unwrap(), salts[0]);
    }
}
