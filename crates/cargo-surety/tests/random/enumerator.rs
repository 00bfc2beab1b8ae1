// Pasted after the random functions, with a `judge_all` that calls a judge on each, to make a program of its own.

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    judge_all();
}

/// Runs a function on every input, and prints its verdict and whether it panics on at most 1% of them.
fn judge<T: Domain>(function: impl Fn(T) -> u8) {
    let inputs = T::all();
    let few = inputs.len() / 100;
    let (mut verdict, mut panics) = ("VERIFIED", 0);
    for input in inputs {
        let is_small = input.is_small();
        let Err(payload) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| function(input))) else { continue };
        panics += 1;
        let is_overflow = payload.downcast_ref::<&str>().is_some_and(|message| message.ends_with("with overflow"));
        verdict = if is_small || !is_overflow || verdict == "BUG" { "BUG" } else { "UNGUARDED" };
        if verdict == "BUG" && panics > few {
            break;
        }
    }
    println!("{verdict} {}", (1..=few).contains(&panics));
}

/// Runs two functions on every input, and prints their verdict on all, and on those for which the left returns.
fn judge_pair<T: Domain>(left: impl Fn(T) -> u8, right: impl Fn(T) -> u8) {
    let (mut everywhere, mut where_left_returns) = ("VACUOUS", "VACUOUS");
    for input in T::all() {
        let run = |side: &dyn Fn(T) -> u8| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| side(input.clone())));
        let (expected, found) = (run(&left).ok(), run(&right).ok());
        for (verdict, counts) in [(&mut everywhere, expected.or(found).is_some()), (&mut where_left_returns, expected.is_some())] {
            if counts && *verdict != "DIVERGENT" {
                *verdict = if expected == found { "EQUIVALENT" } else { "DIVERGENT" };
            }
        }
        if where_left_returns == "DIVERGENT" {
            break;
        }
    }
    println!("{everywhere} {where_left_returns}");
}

trait Domain: Clone {
    fn all() -> Vec<Self>;

    fn is_small(&self) -> bool {
        true
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Domain for $type {
            fn all() -> Vec<Self> {
                (Self::MIN..=Self::MAX).collect()
            }

            fn is_small(&self) -> bool {
                i32::from(*self).abs() <= 1000
            }
        }
    )*};
}
integers!(u8 i8 u16 i16);

impl Domain for bool {
    fn all() -> Vec<bool> {
        vec![false, true]
    }
}

impl<T: Domain> Domain for Option<T> {
    fn all() -> Vec<Self> {
        T::all().into_iter().map(Some).chain([None]).collect()
    }
}

impl<T: Domain> Domain for Vec<T> {
    fn all() -> Vec<Self> {
        let pairs = <(T, T)>::all().into_iter().map(|(a, b)| vec![a, b]);
        Option::<T>::all().into_iter().map(Vec::from_iter).chain(pairs).collect()
    }
}

impl<A: Domain, B: Domain> Domain for (A, B) {
    fn all() -> Vec<Self> {
        A::all().into_iter().flat_map(|a| B::all().into_iter().map(move |b| (a.clone(), b))).collect()
    }

    fn is_small(&self) -> bool {
        self.0.is_small() && self.1.is_small()
    }
}
