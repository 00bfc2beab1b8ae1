//! Reads and writes whole files, with errors that name them.

use anyhow::Context;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The text of a file, without a byte order mark.
pub fn read(path: &Path) -> anyhow::Result<String> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// Replaces a file in one step, so that no reader sees a part of it. Missing folders are made.
pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    write_bytes(path, text.as_bytes())
}

/// As [`write`], for text in any encoding.
pub fn write_bytes(path: &Path, text: &[u8]) -> anyhow::Result<()> {
    // Renaming over a link or a device, such as /dev/stdout, would remove it.
    let written = if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        std::fs::write(path, text)
    } else {
        crate::interrupt::hold_off(|| replace(path, text))
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Keeps other runs from a file or folder until it is closed. Fails with `WouldBlock` if one has it and `waits` is off.
pub fn lock(file: &std::fs::File, waits: bool) -> std::io::Result<()> {
    let operation = libc::LOCK_EX | if waits { 0 } else { libc::LOCK_NB };
    // SAFETY: the descriptor is open for as long as `file` is.
    let status = unsafe { libc::flock(std::os::fd::AsRawFd::as_raw_fd(file), operation) };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

/// A digest of the contents of files. One that cannot be read counts as empty.
pub fn digest(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let mut hasher = blake3::Hasher::new();
    for path in paths {
        hasher.update(blake3::hash(&std::fs::read(path).unwrap_or_default()).as_bytes());
    }
    hasher.finalize().to_string()
}

/// A path as a person in the current folder would write it.
pub fn shorten(path: &Path) -> &Path {
    let inside = std::env::current_dir().ok().and_then(|current| path.strip_prefix(current).ok());
    inside.or(path.strip_prefix(".").ok()).filter(|short| !short.as_os_str().is_empty()).unwrap_or(path)
}

fn replace(path: &Path, text: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(text)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
        // Otherwise a power cut could leave an empty file in place of a good one.
        file.as_file().sync_data()?;
    }
    file.persist(path)?;
    Ok(())
}
