//! The program that replays a witness: it limits itself, loads the user's code and runs one harness.
//!
//! The user's code is a dynamic library, so that it needs no `main` and may have one of its own.
//! Arguments: library, symbol, tape file, report file, seconds, and pairs of a resource's number and its limit.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
    fn setrlimit(resource: c_int, limit: *const [u64; 2]) -> c_int;
    fn alarm(seconds: c_uint) -> c_uint;
}

const RTLD_LAZY: c_int = 1;

type Replay = unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char) -> !;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [library, symbol, tape, report, seconds, limits @ ..] = &arguments[..] else {
        return Err("too few arguments".into());
    };
    let text = |text: &str| CString::new(text);
    let tape = text(&std::fs::read_to_string(tape)?)?;
    unsafe {
        alarm(seconds.parse()?);
        let library = found(dlopen(text(library)?.as_ptr(), RTLD_LAZY))?;
        let harness = found(dlsym(library, text(symbol)?.as_ptr()))?;
        let replay = std::mem::transmute::<*mut c_void, Replay>(found(dlsym(library, c"__surety_replay".as_ptr()))?);
        for pair in limits.chunks(2) {
            // This fails only where a tighter limit is already in force.
            setrlimit(pair[0].parse()?, &[pair[1].parse()?; 2]);
        }
        replay(harness, tape.as_ptr(), text(report)?.as_ptr())
    }
}

fn found(address: *mut c_void) -> Result<*mut c_void, String> {
    if address.is_null() {
        Err(unsafe { CStr::from_ptr(dlerror()) }.to_string_lossy().into_owned())
    } else {
        Ok(address)
    }
}
