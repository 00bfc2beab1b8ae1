//! Harnesses in Kani's dialect: building them, applying their stubs and contracts, and running them natively.
//!
//! A crate is compiled once, with our own `kani` crate (the folder `kani` beside `src`). Each harness then gets its own
//! view of that build, in which some functions take the place of others.

mod build;
mod dialect;
mod instances;
mod links;
mod mentions;
mod names;
mod registry;
mod replay;

pub use build::{Build, Tools};
pub use dialect::Dialect;
pub(crate) use dialect::UNSTABLE;
pub use links::Links;
pub use registry::Harness;
pub use replay::Ending;
