//! The functions of a build, and how each is to be checked.

/// A function of the user's, whether or not it can be checked.
#[derive(Clone, Debug)]
pub struct Function {
    /// The path within the file or crate: `inner::parse`, `Type::method`, `<Type as Trait>::method`.
    pub name: String,
    /// As the debug information and panic locations spell it. [`Build::source_path`](crate::Build::source_path) finds it.
    pub file: String,
    pub line: u32,
    /// The names of the parameters, `self` included. A pattern stands as it is written.
    pub parameters: Vec<String>,
    /// The documentation that bears on it: its own first, then its trait method's and its type's. None is empty.
    pub documentation: Vec<String>,
    pub plan: Plan,
    /// For an unsupported function, harnesses that give it more inputs than any caller can. A proof of them all holds
    /// for the function, and their failures mean nothing.
    pub attempts: Vec<Harness>,
}

#[derive(Clone, Debug)]
pub enum Plan {
    /// At least one harness. The function is safe only if all are.
    Check(Vec<Harness>),
    /// No harness could be written, for this reason.
    Unsupported(String),
    /// The postcondition does not compile for this function, for this reason.
    Skipped(String),
}

/// An entry point that makes inputs and calls one function.
#[derive(Clone, Debug)]
pub struct Harness {
    /// The name of a no-argument `extern "C"` function in the build's modules.
    pub symbol: String,
    /// The instantiation of a generic function, such as `T = u8`.
    pub label: Option<String>,
    /// What narrows a proof of this harness, for a result's `assumes`.
    pub assumes: Vec<String>,
    /// Each precondition that does not compile for this function and so was left out, with the reason.
    pub unapplied: Vec<String>,
}
