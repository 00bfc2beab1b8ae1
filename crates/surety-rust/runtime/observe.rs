//! Flattens a value, and all that it points to, into items that can be compared with another program's.

use crate::item::{Item, mode};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::{Debug, Write};
use std::{ffi, net, num, ops, sync};

#[diagnostic::on_unimplemented(message = "values of the type `{Self}` cannot be compared")]
pub trait Observe {
    fn observe(&self, observer: &mut Observer);
}

/// The fields of a struct or variant. Those of a tuple have numbers for names.
pub type Fields<'a> = &'a [(&'a str, &'a dyn Observe)];

pub struct Observer {
    pub(crate) items: Vec<Item>,
    /// A line for each part of the outcome, for a person.
    pub(crate) text: String,
    mode: u64,
    loans: Loans,
}

/// The mutable references in a result. Each is known by its first scalar, which does not depend on a layout.
#[derive(Default)]
struct Loans {
    is_in_result: bool,
    awaits_scalar: bool,
    addresses: Vec<usize>,
}

impl Observer {
    pub(crate) fn new(mode: u64) -> Observer {
        Observer { items: Vec::with_capacity(64), text: String::new(), mode, loans: Loans::default() }
    }

    /// Adds a result whose mutable references must also lead to the same places in the later parts.
    pub fn lending_part<T: Observe + ?Sized>(&mut self, label: &str, value: &T) {
        self.loans.is_in_result = true;
        self.part(label, value);
        self.loans.is_in_result = false;
    }

    /// Adds the result, the memory behind a parameter, or a global.
    pub fn part<T: Observe + ?Sized>(&mut self, label: &str, value: &T) {
        self.say(label);
        self.say(" = ");
        value.observe(self);
        self.push(Item::END, 64, 0);
        self.say("\n");
    }

    /// Adds a call of a seam.
    pub(crate) fn call(&mut self, name: &str, arguments: Fields) {
        self.say("calls ");
        self.record(name, arguments);
        self.say(if arguments.is_empty() { "()\n" } else { "\n" });
    }

    /// The items of a value, which tell NaNs apart.
    pub(crate) fn exact_items(value: &dyn Observe) -> Vec<Item> {
        let mut observer = Observer::new(mode::EXACT_NAN);
        value.observe(&mut observer);
        observer.items
    }

