//! Functions that the engine runs in place of std's.

use std::fmt;

/// A writer that discards. It is not zero-sized, so that it has an address of its own.
pub struct Sink(#[allow(dead_code)] u8);

impl fmt::Write for Sink {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }

    fn write_char(&mut self, _: char) -> fmt::Result {
        Ok(())
    }
}

#[unsafe(no_mangle)]
pub static mut __SURETY_SINK: Sink = Sink(0);

/// Stands for printing: the arguments are formatted, since that can panic, and the text is discarded.
#[unsafe(no_mangle)]
pub fn __surety_print(arguments: fmt::Arguments) {
    let sink = &raw mut __SURETY_SINK;
    let _ = fmt::write(unsafe { &mut *sink }, arguments);
}
