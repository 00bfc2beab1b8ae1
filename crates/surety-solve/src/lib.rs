//! Path conditions and the solver layers that decide them.
