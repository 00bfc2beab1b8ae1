//! How long containers and loops may be.

use surety_clang::cpp::Clause;

const DEFAULT_SIZE: u32 = 4;
const DEFAULT_UNWIND: u32 = 10;
/// What `--auto-bounds` gives a variable that is bounded by a size, and the most that it gives anything.
const INFERRED_FOR_VARIABLE: u32 = 8;
const MOST_INFERRED: u32 = 20;

/// What the user asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub vec_size: Option<u32>,
    pub unwind: Option<u32>,
    pub infers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub vec_size: u32,
    pub unwind: u32,
    /// A bound that the user gave is kept to. One that they did not is exceeded where that is cheap and helps.
    pub is_size_given: bool,
    pub is_unwind_given: bool,
    pub is_inferred: bool,
}

impl Bounds {
    pub fn choose<'c>(request: Request, clauses: impl Iterator<Item = &'c Clause>) -> Bounds {
        let inferred = clauses.map(needed_size).max().filter(|&size| request.infers && size > DEFAULT_SIZE);
        let vec_size = request.vec_size.or(inferred).unwrap_or(DEFAULT_SIZE);
        Bounds {
            vec_size,
            unwind: request.unwind.unwrap_or(DEFAULT_UNWIND.max(vec_size + 2)),
            is_size_given: request.vec_size.is_some(),
            is_unwind_given: request.unwind.is_some(),
            is_inferred: request.vec_size.is_none() && inferred.is_some(),
        }
    }

    pub fn doubled(self) -> Bounds {
        Bounds { vec_size: (2 * self.vec_size).max(1), unwind: 2 * self.unwind, is_size_given: true, ..self }
    }
}

fn needed_size(clause: &Clause) -> u32 {
    let past_literals = clause.lengths.iter().map(|&length| length.min(MOST_INFERRED.into()) as u32 + 2);
    past_literals
        .chain(clause.is_bounded_by_size.then_some(INFERRED_FOR_VARIABLE))
        .max()
        .unwrap_or(0)
        .min(MOST_INFERRED)
}
