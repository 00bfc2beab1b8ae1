// Every way in which safe calls can reach a state of a type with private fields.

macro_rules! divisor {
    ($name:ident) => {
        pub struct $name(u8);
        impl $name {
            pub fn new() -> $name { $name(1) }
        }
    };
}

mod celled {
    struct Inner(std::cell::Cell<u8>);
    pub struct Outer(Inner);
    impl Outer {
        pub fn new() -> Outer { Outer(Inner(1.into())) }
        pub fn clear(&self) { self.0.0.set(0) }
        pub fn nested_cell(&self) -> u8 { 9 / self.0.0.get() } //~ BUG clear
    }
}

mod origins {
    pub struct Listed(u8);
    impl Listed {
        pub fn all() -> Vec<Listed> { vec![Listed(1), Listed(2), Listed(0)] }
        pub fn later_element(&self) -> u8 { 9 / self.0 } //~ BUG nth(2)
    }

    pub struct Yielded(u8);
    impl Yielded {
        pub fn each() -> impl Iterator<Item = Yielded> { (0..2).rev().map(Yielded) }
        pub fn later_item(&self) -> u8 { 9 / self.0 } //~ BUG nth(1)
    }

    pub struct Twin(u8);
    impl Twin {
        pub fn both() -> (Twin, Twin) { (Twin(1), Twin(0)) }
        pub fn later_field(&self) -> u8 { 9 / self.0 } //~ BUG both().1
    }
}

mod steps {
    divisor!(Sliced);
    impl Sliced {
        pub fn reset_all(all: &mut [Sliced]) { all.iter_mut().for_each(|it| it.0 = 0) }
        pub fn in_a_slice(&self) -> u8 { 9 / self.0 } //~ BUG reset_all
    }

    divisor!(Output);
    impl Output {
        pub fn difference_into(&self, out: &mut Output) { out.0 = self.0.wrapping_sub(out.0) }
        pub fn as_an_argument(&self) -> u8 { 9 / self.0 } //~ BUG difference_into
    }

    divisor!(Lent);
    impl Lent {
        pub fn get_mut(&mut self) -> &mut u8 { &mut self.0 }
        pub fn through_a_reference(&self) -> u8 { 9 / self.0 } //~ BUG get_mut
    }

    pub struct Filled([u8; 2]);
    impl Filled {
        pub fn new() -> Filled { Filled([1, 1]) }
        pub fn as_mut_slice(&mut self) -> &mut [u8] { &mut self.0 }
        pub fn through_a_slice(&self) -> u8 { 9 / self.0[1] } //~ BUG as_mut_slice
    }

    pub struct Name(String);
    impl Name {
        pub fn new() -> Name { Name("a".into()) }
        pub fn through_deref(&self) -> u8 { self.0.as_bytes()[0] } //~ BUG deref_mut
    }
    impl std::ops::Deref for Name {
        type Target = String;
        fn deref(&self) -> &String { &self.0 }
    }
    impl std::ops::DerefMut for Name {
        fn deref_mut(&mut self) -> &mut String { &mut self.0 }
    }

    divisor!(Split);
    impl Split {
        pub fn split_off(&mut self) -> Split { Split(0) }
        pub fn split_from_another(&self) -> u8 { 9 / self.0 } //~ BUG split_off
    }

    divisor!(Tried);
    impl Tried {
        pub fn attempt(self) -> Result<Tried, Tried> { Err(Tried(0)) }
        pub fn given_back(&self) -> u8 { 9 / self.0 } //~ BUG attempt
    }
}

mod unseen {
    divisor!(Visited);
    impl Visited {
        pub fn visit(mut visitor: impl FnMut(&Visited)) { visitor(&Visited(0)) }
        pub fn passed_to_a_closure(&self) -> u8 { 9 / self.0 } //~ NOT-all
        pub fn safe_in_any_state(&self) -> u8 { self.0 / 2 } //~ VERIFIED all
    }
}

mod trusting {
    pub struct Window<'a>(&'a [u8], std::ops::Range<usize>);
    impl<'a> Window<'a> {
        pub fn new(bytes: &'a [u8], part: std::ops::Range<usize>) -> Window<'a> { Window(bytes, part) }
        pub fn whole(&self) -> &[u8] { &self.0[self.1.clone()] } //~ VERIFIED
        pub fn first(&self) -> u8 { self.0[self.1.start] } //~ BUG
    }

    divisor!(Positive);
    impl Positive {
        pub fn new_unchecked(value: u8) -> Positive { Positive(value) }
        pub fn inverse(&self) -> u8 { 9 / self.0 } //~ VERIFIED
    }
}

mod refusing {
    pub struct Year(u32);
    impl Year {
        pub fn new(year: u32) -> Option<Year> { (year >= 1970).then_some(Year(year)) }
    }
}

// So many collections get symbolic lengths, and the empty one must not need an element that can be made.
fn no_small_element(_a: &[u8], _b: &[u8], _c: &[u8], years: &[refusing::Year], x: u32) -> u32 { //~ BUG 777
    if years.is_empty() && x == 777 { x - 778 } else if x > 5000 { x * x } else { 0 }
}

// The compiler refuses `absorb` as a step at every one of its many instantiations.
mod picky {
    pub trait Width {}
    macro_rules! widths { ($($n:literal)*) => { $(impl Width for [u8; $n] {})* }; }
    widths!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
    divisor!(Picky);
    impl Picky {
        pub fn absorb<W: Width>(&mut self) where W: std::process::Termination {}
        pub fn despite_refusals(&self) -> u8 { 9 / self.0 } //~ VERIFIED
    }
}
