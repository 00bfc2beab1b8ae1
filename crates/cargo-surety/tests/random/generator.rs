//! Writes random functions that always end, and whose inputs are few enough to try them all.
//!
//! Code grows from templates, in which `$kind` stands for a random piece of that kind. `«safe¦risky»` is nearly always
//! the first form, and the second is usually a small mistake in it.

use crate::expressions;
use fastrand::Rng;

pub struct Function {
    pub source: String,
    /// A closure that calls the function on one value of the enumerator's.
    pub closure: String,
}

pub const INTEGERS: &[&str] = &["u8", "u8", "u8", "i8", "i8", "u16", "i16", "u32", "i32"];

/// Parameters, how they become the locals `a: u8`, `b: i8` and `v: Vec<u8>`, and the closure's parameter and arguments.
const SIGNATURES: &[[&str; 4]] = &[
    ["x: u8, y: i8", "(x, y, vec![x, 3])", "(x, y): (u8, i8)", "x, y"],
    ["x: u8, y: u8", "(x, y as i8, Vec::new())", "(x, y): (u8, u8)", "x, y"],
    ["x: i8, f: bool", "(f as u8, x, vec![x as u8; 1 + f as usize])", "(x, f): (i8, bool)", "x, f"],
    ["o: Option<u8>, y: i8", "(o.unwrap_or(9), y, o.into_iter().collect())", "(o, y): (Option<u8>, i8)", "o, y"],
    ["xs: &[u8]", "(xs.len() as u8, xs.last().map_or(0, |x| *x as i8), xs.to_vec())", "xs: Vec<u8>", "&xs"],
    ["xs: Vec<u8>, f: bool", "(xs.first().copied().unwrap_or(1), f as i8, xs)", "(xs, f): (Vec<u8>, bool)", "xs, f"],
    [
        "fs: &[bool], x: u8",
        "(x, -3, fs.iter().map(|f| if *f { x } else { 2 }).collect())",
        "(fs, x): (Vec<bool>, u8)",
        "&fs, x",
    ],
    ["w: u16", "(w as u8, (w >> 8) as i8, vec![1, 2, 3])", "w: u16", "w"],
    ["w: i16", "((w >> 8) as u8, w as i8, vec![w as u8])", "w: i16", "w"],
];

const SIMPLE_STATEMENTS: &[&str] = &[
    "a = $u8;",
    "b = $i8;",
    "a ^= $u8;",
    "*boxed = $u8;",
    "boxed = Box::new($u8);",
    "{ let x = $u8; array[($u8 % «4¦5») as usize] = x; }",
    "{ let i = $u8 as usize; array.swap(i & 3, (i >> «6¦5»)); }",
    "{ let x = $u8; v.push(x); }",
    "{ let x = $u8; v.push(x); a = v.pop().unwrap(); }",
    "a = v.pop().«unwrap_or(7)¦unwrap()»;",
    "{ let (i, x) = ($u8 as usize, $u8); if i <= v.len()«¦ + 1» { v.insert(i, x); } }",
    "{ let i = $u8 as usize; if i «<¦<=» v.len() { a = v.remove(i); } }",
    "{ let i = $u8 as usize; if i «<¦<=» v.len() { v.swap_remove(i); } }",
    "{ let i = $u8 as usize; v.truncate(i); }",
    "{ let x = $u8; v.retain(|y| *y != x); }",
    "{ let x = $u8; if let Some(y) = v.last_mut() { *y = «y.wrapping_add(x)¦*y + x»; } }",
    "{ let n = ($u8 % 3) as usize; v.extend_from_slice(&array[«n..2¦2..n»]); }",
    "{ let place = if $bool { &mut a } else { &mut *boxed }; *place = «place.wrapping_sub(1)¦*place - 1»; }",
    "{ let n = v.len().min(«4¦5»); array[..n].copy_from_slice(&v[..n]); }",
    "v.reverse();",
    "if v.len() < 4 { v.sort_unstable(); }",
    "std::mem::swap(&mut a, &mut array[2]);",
    "if $bool { return $u8; }",
    "«if $u8 == $byte { return 0; }¦assert!($u8 != $byte || $i8 != $byte as i8);»",
    "«if $bool && $bool { a = 0; }¦if $u8 == $byte && $bool { unreachable!(); }»",
];

