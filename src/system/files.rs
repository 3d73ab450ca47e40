//! File access that is private by default and never leaves half a file behind.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use color_eyre::eyre::{Result, WrapErr, bail};

use super::{Env, platform};
use crate::Ms;

/// The directory that holds all that we store, checked to be this user's.
#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// Creates nothing, so it works in a read-only home.
    pub fn locate(env: &Env) -> Result<Self> {
        let path = env.data_dir()?;
        if fs::metadata(&path).is_ok_and(|metadata| !platform::is_mine(&metadata)) {
            bail!(
                "{} belongs to another user; take it over with chown, or set TIMESTAMPS_DATA_DIR",
                env.display(&path)
            );
        }
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }
}

/// Opens a file that only its owner can read, creating it and its directories as needed.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let options = platform::private_file(options.create(true));
    match options.open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            platform::create_private_dir(directory_of(path))?;
            options.open(path)
        }
        opened => opened,
    }
}

pub fn append_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    open_private(path, OpenOptions::new().append(true))?.write_all(bytes)
}

/// Replaces a private file in one step. It skips the flush to disk, which a hook has no time for.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    platform::create_private_dir(directory_of(path))?;
    staged(path, bytes)?.persist(path)?;
    Ok(())
}

/// Replaces a user's file in one durable step, through symlinks, keeping its permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = link_target(path);
        fs::create_dir_all(directory_of(&target))?;
        let file = staged(&target, bytes)?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().wrap_err_with(|| {
        format!("cannot write {}; check its permissions and the free space", path.display())
    })
}

/// Moves a damaged file out of the way, to a name that no other has.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let names = (1..).map(|number| path.with_added_extension(format!("damaged-{number}")));
    let free =
        names.take(10_000).find(|name| !name.exists()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &free).map(|()| free)
}

/// Removes what it can of the files in `directory` that have such a name.
pub fn remove_where(directory: &Path, is_chosen: impl Fn(&str) -> bool) {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(&is_chosen))
        .for_each(|entry| _ = fs::remove_file(entry.path()));
}

fn staged(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new_in(directory_of(path))?;
    file.write_all(bytes)?;
    Ok(file)
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| fs::read_link(link).ok().map(|to| directory_of(link).join(to));
    std::iter::successors(Some(path.to_owned()), follow).take(40).last().unwrap_or_default()
}

/// A regular file's bytes, or `None` if it does not exist. A pipe or a device is refused unopened,
/// because reading one could hang a hook.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(None),
        metadata => metadata?,
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} KiB",
            limit >> 10
        )));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// A text file as an editor saved it: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path, limit: u64) -> io::Result<Option<String>> {
    let bytes = read_limited(path, limit)?;
    Ok(bytes.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Takes the file's exclusive lock, which lasts until it is closed. False if `patience` runs out.
pub fn lock(file: &File, patience: Duration) -> io::Result<bool> {
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if began.elapsed() >= patience => return Ok(false),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(300)),
        }
    }
}

pub fn modified_ms(metadata: &fs::Metadata) -> Ms {
    let since_epoch = metadata.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    since_epoch.map_or(0, |elapsed| elapsed.as_millis() as Ms)
}
