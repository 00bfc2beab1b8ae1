//! The audit log: one line for each verdict, each holding the hash of the line before.

use super::arguments::{Audit, Log};
use crate::{Status, files, interrupt, terminal};
use anyhow::{Context, bail, ensure};
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use surety_contract::Json;

const NAME: &str = "audit.jsonl";
/// The `prev_hash` of the first entry.
const GENESIS: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// What a verdict is about.
pub struct Subject {
    path: String,
    pub sha256: String,
    properties: String,
    /// The language model that wrote the binding, if one did.
    pub author: Option<Author>,
}

pub struct Author {
    pub provider: String,
    pub model: Option<String>,
    pub input_tokens: usize,
    pub output_tokens: usize,
}

/// An entry that is on the disk.
pub struct Receipt {
    pub id: String,
    pub hash: String,
    pub log: PathBuf,
}

impl Subject {
    pub fn new(path: &Path, contents: &[u8], properties: String) -> Subject {
        Subject { path: path.to_string_lossy().into_owned(), sha256: sha256(contents), properties, author: None }
    }

    /// An entry that lacks only its two hashes.
    pub fn entry(&self, binding: &Json, solver: &Json, milliseconds: usize) -> anyhow::Result<Json> {
        let author = self.author.as_ref();
        Ok(Json::object([
            ("entry_id", uuid().context("cannot read random bytes")?.into()),
            ("timestamp", format!("{:.3}", jiff::Timestamp::now()).into()),
            ("contract_path", Json::from(&self.path)),
            ("contract_sha256", Json::from(&self.sha256)),
            ("invariants_text", Json::from(&self.properties)),
            ("binding", binding.compact().into()),
            ("binding_source", if author.is_some() { "llm" } else { "provided" }.into()),
            ("verdict", solver.get("verdict").cloned().into()),
            ("solver_output_sha256", sha256(solver.compact().as_bytes()).into()),
            ("llm_provider", author.map(|author| &author.provider).into()),
            ("llm_model", author.and_then(|author| author.model.as_ref()).into()),
            ("llm_input_tokens", author.map_or(0, |author| author.input_tokens).into()),
            ("llm_output_tokens", author.map_or(0, |author| author.output_tokens).into()),
            ("duration_ms", milliseconds.into()),
        ]))
    }
}

/// Chains an entry to the last one. The lock keeps out other runs, and the entry is synced before it is given up.
pub fn append(log: &Log, entry: Json) -> anyhow::Result<Receipt> {
    let log = locate(log);
    let folder = log.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let attempt = || {
        std::fs::create_dir_all(folder)?;
        let mut file = File::options().read(true).append(true).create(true).open(&log)?;
        lock(&file, libc::LOCK_EX)?;
        interrupt::hold_off(|| {
            let previous = mend_tail(&mut file, &log)?;
            let entry = entry.with("prev_hash", previous.as_deref().unwrap_or(GENESIS));
            let (id, hash) = (entry.get("entry_id").map(Json::coerced).unwrap_or_default(), hash_of(&entry));
            file.write_all((entry.with("hash", &hash).compact() + "\n").as_bytes())?;
            // A device such as /dev/null cannot be synced.
            if file.metadata()?.is_file() {
                file.sync_data()?;
                if previous.is_none() {
                    File::open(folder)?.sync_all()?;
                }
            }
            anyhow::Ok(Receipt { id, hash, log: log.clone() })
        })
    };
    attempt().with_context(|| format!("cannot append to {}", log.display()))
}

pub fn run(arguments: &Audit) -> anyhow::Result<Status> {
    let log = locate(&arguments.log);
    let (hashes, mut fault) = walk(&log).with_context(|| format!("cannot read {}", log.display()))?;
    if let Some(head) = arguments.head.as_ref().filter(|head| *head != GENESIS && !hashes.contains(head)) {
        fault.get_or_insert(format!("no entry has the hash {head}: the log was cut short or rewritten"));
    }
    let path = Json::from(log.display().to_string());
    let report = match &fault {
        None => {
            let head = hashes.last().map_or(GENESIS, String::as_str);
            [("valid", true.into()), ("entries", hashes.len().into()), ("log", path), ("head", head.into())]
        }
        Some(error) => {
            [("valid", false.into()), ("broken_at", hashes.len().into()), ("error", error.into()), ("log", path)]
        }
    };
    terminal::print(&Json::object(report).pretty())?;
    Ok(if fault.is_none() { Status::Passed } else { Status::Trouble })
}

