//! A process with all its descendants, those that lead groups of their own included.

use std::collections::HashSet;

struct Process {
    id: u32,
    parent: u32,
    resident_bytes: u64,
}

/// Pages that processes share are counted for each of them.
pub fn resident_bytes(root: u32) -> u64 {
    members(root).iter().map(|process| process.resident_bytes).sum()
}

/// Each process is stopped first, since one that ran on could start another, and one that died would orphan its own.
pub fn kill(root: u32) {
    let mut stopped = HashSet::new();
    loop {
        let found: Vec<_> = members(root).iter().map(|process| process.id).filter(|&id| stopped.insert(id)).collect();
        if found.is_empty() {
            break;
        }
        found.into_iter().for_each(|id| signal(id, libc::SIGSTOP));
    }
    stopped.into_iter().for_each(|id| signal(id, libc::SIGKILL));
}

fn signal(id: u32, signal: libc::c_int) {
    // SAFETY: sending a signal touches no memory of ours.
    unsafe { libc::kill(id as libc::pid_t, signal) };
}

fn members(root: u32) -> Vec<Process> {
    let (mut members, mut others): (Vec<_>, Vec<_>) = all().into_iter().partition(|process| process.id == root);
    let mut next = 0;
    while let Some(parent) = members.get(next).map(|process| process.id) {
        members.extend(others.extract_if(.., |process| process.parent == parent));
        next += 1;
    }
    members
}

#[cfg(target_os = "linux")]
fn all() -> Vec<Process> {
    // SAFETY: `sysconf` has no precondition.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The second field is the program's name, which may hold anything. The parent is the 4th, and the pages the 24th.
        let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let pages: u64 = fields.get(21)?.parse().ok()?;
        Some(Process { id, parent: fields[1].parse().ok()?, resident_bytes: pages * page_bytes })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn all() -> Vec<Process> {
    let listing = std::process::Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="]).output();
    let read = |line: &str| {
        let mut numbers = line.split_whitespace().map_while(|word| word.parse::<u32>().ok());
        Some(Process { id: numbers.next()?, parent: numbers.next()?, resident_bytes: u64::from(numbers.next()?) << 10 })
    };
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}
