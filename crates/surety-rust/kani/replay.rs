//! The hooks of the `kani` crate in a native run, where they read a tape, and the `main` of such a run.
//!
//! The arguments are the file to report in, the file of the tape, seconds, bytes of memory, the harness, and pairs of a
//! function and its stub. Functions are given as distances from `__surety_play`, since the system picks the addresses.
//! A report is lines: how the run ended, the kind of check, its file and line, and then its message.
//!
//! With `--cfg surety_playback` there is no `main`, and a failure is a panic, for Rust's own test runner.

#![allow(clippy::missing_safety_doc)]

use std::cell::RefCell;
use std::collections::VecDeque;

thread_local! {
    static TAPE: RefCell<VecDeque<u128>> = const { RefCell::new(VecDeque::new()) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __surety_play(tape: *const u128, length: usize) {
    TAPE.set(unsafe { std::slice::from_raw_parts(tape, length) }.iter().copied().collect());
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_integer(bits: u32, _signed: bool) -> u128 {
    TAPE.with_borrow_mut(VecDeque::pop_front).unwrap_or(0) & (u128::MAX >> (128 - bits))
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_float(bits: u32) -> u64 {
    __surety_integer(bits, false) as u64
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_char() -> u32 {
    let value = __surety_integer(32, false) as u32;
    __surety_assume(char::from_u32(value).is_some());
    value
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_choice(count: u32) -> u32 {
    let value = __surety_integer(32, false) as u32;
    __surety_assume(value < count);
    value
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_fork(count: u32) -> u32 {
    __surety_choice(count)
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_assume(condition: bool) {
    if !condition {
        finish("rejected", "", "", "the values break an assumption");
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __surety_claim(holds: bool, kind: *const u8, size: usize, message: *const u8, length: usize) {
    if !holds {
        unsafe { finish("failed", text(kind, size), "", text(message, length)) }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __surety_lacks(what: *const u8, length: usize) -> ! {
    finish("unable", "", "", unsafe { text(what, length) })
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_most(number: u64) -> u64 {
    number
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_forall() -> ! {
    finish("unable", "", "", "a native run cannot try so many values of a quantifier")
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_room() -> ! {
    finish("unable", "", "", "a native run cannot answer `kani::mem`")
}

#[unsafe(no_mangle)]
pub extern "C" fn __surety_same_object() -> ! {
    __surety_room()
}

/// Hooks that mean nothing to a native run. They ignore whatever arguments they get, and give zero or false.
macro_rules! ignored {
    ($($name:ident)*) => {
        $(#[unsafe(no_mangle)]
        pub extern "C" fn $name() -> usize {
            0
        })*
    };
}

ignored!(__surety_begin __surety_cover __surety_scramble);
ignored!(__surety_frame_open __surety_frame_allow __surety_frame_enter __surety_frame_close);
ignored!(__surety_loop_open __surety_loop_turned __surety_open __surety_close __surety_target __surety_range);
ignored!(__surety_forget_frame __surety_forget_more __surety_varies __surety_settle __surety_infer __surety_enter);
ignored!(__surety_compare_frames __surety_cut __surety_bound __surety_body __surety_target_moves);

unsafe fn text<'a>(start: *const u8, length: usize) -> &'a str {
    unsafe { std::str::from_utf8_unchecked(std::slice::from_raw_parts(start, length)) }
}

#[cfg(surety_playback)]
fn finish(_ending: &str, _kind: &str, _place: &str, message: &str) -> ! {
    panic!("{message}")
}

#[cfg(not(surety_playback))]
use run::finish;

#[cfg(not(surety_playback))]
mod run {
    use std::ffi::{CStr, c_char, c_int, c_uint};
    use std::sync::OnceLock;

    unsafe extern "C" {
        safe fn _exit(status: c_int) -> !;
        safe fn alarm(seconds: c_uint) -> c_uint;
        safe fn getpagesize() -> c_int;
        fn mprotect(start: usize, bytes: usize, protection: c_int) -> c_int;
        fn setrlimit(resource: c_int, limit: *const [u64; 2]) -> c_int;
    }

    const READ_WRITE_EXECUTE: c_int = 7;
    const RLIMIT_CORE: c_int = 4;
    const RLIMIT_AS: c_int = if cfg!(target_os = "linux") { 9 } else { 5 };

    static REPORT: OnceLock<String> = OnceLock::new();

    #[unsafe(no_mangle)]
    unsafe extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
        let argument = |index| unsafe { CStr::from_ptr(*arguments.add(index)) }.to_string_lossy().into_owned();
        let arguments: Vec<String> = (1..count as usize).map(argument).collect();
        match prepare(&arguments) {
            Ok(harness) => harness(),
            Err(error) => finish("unable", "", "", &error.to_string()),
        }
        finish("returned", "", "", "")
    }

    fn prepare(arguments: &[String]) -> Result<fn(), Box<dyn std::error::Error>> {
        let [report, tape, seconds, memory, harness, stubs @ ..] = arguments else {
            return Err("too few arguments".into());
        };
        REPORT.get_or_init(|| report.clone());
        super::TAPE.set(std::fs::read_to_string(tape)?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?);
        let origin = super::__surety_play as *const () as usize;
        let address = |distance: &String| distance.parse().map(|distance| origin.wrapping_add_signed(distance));
        alarm(seconds.parse()?);
        // These fail only where a tighter limit is already in force.
        unsafe { setrlimit(RLIMIT_CORE, &[0; 2]) };
        unsafe { setrlimit(RLIMIT_AS, &[memory.parse()?; 2]) };
        std::panic::set_hook(Box::new(|panic| {
            let payload = panic.payload();
            let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
            let place = panic.location().map(|at| [at.file(), &at.line().to_string()].join(":")).unwrap_or_default();
            finish("panicked", "", &place, text.unwrap_or("Box<dyn Any>"))
        }));
        for pair in stubs.chunks_exact(2) {
            unsafe { divert(address(&pair[0])?, address(&pair[1])?) }?;
        }
        Ok(unsafe { std::mem::transmute::<usize, fn()>(address(harness)?) })
    }

    /// Overwrites the start of a function with a jump. Functions are aligned, which leaves room for one.
    unsafe fn divert(from: usize, to: usize) -> Result<(), Box<dyn std::error::Error>> {
        let distance = i32::try_from(to.wrapping_sub(from) as isize)?;
        let jump = if cfg!(target_arch = "x86_64") {
            [&[0xe9], &(distance - 5).to_le_bytes()[..]].concat()
        } else {
            return Err("stubs are applied natively only on x86-64".into());
        };
        let page = from - from % getpagesize() as usize;
        if unsafe { mprotect(page, from + jump.len() - page, READ_WRITE_EXECUTE) } != 0 {
            return Err(format!("a stub cannot be applied: {}", std::io::Error::last_os_error()).into());
        }
        unsafe { (from as *mut u8).copy_from(jump.as_ptr(), jump.len()) };
        Ok(())
    }

    /// It does without `format!`, which harnesses often stub.
    pub fn finish(ending: &str, kind: &str, place: &str, message: &str) -> ! {
        let written = REPORT.get().map(|path| std::fs::write(path, [ending, kind, place, message].join("\n")));
        _exit(if matches!(written, Some(Ok(()))) { 0 } else { 1 })
    }
}
