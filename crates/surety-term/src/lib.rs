//! Hash-consed bit-vector and float terms, with rewriting, ranges and evaluation.