/// The hashes of the entries that are in order, and what is wrong with the next one.
fn walk(log: &Path) -> io::Result<(Vec<String>, Option<String>)> {
    let mut hashes: Vec<String> = Vec::new();
    let file = match File::open(log) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok((hashes, None)),
        file => file?,
    };
    lock(&file, libc::LOCK_SH)?;
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        let previous = hashes.last().map_or(GENESIS, String::as_str);
        let problem = match parse(&line) {
            None => "torn or damaged line",
            Some(entry) if field(&entry, "prev_hash") != Some(previous) => "prev_hash mismatch",
            Some(entry) if field(&entry, "hash") != Some(&hash_of(&entry)) => "hash mismatch",
            Some(entry) => {
                hashes.push(hash_of(&entry));
                continue;
            }
        };
        let fault = format!("{problem} at entry {}", hashes.len());
        return Ok((hashes, Some(fault)));
    }
    Ok((hashes, None))
}

/// Makes the file end with a whole entry, and gives that entry's hash. A torn line is moved to a file beside the log.
fn mend_tail(file: &mut File, log: &Path) -> anyhow::Result<Option<String>> {
    let length = file.metadata()?.len();
    let Some((start, line)) = last_line(file, length)? else { return Ok(None) };
    let hash_in = |line: &[u8]| match parse(line).as_ref().and_then(|entry| field(entry, "hash")) {
        Some(hash) => Ok(hash.to_owned()),
        None => bail!("it does not end with an entry of an audit log"),
    };
    if parse(&line).is_some() {
        let hash = hash_in(&line)?;
        if !line.ends_with(b"\n") {
            file.write_all(b"\n")?;
        }
        return Ok(Some(hash));
    }
    let previous = last_line(file, start)?.map(|(_, line)| hash_in(&line)).transpose()?;
    // After a crash, a file may also hold zeros where its data never arrived.
    ensure!(previous.is_some() || matches!(line[0], b'{' | 0), "it is not an audit log");
    let mut aside = log.as_os_str().to_owned();
    aside.push(".torn");
    let mut kept = File::options().append(true).create(true).open(&aside)?;
    kept.write_all(&[line.trim_ascii_end(), b"\n"].concat())?;
    kept.sync_data()?;
    file.set_len(start)?;
    terminal::warning(&format!("the log ended with a torn line, which is now in {}", aside.display()));
    Ok(previous)
}

/// Where the last line before `end` that is not blank begins, and the bytes from there to `end`.
fn last_line(file: &File, end: u64) -> io::Result<Option<(u64, Vec<u8>)>> {
    let mut window = 1 << 14;
    loop {
        let start = end.saturating_sub(window);
        let mut bytes = vec![0; (end - start) as usize];
        file.read_exact_at(&mut bytes, start)?;
        match bytes.trim_ascii_end().iter().rposition(|&byte| byte == b'\n') {
            Some(newline) => return Ok(Some((start + newline as u64 + 1, bytes.split_off(newline + 1)))),
            None if start == 0 => return Ok((!bytes.trim_ascii().is_empty()).then_some((0, bytes))),
            None => window *= 4,
        }
    }
}

/// The project is the nearest folder, from the current one up, that has a `foundry.toml` or is a repository.
fn locate(log: &Log) -> PathBuf {
    let from_environment = || std::env::var_os("COUNTERFLOW_AUDIT").filter(|path| !path.is_empty()).map(PathBuf::from);
    log.path.clone().or_else(from_environment).unwrap_or_else(|| {
        let current = std::env::current_dir().unwrap_or_default();
        let is_root = |folder: &&Path| ["foundry.toml", ".git"].iter().any(|mark| folder.join(mark).exists());
        files::shorten(&current.ancestors().find(is_root).unwrap_or(&current).join(NAME)).to_owned()
    })
}

/// Waits for the lock, which lasts until the file is closed.
fn lock(file: &File, kind: libc::c_int) -> io::Result<()> {
    // SAFETY: the descriptor is open, and the call touches no memory of ours.
    if unsafe { libc::flock(file.as_raw_fd(), kind) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn parse(line: &[u8]) -> Option<Json> {
    Json::parse(str::from_utf8(line).ok()?.trim_start_matches('\u{feff}')).ok()
}

fn field<'e>(entry: &'e Json, key: &str) -> Option<&'e str> {
    entry.get(key)?.as_str()
}

fn hash_of(entry: &Json) -> String {
    let fields = entry.as_object().into_iter().flatten().filter(|(key, _)| *key != "hash");
    let unhashed = Json::object(fields.map(|(key, value)| (key, value.clone())));
    sha256(format!("{}{}", field(entry, "prev_hash").unwrap_or_default(), unhashed.sorted()).as_bytes())
}

fn sha256(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A random UUID, of version 4.
fn uuid() -> io::Result<String> {
    let mut bytes = [0; 16];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hexadecimal(&bytes[group])).join("-"))
}
