//! Settings being edited: what is saved, what the user wants, and the changes that lie between.

use std::collections::BTreeMap;
use std::path::PathBuf;

use color_eyre::eyre::Result;

use crate::settings::{self, Change, Key, Preset, Settings, Target};
use crate::system::Env;

#[derive(Clone)]
pub struct Draft {
    saved: Settings,
    target: Target,
    preset: Option<&'static Preset>,
    /// On top of the preset. `None` asks for the value of the layer below.
    wanted: BTreeMap<Key, Option<String>>,
    /// The wishes that alter the target file.
    changes: Vec<(Key, Option<String>)>,
    /// The wishes that the target file may not hold, and why.
    pub refused: Vec<String>,
    /// The target's layer as it is saved, and as it would be.
    pub before: Settings,
    pub after: Settings,
}

impl Draft {
    pub fn new(saved: Settings, target: Target) -> Self {
        let before = saved.after(target, &[]);
        let (preset, wanted, changes, refused) = Default::default();
        Self { after: before.clone(), before, saved, target, preset, wanted, changes, refused }
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn aim_at(&mut self, target: Target) {
        self.target = target;
        self.before = self.saved.after(target, &[]);
        self.settle();
    }

    pub fn use_preset(&mut self, preset: Option<&'static Preset>) {
        for (key, _) in preset.iter().flat_map(|preset| preset.sets) {
            self.wanted.remove(key);
        }
        self.preset = preset;
        self.settle();
    }

    pub fn set(&mut self, key: Key, typed: &str) -> Result<(), String> {
        self.wanted.insert(key, Some(self.checked(key, typed)?));
        self.settle();
        Ok(())
    }

    pub fn reset(&mut self, key: Key) {
        self.wanted.insert(key, None);
        self.settle();
    }

    /// The stored spelling of a value that the target file can bring about.
    pub fn checked(&self, key: Key, typed: &str) -> Result<String, String> {
        let value = self.saved.validate(key, typed)?;
        self.saved.change_to(self.target, key, &value)?;
        Ok(value)
    }

    /// The draft's settings with one more value, if that is valid.
    pub fn trying(&self, key: Key, typed: &str) -> Settings {
        let mut settings = self.after.clone();
        _ = settings.set(key, typed);
        settings
    }

    /// The value that the project's file holds this key to, here.
    pub fn pinned(&self, key: Key) -> Option<&str> {
        let settings = if self.target == Target::Project { &self.after } else { &self.saved };
        (settings.origin(key) == Target::Project.origin()).then(|| settings.text(key))
    }

    pub fn changes(&self) -> Vec<Change<'_>> {
        self.changes.iter().map(|(key, value)| (*key, value.as_deref())).collect()
    }

    pub fn is_changed(&self, key: Key) -> bool {
        self.changes.iter().any(|(changed, _)| *changed == key)
    }

    pub fn save(&self, env: &Env) -> Result<PathBuf> {
        settings::write(env, &self.target, &self.changes())
    }

    fn settle(&mut self) {
        let preset = self.preset.iter().flat_map(|preset| preset.sets);
        let wanted = self.wanted.iter().map(|(key, value)| (*key, value.as_deref()));
        let wishes: BTreeMap<_, _> =
            preset.map(|(key, value)| (*key, Some(*value))).chain(wanted).collect();
        let (mut changes, mut refused) = (Vec::new(), Vec::new());
        for (key, wish) in wishes {
            match wish
                .map_or(Ok((key, None)), |value| self.saved.change_to(self.target, key, value))
            {
                Ok(change) if self.alters(change) => {
                    changes.push((key, change.1.map(String::from)))
                }
                Ok(_) => {}
                Err(why) => refused.push(why),
            }
        }
        (self.changes, self.refused) = (changes, refused);
        self.after = self.saved.after(self.target, &self.changes());
    }

    /// Writing a value that already holds would only freeze today's default into the file.
    fn alters(&self, (key, value): Change) -> bool {
        let (before, after) = (&self.before, self.saved.after(self.target, &[(key, value)]));
        before.text(key) != after.text(key)
            || (value.is_none() && before.origin(key) != after.origin(key))
            || before.history_limit() != after.history_limit()
            || before.problems().len() != after.problems().len()
    }
}
