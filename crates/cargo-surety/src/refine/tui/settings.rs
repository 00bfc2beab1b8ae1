//! The options that can be changed on the screen.

use crate::refine::compare::Options;
use std::time::Duration;

const LARGEST_SIZE: u32 = 64;
const LARGEST_UNWIND: u32 = 1_000;
const UNWIND_STEP: i32 = 5;
const TIMEOUT_STEP: i32 = 10;

#[derive(Clone, Copy)]
pub enum Setting {
    Reference,
    VecSize,
    Unwind,
    Timeout,
    AutoBounds,
    ValidateBounds,
}

impl Setting {
    pub const ALL: [Setting; 6] = [
        Setting::Reference,
        Setting::VecSize,
        Setting::Unwind,
        Setting::Timeout,
        Setting::AutoBounds,
        Setting::ValidateBounds,
    ];

    /// Its flag's name, and its value.
    pub fn show(self, options: &Options) -> (&'static str, String) {
        let number = |bound: Option<u32>| bound.map_or("default".to_owned(), |bound| bound.to_string());
        let switch = |is_on: bool| if is_on { "on" } else { "off" }.to_owned();
        match self {
            Setting::Reference => ("reference", options.reference.name().to_owned()),
            Setting::VecSize => ("vec-size", number(options.bounds.vec_size)),
            Setting::Unwind => ("unwind", number(options.bounds.unwind)),
            Setting::Timeout => ("timeout", format!("{} s", options.timeout.as_secs_f64())),
            Setting::AutoBounds => ("auto-bounds", switch(options.bounds.infers)),
            Setting::ValidateBounds => ("validate-bounds", switch(options.validates_bounds)),
        }
    }

    /// `direction` is 1 or -1. Below its least value a bound goes back to the default.
    pub fn change(self, options: &mut Options, direction: i32) {
        let moved = |bound: Option<u32>, step: i32, largest: u32| {
            Some(bound.unwrap_or(0).saturating_add_signed(direction * step).min(largest)).filter(|&bound| bound > 0)
        };
        match self {
            Setting::Reference => options.reference = options.reference.other(),
            Setting::VecSize => options.bounds.vec_size = moved(options.bounds.vec_size, 1, LARGEST_SIZE),
            Setting::Unwind => options.bounds.unwind = moved(options.bounds.unwind, UNWIND_STEP, LARGEST_UNWIND),
            Setting::Timeout => {
                let seconds = options.timeout.as_secs().saturating_add_signed((direction * TIMEOUT_STEP).into());
                options.timeout = Duration::from_secs(seconds.max(1));
            }
            Setting::AutoBounds => options.bounds.infers ^= true,
            Setting::ValidateBounds => options.validates_bounds ^= true,
        }
    }
}
