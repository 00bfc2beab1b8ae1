// Strings and characters, with the real std.

use std::collections::HashMap;
use std::fmt::{self, Write};

struct Ratio(u8, u8);
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{}", self.0 / self.1) }
}
#[derive(Debug)]
struct Entry { name: String, score: f64, tags: Vec<u32> }

fn show_ratio(a: u8, b: u8) { println!("{}", Ratio(a, b)); } //~ BUG
fn show_entry(entry: &Entry) { println!("{entry:?}"); eprintln!("{:>8.2} {:#x}", entry.score, entry.tags.len()); } //~ VERIFIED
fn truncate(s: &str, n: usize) -> &str { if s.len() > n { &s[..n] } else { s } } //~ BUG
fn truncate_chars(s: &str, n: usize) -> &str { s.char_indices().nth(n).map_or(s, |(i, _)| &s[..i]) } //~ VERIFIED
fn capitalise(s: &str) -> String { let mut cs = s.chars(); cs.next().map_or(String::new(), |c| c.to_uppercase().chain(cs).collect()) } //~ VERIFIED
fn capitalise_by_byte(s: &str) -> String { if s.is_empty() { return String::new(); } s[..1].to_uppercase() + &s[1..] } //~ BUG
fn lower(s: &str) -> String { s.to_lowercase() } //~ VERIFIED
fn growth(s: &str) -> usize { s.to_uppercase().len() - s.len() } //~ BUG
fn reversed(s: &str) -> String { s.chars().rev().collect() } //~ VERIFIED
fn is_palindrome(s: &str) -> bool { let cs: Vec<char> = s.chars().filter(|c| c.is_alphanumeric()).collect(); cs.iter().eq(cs.iter().rev()) } //~ VERIFIED
fn words(s: &str) -> usize { s.split_whitespace().count() } //~ VERIFIED
fn word_counts(s: &str) -> HashMap<String, usize> { let mut m = HashMap::new(); for w in s.split_whitespace() { *m.entry(w.to_string()).or_insert(0) += 1; } m } //~ VERIFIED
fn initials(s: &str) -> String { s.split(' ').map(|w| w.chars().next().unwrap()).collect() } //~ BUG
fn initials_of_words(s: &str) -> String { s.split_whitespace().map(|w| w.chars().next().unwrap()).collect() } //~ VERIFIED
fn extension(s: &str) -> &str { s.rfind('.').map_or("", |i| &s[i + 1..]) } //~ VERIFIED
fn after_space(s: &str) -> &str { s.find(char::is_whitespace).map_or("", |i| &s[i + 1..]) } //~ BUG
fn after_marker(s: &str) -> &str { s.find("::").map_or("", |i| &s[i + 2..]) } //~ VERIFIED
fn after_needle<'a>(s: &'a str, needle: &str) -> &'a str { s.find(needle).map_or("", |i| &s[i + needle.len()..]) } //~ VERIFIED
fn holds(s: &str, needle: &str) -> bool { s.contains(needle) } //~ VERIFIED
fn escape(s: &str) -> String { s.replace('&', "&amp;").replace("<", "&lt;") } //~ VERIFIED
fn pair(s: &str) -> Option<(i32, i32)> { let (a, b) = s.split_once(',')?; Some((a.trim().parse().ok()?, b.trim().parse().ok()?)) } //~ VERIFIED
fn sum_fields(s: &str) -> u32 { s.split(',').filter_map(|f| f.parse::<u32>().ok()).sum() } //~ VERIFIED
fn byte_field(s: &str) -> u8 { if !s.is_empty() && s.bytes().all(|b| b.is_ascii_digit()) { s.parse().unwrap() } else { 0 } } //~ BUG
fn hex_byte(s: &str) -> Option<u8> { if s.len() < 2 { None } else { u8::from_str_radix(&s[..2], 16).ok() } } //~ BUG
fn real(s: &str) -> f64 { s.parse().unwrap_or(0.0) } //~ VERIFIED
fn real_or_panic(s: &str) -> f32 { s.parse().unwrap() } //~ BUG
fn lines(s: &str) -> usize { s.lines().map(str::len).max().unwrap_or(0) } //~ VERIFIED
fn caesar(s: &str, k: u8) -> String { s.chars().map(|c| if c.is_ascii_lowercase() { ((c as u8 - b'a' + k % 26) % 26 + b'a') as char } else { c }).collect() } //~ VERIFIED
fn letter_counts(s: &str) -> [u8; 26] { let mut n = [0; 26]; for c in s.chars().filter(|c| c.is_lowercase()) { n[c as usize - 'a' as usize] += 1; } n } //~ BUG
fn balanced(s: &str) -> bool { let mut st = Vec::new(); for c in s.chars() { match c { '(' | '[' => st.push(c), ')' => if st.pop() != Some('(') { return false; }, ']' => if st.pop() != Some('[') { return false; }, _ => {} } } st.is_empty() } //~ VERIFIED
fn run_lengths(s: &str) -> String { let mut out = String::new(); let mut it = s.chars().peekable(); while let Some(c) = it.next() { let mut n = 1; while it.next_if_eq(&c).is_some() { n += 1; } write!(out, "{n}{c}").unwrap(); } out } //~ VERIFIED
fn decode(bytes: &[u8]) -> &str { std::str::from_utf8(bytes).unwrap() } //~ BUG
fn decode_lossily(bytes: &[u8]) -> String { String::from_utf8_lossy(bytes).into_owned() } //~ VERIFIED
fn round_trip(s: String) -> String { String::from_utf8(s.into_bytes()).unwrap() } //~ VERIFIED
fn join(parts: &[String]) -> String { parts.join(", ") } //~ VERIFIED
fn longest(parts: &[&str]) -> usize { parts.iter().map(|p| p.chars().count()).max().unwrap_or(0) } //~ VERIFIED
fn sorted(mut parts: Vec<String>) -> Vec<String> { parts.sort(); parts.dedup(); parts } //~ VERIFIED
fn common_prefix<'a>(a: &'a str, b: &str) -> &'a str { &a[..a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count()] } //~ BUG
fn pad(s: &str, width: u8) -> String { format!("{s:>0$}", width as usize) } //~ VERIFIED
fn dashes(s: &str, width: usize) -> String { "-".repeat(width - s.len()) } //~ BUG
fn number(n: i64) -> String { n.to_string() } //~ VERIFIED
fn first_digit(n: u64) -> u32 { n.to_string().chars().next().unwrap().to_digit(10).unwrap() } //~ VERIFIED
fn signed_digits(n: i32) -> u32 { n.to_string().chars().map(|c| c.to_digit(10).unwrap()).sum() } //~ BUG
fn colour(r: u8, g: u8, b: u8) -> String { format!("#{r:02x}{g:02x}{b:02x}") } //~ VERIFIED
fn time(h: u32, m: u32, s: u32) -> String { format!("{h:02}:{m:02}:{s:02}") } //~ VERIFIED
fn price(x: f64) -> String { format!("${x:.2}") } //~ VERIFIED
fn quoted(s: &str) -> String { format!("{s:?}") } //~ VERIFIED
fn next_char(c: char) -> char { char::from_u32(c as u32 + 1).unwrap() } //~ BUG
fn edit(mut s: String, at: usize) -> String { if at <= s.len() { s.insert(at, '-'); } s } //~ BUG
fn char_distance(a: &str, b: &str) -> usize { //~ VERIFIED
    let b: Vec<char> = b.chars().collect();
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.chars().enumerate() {
        let mut next = vec![i + 1];
        for (j, y) in b.iter().enumerate() {
            let cost = if x == *y { 0 } else { 1 };
            next.push((row[j] + cost).min(row[j + 1] + 1).min(next[j] + 1));
        }
        row = next;
    }
    row[b.len()]
}
struct Failing(u8);
impl fmt::Display for Failing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { if self.0 == 7 { Err(fmt::Error) } else { f.write_str("x") } }
}
fn show_failing(x: u8) { println!("{}", Failing(x)); } //~ BUG
