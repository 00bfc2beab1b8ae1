//! Where a side, or a part of one, is: on this machine or in a published crate.

use std::convert::Infallible;
use std::fmt;
use std::path::{Path, PathBuf};
use surety_rust::cargo::Published;

#[derive(Clone, Debug)]
pub enum Place {
    Local(PathBuf),
    Crate(Published),
    /// A file or folder among a crate's sources.
    InCrate(Published, PathBuf),
}

impl std::str::FromStr for Place {
    type Err = Infallible;

    /// A path that exists is never taken for a crate.
    fn from_str(text: &str) -> Result<Place, Infallible> {
        let (first, within) = text.split_once('/').map_or((text, None), |(first, rest)| (first, Some(rest)));
        let published = first.parse().ok().filter(|_| first.contains('@') && !Path::new(first).exists());
        Ok(match (published, within) {
            (None, _) => Place::Local(text.into()),
            (Some(published), None) => Place::Crate(published),
            (Some(published), Some(within)) => Place::InCrate(published, within.into()),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Place::Local(path) => write!(f, "{}", path.display()),
            Place::Crate(published) => write!(f, "{published}"),
            Place::InCrate(published, path) => write!(f, "{published}/{}", path.display()),
        }
    }
}