const COMPOUND_STATEMENTS: &[&str] = &[
    "if $bool { $block }",
    "if $bool { $block } else { $block }",
    "match $u8 { 0 => { $block } 1..=9 | 200 => { $block } n if n % 2 == 0 => { a = n - «10¦12»; } _ => {} }",
    "if let Some(x) = $option { a = x; $block }",
    "for i in 0..$u8 % 4 { array[i as usize«¦ + 2»] ^= i; $block }",
    "for x in v.clone().into_iter().take(3) { if x == $byte { continue; } a ^= x; $block }",
    "{ let mut n = $u8; while n > 0 { n /= 16; $block if $bool { break; } } }",
    "{ let (mut n, mut i) = ($u8, 0); while n != 0 { array[i / «2¦1»] = n; n &= n - 1; i += 1; } }",
    "{ let (mut m, mut n) = ($u8 % 16, $u8 % 8); while «n¦m» != 0 { (m, n) = (n, m % n); } a = m; }",
    "{ let mut bump = |by: u8| { a = «a.saturating_add(by)¦a + by»; a }; bump(1); *boxed = bump(*boxed); }",
];

/// These make the verdict depend on the exact values that were computed, and not only on the guards.
const NEEDLES: &[&str] = &[
    "assert!(a != $byte || *boxed ^ array[2] != $byte);",
    "assert!(v.last() != Some(&$byte) || b != $byte as i8);",
    "assert!($u8 != $byte || $i8 != $byte as i8);",
    "assert!(v.iter().chain(&array).fold(a, |x, y| x.rotate_left(1) ^ y) != $byte || $bool);",
];

pub struct Generator<'r> {
    pub random: &'r mut Rng,
    /// The chance of each risky form.
    risk: f32,
    /// Locals other than `a` and `b`, with their types.
    pub locals: Vec<(String, &'static str)>,
}

pub fn function(name: &str, random: &mut Rng) -> Function {
    let [parameters, locals, pattern, arguments] = SIGNATURES[random.usize(..SIGNATURES.len())];
    let risk = [0.0, 0.05, 0.15, 0.3][random.usize(..4)];
    let mut generator = Generator { random, risk, locals: Vec::new() };
    let mut lines = vec![
        format!("let (mut a, mut b, mut v): (u8, i8, Vec<u8>) = {locals};"),
        "let (mut array, mut boxed) = ([a, 1, b as u8, 200], Box::new(a));".to_owned(),
    ];
    if let Some(wide) = parameters.strip_prefix("w: ") {
        generator.locals.push(("w".to_owned(), wide));
        lines.push(generator.expand("let w = «w¦w + w / 64»;", 0));
    }
    for index in 0..generator.random.usize(2..6) {
        if generator.random.u8(..4) == 0 {
            let kind = generator.pick(INTEGERS);
            lines.push(generator.expand(&format!("let t{index}: {kind} = ${kind};"), 2));
            generator.locals.push((format!("t{index}"), kind));
        } else {
            lines.push(generator.statement(2));
        }
    }
    let needle = generator.pick(NEEDLES);
    lines.push(generator.expand(needle, 1));
    lines.push(generator.expand("$u8", 2));
    Function {
        source: format!("fn {name}({parameters}) -> u8 {{\n    {}\n}}\n", lines.join("\n    ")),
        closure: format!("|{pattern}| {name}({arguments})"),
    }
}

impl Generator<'_> {
    pub fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// Fills in a template with pieces that nest at most `depth` deep.
    pub fn expand(&mut self, template: &str, depth: u32) -> String {
        if let Some((before, rest)) = template.split_once('«') {
            let (forms, after) = rest.split_once('»').unwrap();
            let (safe, risky) = forms.split_once('¦').unwrap();
            let form = if self.random.f32() < self.risk { risky } else { safe };
            return self.expand(&format!("{before}{form}{after}"), depth);
        }
        let mut parts = template.split('$');
        let mut code = parts.next().unwrap().to_owned();
        for part in parts {
            let (kind, rest) = part.split_at(part.find(|c: char| !c.is_alphanumeric()).unwrap_or(part.len()));
            code += &match kind {
                "block" => {
                    (0..self.random.usize(1..3)).map(|_| self.statement(depth - 1)).collect::<Vec<_>>().join(" ")
                }
                "byte" => format!("{}u8", self.random.u8(..)),
                _ => expressions::expression(self, kind, depth),
            };
            code += rest;
        }
        code
    }

    fn statement(&mut self, depth: u32) -> String {
        let is_compound = depth > 0 && self.random.u8(..5) < 2;
        let template = self.pick(if is_compound { COMPOUND_STATEMENTS } else { SIMPLE_STATEMENTS });
        self.expand(template, depth)
    }
}
