//! One file's way from what it is to what it should be.

use std::fs;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, bail};

use super::{SIGNATURE, read};
use crate::system::{files, platform};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text(String),
    Link(PathBuf),
}

/// A file that is wholly ours.
pub struct Part {
    pub path: PathBuf,
    pub content: Content,
}

#[derive(Debug)]
pub struct Change {
    pub path: PathBuf,
    pub existed: bool,
    /// `None` removes the file.
    pub content: Option<Content>,
}

enum Found {
    Nothing,
    Ours(Content),
    Foreign,
}

impl Part {
    pub fn text(path: PathBuf, text: String) -> Self {
        Self { path, content: Content::Text(text) }
    }

    pub(super) fn into_write(self) -> Result<Option<Change>> {
        let existed = match self.found()? {
            Found::Ours(old) if old == self.content => return Ok(None),
            Found::Ours(_) => true,
            Found::Nothing => false,
            Found::Foreign => bail!(
                "{} is in the way, and timestamps did not write it; move it, then install again",
                self.path.display()
            ),
        };
        Ok(Some(Change { path: self.path, existed, content: Some(self.content) }))
    }

    pub(super) fn into_removal(self) -> Result<Option<Change>> {
        let is_ours = matches!(self.found()?, Found::Ours(_));
        Ok(is_ours.then_some(Change { path: self.path, existed: true, content: None }))
    }

    fn found(&self) -> Result<Found> {
        Ok(match self.content {
            Content::Link(_) => match fs::read_link(&self.path) {
                Ok(target) => Found::Ours(Content::Link(target)),
                Err(_) if self.path.exists() => Found::Foreign,
                Err(_) => Found::Nothing,
            },
            Content::Text(_) => match read(&self.path)? {
                Some(text) if text.contains(SIGNATURE) => Found::Ours(Content::Text(text)),
                Some(text) if !text.trim().is_empty() => Found::Foreign,
                _ => Found::Nothing,
            },
        })
    }
}

impl Change {
    pub fn verb(&self) -> &'static str {
        match (&self.content, self.existed) {
            (None, _) => "remove",
            (Some(_), true) => "update",
            (Some(_), false) => "create",
        }
    }

    /// A removal takes with it the directories under `home` that it leaves empty.
    pub fn apply(&self, home: &Path) -> Result<()> {
        let path = &self.path;
        let done = match &self.content {
            Some(Content::Text(text)) => return files::replace(path, text.as_bytes()),
            Some(Content::Link(target)) => self.link(target),
            None => fs::remove_file(path).map(|()| {
                let mut emptied = path.ancestors().skip(1).take_while(|dir| *dir != home);
                emptied.all(|dir| fs::remove_dir(dir).is_ok());
            }),
        };
        done.wrap_err_with(|| {
            format!("cannot {} {}; check its permissions", self.verb(), path.display())
        })
    }

    fn link(&self, target: &Path) -> std::io::Result<()> {
        if self.existed {
            fs::remove_file(&self.path)?;
        }
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        platform::symlink(target, &self.path)
    }
}