    pub fn variant(&mut self, name: &str, fields: Fields) {
        let hash = name
            .bytes()
            .fold(0xcbf29ce484222325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3));
        self.push(Item::SHAPE, 64, hash);
        self.record(name, fields);
    }

    /// Adds a variant as C has it: an integer of the enum's own width.
    pub fn discriminant<T>(&mut self, place: &T, name: &str, value: i64) {
        self.locate(place);
        let bits = if matches!(size_of::<T>(), 1..=8) { 8 * size_of::<T>() as u32 } else { 64 };
        self.push(if value < 0 { Item::SIGNED } else { Item::UNSIGNED }, bits, value as u64 & u64::MAX >> (64 - bits));
        self.say(name);
    }

    pub fn record(&mut self, name: &str, fields: Fields) {
        self.say(name);
        let is_tuple = matches!(fields, [(first, _), ..] if matches!(first.as_bytes(), [b'0']));
        for (index, (field, value)) in fields.iter().enumerate() {
            self.say(match (index, is_tuple) {
                (0, true) => "(",
                (0, false) => " { ",
                _ => ", ",
            });
            if !is_tuple {
                self.say(field);
                self.say(": ");
            }
            value.observe(self);
        }
        if !fields.is_empty() {
            self.say(if is_tuple { ")" } else { " }" });
        }
    }

    fn sequence<T: Observe>(&mut self, length: usize, elements: impl Iterator<Item = T>) {
        self.push(Item::SHAPE, 64, length as u64);
        self.say("[");
        for (index, element) in elements.enumerate() {
            self.say(if index == 0 { "" } else { ", " });
            element.observe(self);
        }
        self.say("]");
    }

    /// For what has no order of its own.
    fn sorted<K: Observe + Ord, V: Observe>(&mut self, entries: impl Iterator<Item = (K, V)>) {
        let entries: BTreeMap<K, V> = entries.collect();
        entries.observe(self);
    }

    /// Gives the same items as a slice of bytes.
    fn bytes(&mut self, bytes: &[u8], shown: &dyn Debug) {
        self.push(Item::SHAPE, 64, bytes.len() as u64);
        for byte in bytes {
            self.locate(byte);
            self.push(Item::UNSIGNED, 8, u64::from(*byte));
        }
        self.show(shown);
    }

    fn lent<T: Observe + ?Sized>(&mut self, value: &T) {
        self.loans.awaits_scalar = self.loans.is_in_result;
        T::observe(value, self);
        self.loans.awaits_scalar = false;
    }

    /// Comes before each scalar. After a result that lends, it adds which of the references leads here, if any.
    fn locate<T>(&mut self, scalar: &T) {
        let address = scalar as *const T as usize;
        if self.loans.awaits_scalar {
            self.loans.awaits_scalar = false;
            self.loans.addresses.push(address);
        } else if !self.loans.is_in_result && !self.loans.addresses.is_empty() {
            let mut found = 0u64;
            for (index, &lent) in self.loans.addresses.iter().enumerate() {
                found |= (index as u64 + 1) & u64::from(lent == address).wrapping_neg();
            }
            self.push(Item::UNSIGNED, 64, found);
            if self.is_describing() && found != 0 {
                self.say("result -> ");
            }
        }
    }

    fn push(&mut self, kind: u32, bits: u32, value: u64) {
        self.items.push(Item { kind, bits, value });
    }

    #[inline(always)]
    fn is_describing(&self) -> bool {
        cfg!(not(surety_engine)) && self.mode & mode::DESCRIBE != 0
    }

    #[inline(always)]
    fn say(&mut self, text: &str) {
        if self.is_describing() {
            self.text.push_str(text);
        }
    }

    #[inline(always)]
    fn show(&mut self, value: &dyn Debug) {
        if self.is_describing() {
            let _ = write!(self.text, "{value:?}");
        }
    }
}

