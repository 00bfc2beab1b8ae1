//! What a caller asks of a build.

/// Which functions to write harnesses for, and under what conditions.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Only functions whose path ends with the segments of one of these. Empty means all.
    pub functions: Vec<String>,
    /// Preconditions over the parameters, for every function for which they compile.
    pub assume: Vec<String>,
    /// A postcondition over `result` and the parameters' values on entry.
    pub prove: Option<String>,
    /// Whether to check a library's private functions too. Those of loose files and binaries always are.
    pub private: bool,
    /// The edition of a loose file. With none, 2021 is tried and then 2024.
    pub edition: Option<String>,
    /// Whether rustc's diagnostics carry terminal colours.
    pub color: bool,
    pub preconditions: Vec<Precondition>,
    pub instantiations: Vec<Instantiation>,
    pub generators: Vec<Generator>,
}

/// A precondition of particular functions. It lets an `unsafe fn` be checked.
#[derive(Clone, Debug)]
pub struct Precondition {
    /// Matched as [`Request::functions`] are.
    pub function: String,
    pub expression: String,
}

/// Types at which to check a generic function, in place of those that would be picked.
#[derive(Clone, Debug)]
pub struct Instantiation {
    /// Matched as [`Request::functions`] are.
    pub function: String,
    /// Pairs of a generic parameter and a type or constant, such as `("T", "u16")`.
    pub arguments: Vec<(String, String)>,
}

/// How to make the values of a type, in place of the way that would be picked.
#[derive(Clone, Debug)]
pub struct Generator {
    /// The type, as written at the root of the crate.
    pub type_name: String,
    /// A closure with typed parameters, such as `|n: u8| Percent::new(n % 101)`, as written at the root of the crate.
    /// It returns the type, or an `Option` or `Result` of it.
    pub expression: String,
}
