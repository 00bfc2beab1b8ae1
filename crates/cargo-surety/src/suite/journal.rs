//! The records of a run so far, kept on disk until it is over so that an interrupted run can go on.

use super::answer::Verdict;
use super::results::Record;
use crate::{files, interrupt, terminal};
use anyhow::{Context, bail};
use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const VERSION: &str = "surety suite journal 1";

/// A header line, and then a record on each line, as JSON.
pub struct Journal {
    path: PathBuf,
    file: File,
    /// By the line of the manifest.
    records: Mutex<HashMap<String, Record>>,
}

impl Journal {
    /// The journal beside `results`. What it holds is kept if `run` and this program are the same, unless `fresh`.
    pub fn open(results: &Path, run: &str, fresh: bool) -> anyhow::Result<Journal> {
        let path = results.with_extension("journal");
        let cannot_write = || format!("cannot write {}", path.display());
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).with_context(cannot_write)?;
        let mut file =
            OpenOptions::new().read(true).append(true).create(true).open(&path).with_context(cannot_write)?;
        if files::lock(&file, false).is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
            bail!("another run is writing {}; wait for it, or give --results", results.display());
        }
        let mut old = Vec::new();
        file.read_to_end(&mut old).with_context(|| format!("cannot read {}", path.display()))?;
        let old = String::from_utf8_lossy(&old);

        let program = std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok();
        let header = format!("{VERSION} {}\n", blake3::hash(format!("{run} {program:?}").as_bytes()));
        let mut records = HashMap::new();
        match old.strip_prefix(&header).filter(|_| !fresh) {
            Some(lines) => {
                // The last line may have been cut short.
                let kept = lines.lines().filter_map(|line| serde_json::from_str::<Record>(line).ok());
                records.extend(kept.map(|record| (record.line.clone(), record)));
                terminal::note(&format!(
                    "resuming: an interrupted run finished {}",
                    terminal::count(records.len(), "row")
                ));
                file.write_all(b"\n").with_context(cannot_write)?;
            }
            None => {
                if !old.is_empty() && !fresh {
                    terminal::note("starting afresh: the sources or settings are not those of the interrupted run");
                }
                file.set_len(0).and_then(|()| file.write_all(header.as_bytes())).with_context(cannot_write)?;
            }
        }
        Ok(Journal { path, file, records: Mutex::new(records) })
    }

    pub fn has(&self, line: usize) -> bool {
        self.records().contains_key(&line.to_string())
    }

    pub fn record(&self, line: usize) -> Option<Record> {
        self.records().get(&line.to_string()).cloned()
    }

    /// Notes a record for this run only.
    pub fn keep(&self, record: Record) {
        self.records().insert(record.line.clone(), record);
    }

    /// Notes a record, and says whether it is the first for its row.
    pub fn settle(&self, record: Record) -> bool {
        let mut records = self.records();
        // A build that failed may work next time, and is quick to try.
        if record.result != Verdict::Absent {
            let line = serde_json::to_string(&record).expect("every key is a string") + "\n";
            if let Err(error) = interrupt::hold_off(|| (&self.file).write_all(line.as_bytes())) {
                terminal::warning(&format!("cannot write {}: {error}", self.path.display()));
            }
        }
        records.insert(record.line.clone(), record).is_none()
    }

    /// Ends a run whose results have been written.
    pub fn close(self) {
        if let Err(error) = std::fs::remove_file(&self.path) {
            terminal::warning(&format!("cannot remove {}: {error}", self.path.display()));
        }
    }

    fn records(&self) -> MutexGuard<'_, HashMap<String, Record>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
