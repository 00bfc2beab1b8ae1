//! What a call to a function with a contract does. The macros put these steps around its body.
//!
//! One build serves every harness. So a function asks [`mode`] how it is to behave, and for each harness Surety sends
//! that question to another of the answers here, just as it applies a stub.

pub use crate::unstable::{call, is_running};

use crate::internal::demand;
use crate::unstable::{buffer_of, havoc_of, size_behind};
use crate::{assume, hooks};
use std::mem::{ManuallyDrop, MaybeUninit};

/// The message of the cover by which Surety sees that the function under proof is called.
const CALLED: &str = "the function under proof is called";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Only the body runs.
    Ignore,
    /// Both conditions are checked around the body.
    Assert,
    /// The precondition is assumed. The body's writes and the postcondition are checked.
    Prove,
    /// The precondition is checked, the body is left out, and the postcondition is assumed.
    Replace,
}

/// Where in the nesting of contracts the execution is. Each change is undone on the way out.
#[derive(Clone, Copy)]
struct Nesting {
    is_in_clause: bool,
    /// The name of the function whose body is under proof.
    proving: Option<&'static str>,
}

#[unsafe(export_name = "__surety_ghost")]
static mut NESTING: Nesting = Nesting { is_in_clause: false, proving: None };

/// The closure's type names the function that asks.
#[inline(never)]
pub fn mode<F>(_: F) -> Mode {
    usual_mode()
}

#[inline(never)]
pub fn usual_mode() -> Mode {
    Mode::Assert
}

#[inline(never)]
pub fn ignore() -> Mode {
    Mode::Ignore
}

#[inline(never)]
pub fn prove() -> Mode {
    Mode::Prove
}

#[inline(never)]
pub fn replace() -> Mode {
    Mode::Replace
}

/// Keeps the answers in a native build, where nothing calls them until it is patched.
#[used]
static ANSWERS: [fn() -> Mode; 3] = [ignore, prove, replace];

/// One call to a function with a contract.
#[derive(Clone, Copy)]
pub struct Call {
    mode: Mode,
    /// Its address tells one instance of a function from all others.
    name: &'static str,
}

/// A place that `modifies` names.
pub struct Target {
    start: *mut u8,
    bytes: usize,
    havoc: unsafe fn(*mut u8, usize),
}

/// What dropping a parameter does.
#[derive(Clone, Copy)]
pub enum Destructor {
    None,
    FreesBuffer,
    Any,
}

/// What `modifies` accepts.
pub trait Pointer {
    type Pointee: ?Sized;
    fn pointer(&self) -> *const Self::Pointee;
}

impl Call {
    pub fn new<F>(closure: F, has_recursion_attribute: bool) -> Call {
        let (mode, name) = (mode(closure), std::any::type_name::<F>());
        if mode == Mode::Ignore {
            return Call { mode, name };
        }
        let nesting = unsafe { NESTING };
        let mode = match (mode, nesting.proving) {
            // A clause may call the very function that it describes.
            _ if nesting.is_in_clause => Mode::Ignore,
            // The induction is over one instance, and says nothing of the others.
            (Mode::Prove, Some(outer)) if has_recursion_attribute && std::ptr::eq(outer, name) => Mode::Replace,
            (Mode::Prove, Some(_)) => Mode::Assert,
            _ => mode,
        };
        Call { mode, name }
    }

    pub fn requires(self, clause: impl FnOnce() -> bool, text: &'static str) {
        match self.evaluate(clause) {
            Some(holds) if self.mode == Mode::Prove => assume(holds),
            Some(holds) => demand(holds, "precondition", text),
            None => {}
        }
    }

    pub fn old<T>(self, expression: impl FnOnce() -> T) -> Option<T> {
        self.evaluate(expression)
    }

    pub fn modifies<const N: usize>(self, clause: impl FnOnce() -> [Target; N]) -> Option<[Target; N]> {
        if matches!(self.mode, Mode::Prove | Mode::Replace) { self.evaluate(clause) } else { None }
    }

    pub fn run<R, F: FnOnce() -> R, const N: usize>(self, targets: Option<[Target; N]>, disorder: bool, body: F) -> R {
        expect_order(disorder && std::mem::needs_drop::<F>());
        match (self.mode, targets) {
            (Mode::Prove, Some(targets)) => run_in_frame(self.name, &targets, body),
            (Mode::Replace, Some(targets)) => havoc(&targets, body),
            _ => body(),
        }
    }

    /// A frame cannot stay open while other tasks run, so the contract of an `async fn` can only be asserted.
    pub fn expect_no_frame(self) {
        if matches!(self.mode, Mode::Prove | Mode::Replace) {
            crate::internal::lacks("`proof_for_contract` or `stub_verified` of an `async fn`");
        }
    }

    pub fn ensures<R>(self, result: &R, clause: impl FnOnce(&R) -> bool, text: &'static str) {
        match self.evaluate(|| clause(result)) {
            Some(holds) if self.mode == Mode::Replace => assume(holds),
            Some(holds) => demand(holds, "postcondition", text),
            None => {}
        }
    }

