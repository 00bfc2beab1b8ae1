//! The folder that is shown, and the entry that is selected in it.

use crate::refine::batch::is_json;
use crate::refine::pair::Pair;
use anyhow::Context;
use std::path::{Path, PathBuf};

pub struct Browser {
    pub folder: PathBuf,
    /// The parent, the folders that are not hidden, and then the JSON files.
    pub entries: Vec<Entry>,
    pub selected: usize,
    /// The selected file, if it is one.
    pub preview: Option<Result<Pair, String>>,
}

pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub is_folder: bool,
}

impl Browser {
    /// Selects the first file, if there is one.
    pub fn open(folder: &Path) -> anyhow::Result<Browser> {
        let context = || format!("cannot list {}", folder.display());
        let folder = folder.canonicalize().with_context(context)?;
        let listed = std::fs::read_dir(&folder).with_context(context)?.flatten().map(|entry| Entry {
            name: entry.file_name().to_string_lossy().into_owned(),
            is_folder: entry.path().is_dir(),
            path: entry.path(),
        });
        let is_shown =
            |entry: &Entry| if entry.is_folder { !entry.name.starts_with('.') } else { is_json(&entry.path) };
        let mut entries: Vec<Entry> = listed.filter(is_shown).collect();
        entries.sort_by(|a, b| b.is_folder.cmp(&a.is_folder).then(a.name.cmp(&b.name)));
        if let Some(parent) = folder.parent() {
            entries.insert(0, Entry { name: "..".into(), path: parent.to_owned(), is_folder: true });
        }
        let selected = entries.iter().position(|entry| !entry.is_folder).unwrap_or(0);
        let mut browser = Browser { folder, entries, selected, preview: None };
        browser.step(0);
        Ok(browser)
    }

    pub fn current(&self) -> Option<&Entry> {
        self.entries.get(self.selected)
    }

    /// Moves the selection, and reads the file again.
    pub fn step(&mut self, by: isize) {
        self.selected = self.selected.saturating_add_signed(by).min(self.entries.len().saturating_sub(1));
        let file = self.current().filter(|entry| !entry.is_folder);
        self.preview = file.map(|entry| Pair::read(&entry.path).map_err(|error| format!("{error:#}")));
    }
}
