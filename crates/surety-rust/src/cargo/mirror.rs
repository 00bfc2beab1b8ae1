//! A view of the file system in which a workspace has a lock file of ours.
//!
//! Stable cargo can keep a lock file only beside the manifest. So the folders from the root down to the workspace are
//! made anew, and all else in them is a link. Paths that lead out of the workspace then work as they do in it.

use crate::Error;
use std::ffi::{CString, OsStr};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use surety_process::Scratch;

pub(super) const LOCK_FILE: &str = "Cargo.lock";

/// Dropping it removes the links, so that a cache at rest points nowhere else.
pub(super) struct Mirror {
    top: Scratch,
}

impl Mirror {
    /// What stands before a real path in the mirror that `folder` holds. Cargo's search for an enclosing workspace
    /// stops at a folder of this name.
    pub fn prefix(folder: &Path) -> PathBuf {
        folder.join("mirror/target/package")
    }

    /// The lock file is kept in `folder` between runs. It starts as a copy of the user's, if there is one.
    pub fn new(folder: &Path, workspace: &Path) -> Result<Mirror, Error> {
        let (lock, origin) = (folder.join(LOCK_FILE), folder.join("Cargo.lock.origin"));
        let users = fs::read(workspace.join(LOCK_FILE)).unwrap_or_default();
        if fs::read(&origin).ok().as_ref() != Some(&users) || !lock.exists() {
            let _ = fs::remove_file(&lock);
            if !users.is_empty() {
                fs::write(&lock, &users).map_err(Error::io("write", &lock))?;
            }
            fs::write(&origin, &users).map_err(Error::io("write", &origin))?;
        }

        let mirror = Mirror { top: Scratch::at(Mirror::prefix(folder))? };
        let inner = mirror.path_of(workspace);
        fs::create_dir_all(&inner).map_err(Error::io("create", &inner))?;
        link(&lock, &inner.join(LOCK_FILE))?;
        let mut made = OsStr::new(LOCK_FILE);
        for real in workspace.ancestors() {
            for entry in fs::read_dir(real).into_iter().flatten().flatten() {
                if entry.file_name() != made {
                    link(&entry.path(), &mirror.path_of(&entry.path()))?;
                }
            }
            made = real.file_name().unwrap_or_default();
        }
        Ok(mirror)
    }

    pub fn path_of(&self, real: &Path) -> PathBuf {
        self.top.path().join(real.strip_prefix("/").unwrap_or(real))
    }
}

/// The link is dated long ago, or cargo would take it for a change and run build scripts again.
fn link(target: &Path, path: &Path) -> Result<(), Error> {
    std::os::unix::fs::symlink(target, path).map_err(Error::io("create", path))?;
    if let Ok(path) = CString::new(path.as_os_str().as_bytes()) {
        let times = [libc::timespec { tv_sec: 1, tv_nsec: 0 }; 2];
        // SAFETY: the path ends with a zero byte, and there are two times.
        unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), times.as_ptr(), libc::AT_SYMLINK_NOFOLLOW) };
    }
    Ok(())
}