    fn evaluate<T>(self, clause: impl FnOnce() -> T) -> Option<T> {
        if self.mode == Mode::Ignore {
            return None;
        }
        unsafe { NESTING.is_in_clause = true };
        let value = clause();
        unsafe { NESTING.is_in_clause = false };
        Some(value)
    }
}

impl Destructor {
    pub fn of<T>(parameter: &T) -> Destructor {
        match buffer_of(parameter) {
            (start, _, false) if !start.is_null() => Destructor::FreesBuffer,
            _ => Destructor::of_type::<T>(),
        }
    }

    pub fn of_type<T>() -> Destructor {
        if std::mem::needs_drop::<T>() { Destructor::Any } else { Destructor::None }
    }

    /// Whether it can matter which of the two runs first.
    pub fn could_see(self, other: Destructor) -> bool {
        use Destructor::{Any, FreesBuffer};
        matches!((self, other), (Any, Any | FreesBuffer) | (FreesBuffer, Any))
    }
}

pub fn expect_order(disorder: bool) {
    if disorder {
        crate::internal::lacks("the order of the parameters' destructors, under a contract whose body may move one");
    }
}

/// Unlike a plain call, this lets the closure return what it has borrowed.
pub fn once<R>(closure: impl FnOnce() -> R) -> R {
    closure()
}

/// Never called. To the compiler it moves the value, and leaves it to the code that follows too.
pub fn consume<T>(_: T) -> ! {
    unreachable!()
}

fn run_in_frame<R, F: FnOnce() -> R>(name: &'static str, targets: &[Target], body: F) -> R {
    /// Its variables are newer than the frame, and so may be written.
    #[inline(never)]
    unsafe fn inside<R, F: FnOnce() -> R>(body: *const F, result: *mut R) {
        unsafe { result.write(body.read()()) }
    }
    let (body, mut result) = (ManuallyDrop::new(body), MaybeUninit::<R>::uninit());
    unsafe {
        hooks::__surety_cover(true, CALLED.as_ptr(), CALLED.len());
        NESTING.proving = Some(name);
        hooks::__surety_frame_open();
        for_each(targets, |target| hooks::__surety_frame_allow(target.start, target.bytes));
        hooks::__surety_frame_allow(result.as_ptr().cast(), size_of::<R>());
        hooks::__surety_frame_allow((&raw const NESTING).cast(), size_of::<Nesting>());
        hooks::__surety_frame_enter();
        inside(&raw const *body, result.as_mut_ptr());
        hooks::__surety_frame_close();
        NESTING.proving = None;
        result.assume_init()
    }
}

fn havoc<R, F>(targets: &[Target], body: F) -> R {
    let mut result = MaybeUninit::<R>::uninit();
    unsafe {
        // With no bytes, this only marks the path as one that no real run need take.
        hooks::__surety_scramble(result.as_mut_ptr().cast(), 0);
        // The body owns the parameters that it moves, and the contract does not say whether it drops them.
        let drops = std::mem::needs_drop::<F>() && hooks::__surety_fork(2) == 0;
        if drops {
            drop(body)
        } else {
            std::mem::forget(body)
        }
        for_each(targets, |target| {
            // A null pointer names no place.
            if !target.start.is_null() && (!drops || hooks::__surety_room(target.start, false) >= 0) {
                (target.havoc)(target.start, target.bytes);
            }
        });
        havoc_of::<R>()(result.as_mut_ptr().cast(), size_of::<R>());
        result.assume_init()
    }
}

/// It recurses, since a loop would count against the harness's `unwind`.
fn for_each(targets: &[Target], action: impl Fn(&Target)) {
    if let [first, rest @ ..] = targets {
        action(first);
        for_each(rest, action);
    }
}

impl Target {
    pub fn of<P: Pointer>(place: &P) -> Target {
        let pointer = place.pointer();
        Target { start: pointer as *mut u8, bytes: size_behind(pointer), havoc: havoc_of::<P::Pointee>() }
    }

    /// A parameter itself. Only its owner can see it, so a stub leaves it alone.
    ///
    /// It is empty if a destructor could see the writes, since a stub would run that without them.
    pub fn variable<T>(parameter: &T) -> Target {
        let bytes = if std::mem::needs_drop::<T>() { 0 } else { size_of::<T>() };
        Target { start: (&raw const *parameter).cast_mut().cast(), bytes, havoc: |_, _| {} }
    }

    /// The allocation that a parameter owns, if its type is known to own one. A stub may write or free that.
    ///
    /// It is empty in the same case, which cannot arise where the body drops the parameter itself.
    pub fn buffer<T>(parameter: &T, is_moved: bool) -> Target {
        let (start, bytes, has_destructors) = buffer_of(parameter);
        let bytes = if has_destructors && !is_moved { 0 } else { bytes };
        Target {
            start: start.cast_mut(),
            bytes,
            havoc: |start, bytes| unsafe { hooks::__surety_scramble(start, bytes) },
        }
    }
}

macro_rules! pointers {
    ($($type:ty),*) => {
        $(impl<T: ?Sized> Pointer for $type {
            type Pointee = T;

            fn pointer(&self) -> *const T {
                // Each of these types is laid out as a pointer, and what it points to need not be valid.
                unsafe { std::mem::transmute_copy(self) }
            }
        })*
    };
}

pointers!(&T, &mut T, *const T, *mut T);
