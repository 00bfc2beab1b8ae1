//! LLVM text to a compact, scalar, indexed IR.
