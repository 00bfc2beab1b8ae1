//! `ledger vendored`: a proof against vendored C is worth as much as that C's likeness to its upstream.

use super::definitions::definitions;
use crate::terminal::{self, BOLD, GREEN, RED, YELLOW, count, escape, escape_lines};
use crate::{Status, files};
use anyhow::{Context, ensure};
use similar::{Algorithm, DiffTag};
use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const EXTENSIONS: [&str; 7] = ["c", "h", "cc", "cpp", "hpp", "inc", "def"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Vendored C files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The sources that they were taken from
    #[arg(long, value_name = "FOLDER")]
    upstream: PathBuf,
    /// Compare by definition even where upstream has a file of the same name, so that what was left out is not shown
    #[arg(long)]
    excerpts: bool,
    /// What may have been put before the names of files and definitions, such as pg_
    #[arg(long, value_name = "TEXT", default_value = "")]
    prefix: String,
}

struct Source {
    path: PathBuf,
    text: String,
}

/// Some lines of a file, from 0.
#[derive(Clone)]
struct Passage<'s> {
    source: &'s Source,
    lines: Range<usize>,
}

/// What a comparison prints, and how many lines it found changed.
#[derive(Default)]
struct Changes {
    text: String,
    lines: usize,
    /// How many of them are the copy's.
    added: usize,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let vendored = read_sources(&arguments.paths, &[&arguments.upstream])?;
    // Where one tree holds the other, a file must not be compared with itself.
    let upstream = read_sources(std::slice::from_ref(&arguments.upstream), &Vec::from_iter(&arguments.paths))?;
    let by_name = LazyCell::new(|| index(&upstream));
    let (mut changed_files, mut changed_lines) = (0, 0);
    for source in &vendored {
        let names = spellings(source.name(), &arguments.prefix);
        let namesakes = upstream.iter().filter(|original| !arguments.excerpts && names.contains(&original.name()));
        let changes = closest(&source.whole(), namesakes.map(Source::whole))
            .unwrap_or_else(|| by_definition(source, &by_name, &arguments.prefix));
        terminal::print_styled(&changes.text)?;
        changed_files += usize::from(changes.lines > 0);
        changed_lines += changes.lines;
    }
    let (files, lines) = (count(vendored.len(), "file"), count(changed_lines, "line"));
    let same = vendored.len() - changed_files;
    terminal::print(&format!("{files}: {same} as upstream, {changed_files} changed in {lines}\n"))?;
    Ok(if changed_files == 0 { Status::Passed } else { Status::GateTripped })
}

/// The C files under `roots`, but for those under any of `others` that lies inside them.
fn read_sources(roots: &[PathBuf], others: &[&PathBuf]) -> anyhow::Result<Vec<Source>> {
    let others: Vec<_> = others.iter().filter_map(|other| other.canonicalize().ok()).collect();
    let is_other = |path: &Path| path.canonicalize().is_ok_and(|path| others.contains(&path));
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !is_other(entry.path()) && (entry.depth() == 0 || !(name.starts_with('.') || name == "target"))
    };
    let mut sources = Vec::new();
    for root in roots {
        ensure!(root.exists(), "there is no {}", root.display());
        ensure!(!is_other(root), "{} is both vendored and upstream", root.display());
        let before = sources.len();
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_searched) {
            let path = entry?.into_path();
            let is_c = path.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end == *known));
            if path.is_file() && (is_c || path == *root) {
                sources.push(Source::read(path)?);
            }
        }
        ensure!(sources.len() > before, "there is no C file in {}", root.display());
    }
    Ok(sources)
}

fn index(upstream: &[Source]) -> HashMap<String, Vec<Passage<'_>>> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for source in upstream {
        for definition in definitions(&source.text).into_iter().filter(|definition| !definition.name.is_empty()) {
            by_name.entry(definition.name).or_default().push(Passage { source, lines: definition.lines });
        }
    }
    by_name
}

fn by_definition(source: &Source, upstream: &HashMap<String, Vec<Passage>>, prefix: &str) -> Changes {
    let mut all = Changes::default();
    for definition in definitions(&source.text) {
        let passage = Passage { source, lines: definition.lines };
        let namesakes = spellings(&definition.name, prefix).into_iter().filter_map(|name| upstream.get(name)).flatten();
        let changes = closest(&passage, namesakes.cloned()).unwrap_or_else(|| without_upstream(&passage));
        all.text += &changes.text;
        all.lines += changes.lines;
    }
    all
}

fn spellings<'n>(name: &'n str, prefix: &str) -> Vec<&'n str> {
    [name].into_iter().chain(name.strip_prefix(prefix).filter(|_| !prefix.is_empty())).collect()
}

/// The comparison with the original that has the most of the copy's lines.
fn closest<'s>(copy: &Passage, originals: impl Iterator<Item = Passage<'s>>) -> Option<Changes> {
    let mut best: Option<Changes> = None;
    for changes in originals.map(|original| compare(copy, &original)) {
        if changes.lines == 0 {
            return Some(changes);
        }
        best = best.filter(|best| (best.added, best.lines) <= (changes.added, changes.lines)).or(Some(changes));
    }
    best
}

fn compare(copy: &Passage, original: &Passage) -> Changes {
    let (old, new) = (original.text(), copy.text());
    let mut changes = Changes::default();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        if operation.tag() != DiffTag::Equal {
            operation.old_range().for_each(|at| changes.add('-', original.lines.start + at, old[at]));
            operation.new_range().for_each(|at| changes.add('+', copy.lines.start + at, new[at]));
        }
    }
    changes.titled(&format!("{BOLD}{}{BOLD:#} differs from {}", copy.place(), original.place()))
}

fn without_upstream(copy: &Passage) -> Changes {
    let mut changes = Changes::default();
    copy.lines.clone().zip(copy.text()).for_each(|(at, line)| changes.add('+', at, line));
    changes.titled(&format!("{BOLD}{}{BOLD:#} {YELLOW}has no upstream{YELLOW:#}", copy.place()))
}

impl Source {
    /// Bytes that are not UTF-8 are spelt out, so that they still differ from each other.
    fn read(path: PathBuf) -> anyhow::Result<Source> {
        let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let chunks = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).utf8_chunks();
        Ok(Source {
            text: chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect(),
            path,
        })
    }

    fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn whole(&self) -> Passage<'_> {
        Passage { source: self, lines: 0..self.text.lines().count() }
    }
}

impl Passage<'_> {
    fn text(&self) -> Vec<&str> {
        self.source.text.lines().skip(self.lines.start).take(self.lines.len()).collect()
    }

    fn place(&self) -> String {
        let line = if self.lines.start == 0 { String::new() } else { format!(":{}", self.lines.start + 1) };
        escape(&format!("{}{line}", files::shorten(&self.source.path).display()))
    }
}

impl Changes {
    fn add(&mut self, sign: char, at: usize, line: &str) {
        let style = if sign == '-' { RED } else { GREEN };
        self.text += &format!("{:6} {style}{sign}{}{style:#}\n", at + 1, escape_lines(line));
        self.lines += 1;
        self.added += usize::from(sign == '+');
    }

    fn titled(self, title: &str) -> Changes {
        if self.lines == 0 { self } else { Changes { text: format!("{title}\n{}\n", self.text), ..self } }
    }
}
