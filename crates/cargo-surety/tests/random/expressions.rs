//! Random expressions, which change no local. In a template, `@` is the type of the expression and `#` another one.

use crate::generator::{Generator, INTEGERS};

const ANY_INTEGER: &[&str] = &[
    "«$@.wrapping_add($@)¦($@ + $@)»",
    "«$@.wrapping_sub($@)¦($@ - $@)»",
    "«$@.wrapping_mul($@)¦($@ * $@)»",
    "$@.saturating_add($@)",
    "$@.saturating_sub($@)",
    "$@.checked_add($@).«unwrap_or(1)¦unwrap()»",
    "$@.checked_mul($@).«unwrap_or(2)¦expect(\"it fits\")»",
    "$@.checked_div($@).«unwrap_or(3)¦unwrap()»",
    "($@ / 2 + $@ / «2¦1»)",
    "($@ / ($@ & 63 «| 1¦^ 1»))",
    "($@ % ($@ & 15 «| 2¦^ 2»))",
    "$@.«wrapping_rem_euclid¦rem_euclid»($@ | 1)",
    "($@ << ($u8 % «8¦9»))",
    "($@ >> ($u8 «& 7¦/ 7»))",
    "$@.rotate_left($u8 as u32)",
    "($@ & $@)",
    "($@ | $@)",
    "($@ ^ $@)",
    "(!$@)",
    "$@.«wrapping_neg()¦checked_neg().unwrap()»",
    "$@.min($@)",
    "$@.clamp(«1, 100¦1, $@»)",
    "($@ % «11¦17»).pow(2)",
    "($@.count_ones() as @)",
    "($@.leading_zeros() as @)",
    "($# as @)",
    "($# as @)",
    "@::try_from($#).«unwrap_or(5)¦unwrap()»",
    "($bool as @)",
    "(if $bool { $@ } else { $@ })",
    "({ let (x, y) = ($@, $@); if x «>=¦!=» y && y >= 0 { x - y } else { 0 } })",
    "(match ($bool, $option) { (true, Some(n)) => n as @, (false, None) => $@, _ => 4 })",
    "({ let k = $@; let f = |x: @| «x.wrapping_mul(k)¦x * k»; f(f(3)) })",
];

const BYTE: &[&str] = &[
    "array[($u8 % «4¦5») as usize]",
    "[3u8, 1, 4, 1, 5, 9, 2, 6][($u8 >> «5¦4») as usize]",
    "(*boxed)",
    "(v.len() as u8)",
    "$option.«unwrap_or(0)¦unwrap()»",
    "({ let i = $u8 as usize; if i «<¦<=» v.len() { v[i] } else { 0 } })",
    "({ let i = $u8 as usize; v[i.min(v.len()«¦ + 1»)..].len() as u8 })",
    "({ let i = $u8 as usize; array[i % 2..i % «2¦4» + 2].iter().fold(0, |x, y| x ^ y) })",
    "«(v.iter().map(|x| *x as u32).sum::<u32>() as u8)¦v.iter().sum::<u8>()»",
    "({ let k = $u8; v.iter().filter(|x| **x > k).count() as u8 })",
    "v.iter().zip(&array).fold(0u8, |s, (x, y)| «s.wrapping_add(x ^ y)¦s + (x ^ y)»)",
    "v.windows(2).map(|w| «w[0].abs_diff(w[1])¦w[0] - w[1]»).max().unwrap_or(0)",
    "(array.chunks(($u8 % 3« + 1¦») as usize).count() as u8)",
    "(match &v[..] { [] => «0u8¦unreachable!()», [x] => *x, [x, .., y] => x & y })",
    "({ let f: Box<dyn Fn(u8) -> u8> = if $bool { Box::new(|x| x / 2) } else { Box::new(|x| «!x¦x + 1») }; f($u8) })",
];

const OPTION: &[&str] = &[
    "$u8.checked_sub($u8)",
    "v.get($u8 as usize).copied()",
    "v.iter().copied().min()",
    "array.iter().rev().copied().find(|x| *x > $byte)",
    "({ let k = $u8; v.iter().position(|x| *x == k).map(|i| i as u8) })",
    "$bool.then_some($u8)",
    "$option.filter(|x| x % 3 != 0)",
    "$option.and_then(|x| x.checked_mul(3))",
    "u8::try_from($i8).ok()",
];

const CONDITION: &[&str] = &[
    "($# < $#)",
    "($# <= $#)",
    "($# == $#)",
    "($# != $#)",
    "($u8 > $byte)",
    "($bool && $bool)",
    "($bool || !$bool)",
    "$option.is_some()",
    "v.contains(&$u8)",
    "v.iter().all(|x| x % 2 == 0)",
    "$#.overflowing_add($#).1",
];

/// `kind` is `bool`, `option` or an integer type.
pub fn expression(generator: &mut Generator, kind: &str, depth: u32) -> String {
    if depth == 0 || generator.random.u8(..4) == 0 {
        return leaf(generator, kind);
    }
    let templates = match kind {
        "bool" => CONDITION,
        "option" => OPTION,
        "u8" if generator.random.u8(..3) == 0 => BYTE,
        _ => ANY_INTEGER,
    };
    let template = generator.pick(templates).replace('@', kind).replace('#', generator.pick(INTEGERS));
    generator.expand(&template, depth - 1)
}

fn leaf(generator: &mut Generator, kind: &str) -> String {
    let template = match kind {
        "bool" => generator.pick(&["(b < 0)", "(a % 2 == 0)", "(a > $byte)", "v.is_empty()"]),
        "option" => generator.pick(&["v.first().copied()", "a.checked_add($byte)"]),
        _ => return integer_leaf(generator, kind),
    };
    generator.expand(template, 0)
}

fn integer_leaf(generator: &mut Generator, kind: &str) -> String {
    let choice = generator.random.usize(..generator.locals.len() + 6);
    let (value, its_kind) = match choice {
        0 | 1 => ("a", "u8"),
        2 | 3 => ("b", "i8"),
        4 => return format!("{}{kind}", generator.random.u8(..10)),
        5 => return generator.pick(&["@::MAX", "@::MIN", "100@", "(@::MAX / 2)"]).replace('@', kind),
        _ => (generator.locals[choice - 6].0.as_str(), generator.locals[choice - 6].1),
    };
    if its_kind == kind { value.to_owned() } else { format!("({value} as {kind})") }
}