/// Each entry is the generics, the type, and how to observe `it` with `observer`.
macro_rules! observed {
    ($it:ident, $observer:ident; $([$($generics:tt)*] $type:ty => $body:expr;)*) => {$(
        impl<$($generics)*> Observe for $type {
            fn observe(&self, $observer: &mut Observer) {
                let $it = self;
                $body;
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty, $unsigned:ty, $kind:ident;)*) => {$(
        impl Observe for $type {
            fn observe(&self, observer: &mut Observer) {
                observer.locate(self);
                observer.push(Item::$kind, <$unsigned>::BITS, *self as $unsigned as u64);
                observer.show(self);
            }
        }
    )*};
}

integers! {
    u8, u8, UNSIGNED; u16, u16, UNSIGNED; u32, u32, UNSIGNED; u64, u64, UNSIGNED; usize, usize, UNSIGNED;
    i8, u8, SIGNED; i16, u16, SIGNED; i32, u32, SIGNED; i64, u64, SIGNED; isize, usize, SIGNED;
    bool, u8, UNSIGNED; char, u32, UNSIGNED; std::cmp::Ordering, u8, SIGNED; std::io::ErrorKind, u8, UNSIGNED;
    num::FpCategory, u8, UNSIGNED;
}

macro_rules! floats {
    ($($type:ty, $bits:literal;)*) => {$(
        impl Observe for $type {
            fn observe(&self, observer: &mut Observer) {
                let is_exact = observer.mode & mode::EXACT_NAN != 0;
                let bits = if self.is_nan() & !is_exact { <$type>::NAN.to_bits() } else { self.to_bits() };
                observer.locate(self);
                observer.push(Item::FLOAT, $bits, bits.into());
                observer.show(self);
                if observer.is_describing() && is_exact && self.is_nan() {
                    observer.show(&format_args!(" ({bits:#x})"));
                }
            }
        }
    )*};
}

floats!(f32, 32; f64, 64;);

macro_rules! wide_integers {
    ($($type:ty),*) => {$(
        impl Observe for $type {
            fn observe(&self, observer: &mut Observer) {
                observer.locate(self);
                observer.push(Item::UNSIGNED, 64, *self as u64);
                observer.push(Item::UNSIGNED, 64, (*self >> 64) as u64);
                observer.show(self);
            }
        }
    )*};
}

wide_integers!(u128, i128);

macro_rules! tuples {
    ($(($($index:tt $type:ident),*))*) => {$(
        impl<$($type: Observe),*> Observe for ($($type,)*) {
            fn observe(&self, observer: &mut Observer) {
                observer.record("", &[$((stringify!($index), &self.$index)),*]);
            }
        }
    )*};
}

tuples! {
    (0 A) (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D) (0 A, 1 B, 2 C, 3 D, 4 E) (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G) (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H)
}

/// Types that show what they hold through one method.
macro_rules! holders {
    ($method:ident $arguments:tt: $($type:ty),*) => {$(
        impl Observe for $type {
            fn observe(&self, observer: &mut Observer) {
                self.$method $arguments.observe(observer)
            }
        }
    )*};
}

holders! {
    get(): num::NonZeroU8, num::NonZeroU16, num::NonZeroU32, num::NonZeroU64, num::NonZeroU128, num::NonZeroUsize,
    num::NonZeroI8, num::NonZeroI16, num::NonZeroI32, num::NonZeroI64, num::NonZeroI128, num::NonZeroIsize
}
holders! {
    load(sync::atomic::Ordering::Relaxed): sync::atomic::AtomicBool, sync::atomic::AtomicU8, sync::atomic::AtomicU16,
    sync::atomic::AtomicU32, sync::atomic::AtomicU64, sync::atomic::AtomicUsize, sync::atomic::AtomicI8,
    sync::atomic::AtomicI16, sync::atomic::AtomicI32, sync::atomic::AtomicI64, sync::atomic::AtomicIsize
}
holders!(octets(): net::Ipv4Addr, net::Ipv6Addr);
holders!(as_os_str(): std::path::Path, std::path::PathBuf, ffi::OsString);
holders!(as_str(): String);
holders!(as_c_str(): ffi::CString);

observed! { it, observer;
    [] () => observer.show(it);
    [] std::convert::Infallible => observer.show(it);
    [] std::fmt::Error => observer.show(it);
    [] num::TryFromIntError => observer.show(it);
    [] std::array::TryFromSliceError => observer.show(it);
    [] std::char::CharTryFromError => observer.show(it);
    [] std::str::ParseBoolError => observer.show(it);
    [T: ?Sized] std::marker::PhantomData<T> => observer.show(it);
    [] num::ParseIntError => observer.variant(&format!("{:?}", it.kind()), &[]);
    [] num::ParseFloatError => observer.variant(&format!("{it:?}"), &[]);
    [] std::char::ParseCharError => observer.variant(&format!("{it:?}"), &[]);
    [] std::str::Utf8Error => observer.record("Utf8Error", &[("at", &it.valid_up_to()), ("length", &it.error_len())]);
    [] std::string::FromUtf8Error => (it.as_bytes(), it.utf8_error()).observe(observer);
    [] std::io::Error => {
        observer.record("Error", &[("kind", &it.kind()), ("code", &it.raw_os_error()), ("inner", &it.get_ref())])
    };
    [] dyn std::error::Error + '_ => it.to_string().observe(observer);
    [] dyn std::error::Error + Send + Sync + '_ => it.to_string().observe(observer);
    [] std::time::Duration => observer.record("Duration", &[("secs", &it.as_secs()), ("nanos", &it.subsec_nanos())]);
    [] net::IpAddr => match it {
        net::IpAddr::V4(address) => observer.variant("V4", &[("0", address)]),
        net::IpAddr::V6(address) => observer.variant("V6", &[("0", address)]),
    };

    [] str => observer.bytes(it.as_bytes(), &it);
    [] ffi::CStr => observer.bytes(it.to_bytes(), &it);
    [] ffi::OsStr => observer.bytes(it.as_encoded_bytes(), &it);

    [T: Observe] Option<T> => match it {
        Some(value) => observer.variant("Some", &[("0", value)]),
        None => observer.variant("None", &[]),
    };
    [T: Observe, E: Observe] Result<T, E> => match it {
        Ok(value) => observer.variant("Ok", &[("0", value)]),
        Err(error) => observer.variant("Err", &[("0", error)]),
    };
    [T: Observe] ops::Bound<T> => match it {
        ops::Bound::Included(end) => observer.variant("Included", &[("0", end)]),
        ops::Bound::Excluded(end) => observer.variant("Excluded", &[("0", end)]),
        ops::Bound::Unbounded => observer.variant("Unbounded", &[]),
    };
    [T: Observe] ops::Range<T> => observer.record("Range", &[("start", &it.start), ("end", &it.end)]);
    [T: Observe + PartialOrd] ops::RangeInclusive<T> => {
        observer.record("RangeInclusive", &[("start", it.start()), ("end", it.end()), ("is_empty", &it.is_empty())])
    };

    [T: Observe + ?Sized] &T => T::observe(it, observer);
    [T: Observe + ?Sized] &mut T => observer.lent::<T>(&**it);
    [T: Observe + ?Sized] Box<T> => T::observe(it, observer);
    [T: Observe + ?Sized] std::rc::Rc<T> => T::observe(it, observer);
    [T: Observe + ?Sized] sync::Arc<T> => T::observe(it, observer);
    [T: Observe + ?Sized] std::mem::ManuallyDrop<T> => T::observe(it, observer);
    [T: Observe + ToOwned + ?Sized] Cow<'_, T> => T::observe(it, observer);
    // Only the observer runs now, so nothing else is using the cell.
    [T: Observe + ?Sized] Cell<T> => unsafe { T::observe(&*it.as_ptr(), observer) };
    [T: Observe + ?Sized] RefCell<T> => unsafe { T::observe(&*it.as_ptr(), observer) };
    [T: Observe] num::Wrapping<T> => it.0.observe(observer);
    [T: Observe] num::Saturating<T> => it.0.observe(observer);
    [T: Observe] std::cmp::Reverse<T> => it.0.observe(observer);
    [T: Observe] std::io::Cursor<T> => observer.record("Cursor", &[("inner", it.get_ref()), ("at", &it.position())]);

    [T: Observe] [T] => observer.sequence(it.len(), it.iter());
    [T: Observe, const N: usize] [T; N] => it.as_slice().observe(observer);
    [T: Observe] Vec<T> => it.as_slice().observe(observer);
    [T: Observe] VecDeque<T> => observer.sequence(it.len(), it.iter());
    [T: Observe] LinkedList<T> => observer.sequence(it.len(), it.iter());
    [T: Observe] BTreeSet<T> => observer.sequence(it.len(), it.iter());
    [K: Observe, V: Observe] BTreeMap<K, V> => observer.sequence(it.len(), it.iter());
    [T: Observe + Ord] BinaryHeap<T> => it.iter().collect::<BinaryHeap<_>>().into_sorted_vec().observe(observer);
    [T: Observe + Ord, S] HashSet<T, S> => it.iter().collect::<BTreeSet<_>>().observe(observer);
    [K: Observe + Ord, V: Observe, S] HashMap<K, V, S> => observer.sorted(it.iter());
}
