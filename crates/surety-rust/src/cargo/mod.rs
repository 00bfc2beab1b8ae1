//! Packages, workspaces and published crates, as cargo sees them.
//!
//! Cargo runs `check` in a folder of our cache, with this program as its `RUSTC_WRAPPER`. The wrapper compiles each
//! crate under the engine's flags, adds IR and machine code for dependencies, and writes down the command.

mod configuration;
mod driver;
mod file_names;
mod inventory;
mod invocation;
mod metadata;
mod mirror;
mod published;
mod reach;
mod record;
mod selection;
mod stored;
mod units;
mod workspace;
mod wrapper;

pub use driver::Cargo;
pub(crate) use file_names::name_files_from;
pub use published::Published;
pub use selection::{Selection, TargetName};
pub(crate) use stored::Store;
pub use units::{Compiled, CompiledTarget};
pub use workspace::{MANIFEST, Workspace, nearest_manifest};
pub use wrapper::wrap_rustc;
