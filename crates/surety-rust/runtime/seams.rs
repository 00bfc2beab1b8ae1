//! Stands in for callees that give both sides of a pair the same unknown answers. The answers are inputs of the pair.

use crate::item::{Item, MORE_ANSWERS};
use crate::sides::{Fields, Observe, Observer, Trial, lacks};
use std::cell::RefCell;

/// The seams of one side, by their numbers.
pub struct Seams {
    seams: RefCell<Vec<Seam>>,
    /// The calls whose order counts.
    log: RefCell<Observer>,
}

struct Seam {
    /// An array, whose type the code that calls the seam knows.
    answers: *const u8,
    calls: usize,
    most_calls: usize,
}

/// Those of the side that is running. Its name tells the engine that it is no state of the user's.
#[unsafe(export_name = "__surety_ghost_seams")]
static mut CURRENT: Option<&Seams> = None;

impl Seams {
    pub fn new(trial: &Trial) -> &'static Seams {
        unsafe { CURRENT = None };
        crate::leak(Seams { seams: RefCell::default(), log: RefCell::new(Observer::new(trial.mode)) })
    }

    pub fn add<T, const N: usize>(&self, answers: [T; N], most_calls: usize) {
        let answers = crate::leak(answers).as_ptr() as *const u8;
        self.seams.borrow_mut().push(Seam { answers, calls: 0, most_calls });
    }

    pub fn enter(&'static self) {
        unsafe { CURRENT = Some(self) };
    }

    pub fn observe(&self, observer: &mut Observer) {
        let log = self.log.borrow();
        observer.items.extend_from_slice(&log.items);
        observer.items.push(Item { kind: Item::CALLS, bits: 64, value: 0 });
        observer.text.push_str(&log.text);
    }

    /// Puts a call into the description, and not among what is compared.
    fn mention(&self, name: &str, arguments: Fields) {
        let mut log = self.log.borrow_mut();
        let compared = log.items.len();
        log.call(name, arguments);
        log.items.truncate(compared);
    }

    /// Counts a call, and gives the answers, the number of earlier calls and the most that there may be.
    fn call(&self, number: usize) -> (*const u8, usize, usize) {
        let seam = &mut self.seams.borrow_mut()[number];
        if seam.calls == seam.most_calls {
            lacks(MORE_ANSWERS);
        }
        seam.calls += 1;
        (seam.answers, seam.calls - 1, seam.most_calls)
    }
}

/// The next answer of a seam whose calls are compared.
///
/// # Safety
/// Its answers must be of the type `R`.
pub unsafe fn next<R>(number: usize, name: &str, arguments: Fields) -> R {
    let (answers, earlier, _) = current().call(number);
    let mut log = current().log.borrow_mut();
    log.items.push(Item { kind: Item::SHAPE, bits: 64, value: number as u64 });
    log.call(name, arguments);
    unsafe { (answers as *const R).add(earlier).read() }
}

/// The answer of a pure seam: that of the first row with these arguments, or else of the last row. With a row for each
/// call that the two sides may make, the table can be any function.
///
/// # Safety
/// Its answers must be rows of the type `(A, R)`, twice as many as its calls.
pub unsafe fn look_up<A: Observe, R: Clone>(number: usize, name: &str, fields: Fields, arguments: A) -> R {
    current().mention(name, fields);
    let (answers, _, most_calls) = current().call(number);
    let rows = unsafe { std::slice::from_raw_parts(answers as *const (A, R), 2 * most_calls) };
    let wanted = Observer::exact_items(&arguments);
    let mut answer = rows[rows.len() - 1].1.clone();
    for (key, value) in rows.iter().rev().skip(1) {
        if Observer::exact_items(key).iter().zip(&wanted).fold(true, |all, (own, other)| all & own.agrees_with(*other))
        {
            answer = value.clone();
        }
    }
    answer
}

/// What the running side has called, for when it does not return.
pub(crate) fn calls_so_far(mode: u64) -> Observer {
    let mut observer = Observer::new(mode);
    if let Some(seams) = unsafe { CURRENT } {
        seams.observe(&mut observer);
    }
    observer
}

fn current() -> &'static Seams {
    unsafe { CURRENT }.unwrap_or_else(|| lacks("a call of a seam while the inputs are made"))
}
