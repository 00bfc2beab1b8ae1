//! Tests of the crate through its public interface.

mod concrete;
mod float_ranges;
mod floats;
mod idioms;
mod ranges;
mod rewrites;
mod sampling;
mod scale;
mod shapes;
mod world;
