//! The grammar of the `status` cell: claims joined by ` + `, each a keyword with optional text in parentheses.

use clap::ValueEnum;
use std::fmt;
use std::str::FromStr;

/// Marks the part of a claim that names the row of the suite that it came from.
pub const SOURCE: &str = "source: ";
/// Begins a divergence that was found after the notes had a ruling, which therefore does not close it.
pub const REOPENED: &str = "reopened: ";
pub const OPEN: &str = "open: ";

/// At least one. The first is the row's status.
#[derive(Clone, Debug, PartialEq)]
pub struct Claims(pub Vec<Claim>);

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub keyword: Keyword,
    /// Between the parentheses.
    pub text: String,
    /// After them.
    pub prose: String,
    /// All of it as it was written, with any `earlier -> ` before it.
    written: String,
}

/// In the order of the summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Keyword {
    Proved,
    Partial,
    Tested,
    Divergence,
    Wall,
    Blocked,
    Parked,
    Authored,
    InProgress,
    Candidate,
    Untriaged,
    Excluded,
}

impl Claim {
    /// `text` has balanced parentheses, as [`inert`] leaves them.
    pub fn new(keyword: Keyword, text: String, prose: &str) -> Claim {
        let written = format!("{keyword}({text}){prose}");
        Claim { keyword, text, prose: prose.to_owned(), written }
    }

    pub fn source(&self) -> Option<&str> {
        self.text.split(';').find_map(|part| part.trim().strip_prefix(SOURCE))
    }

    /// What was decided about a divergence, in the claim or else in the row's notes.
    pub fn ruling<'c>(&'c self, notes: &'c str) -> Option<&'c str> {
        let in_notes = ruling(notes).filter(|_| !self.text.starts_with(REOPENED));
        ruling(&self.text).or(ruling(&self.prose)).or(in_notes)
    }

    pub fn is_open_divergence(&self, notes: &str) -> bool {
        self.keyword == Keyword::Divergence && self.ruling(notes).is_none()
    }
}

/// Outside text, made unable to end its claim or to pose as a ruling or a source.
pub fn inert(text: &str) -> String {
    let text = crate::terminal::escape(text).replace(';', ",");
    let is_balanced = closing(&format!("({text})"), &['('], &[')']) == Some(text.len() + 1);
    if is_balanced { text } else { text.replace('(', "{").replace(')', "}") }
}

/// Whether words settle a question, and do not put it off.
pub fn is_decision(ruling: &str) -> bool {
    const DEFERRALS: [&str; 8] = ["pending", "tbd", "todo", "none", "open", "needed", "owed", "awaiting"];
    let first_word = ruling.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    first_word.is_some_and(|word| !DEFERRALS.contains(&word.to_lowercase().as_str()))
}

/// The ruling among parts that semicolons or lines separate.
pub fn ruling(text: &str) -> Option<&str> {
    text.split([';', '\n']).map(str::trim).find_map(|part| {
        let (label, rest) = part.split_once(':').unwrap_or((part, ""));
        match label.trim().to_lowercase().as_str() {
            "ruling" | "ruled" => is_decision(rest).then_some(rest.trim()),
            "fixed" => Some(part),
            label => (label.split(' ').next() == Some("ratified")).then_some(part),
        }
    })
}

impl FromStr for Claims {
    type Err = String;

    fn from_str(cell: &str) -> Result<Claims, String> {
        let (mut claims, mut rest) = (Vec::new(), cell.trim());
        loop {
            let (claim, after) = claim(rest)?;
            claims.push(claim);
            match after_joint(after, "+") {
                Some(next) => rest = next,
                None => return Ok(Claims(claims)),
            }
        }
    }
}

/// The claim at the start of `cell`, and what follows it.
fn claim(cell: &str) -> Result<(Claim, &str), String> {
    let (mut keyword, mut text, mut rest) = head(cell)?;
    // `candidate -> tested` is a history, of which the last step holds. No step closes a divergence.
    while let Some(next) = after_joint(rest, "->").filter(|_| keyword != Keyword::Divergence) {
        (keyword, text, rest) = head(next)?;
    }
    let joint = rest.match_indices('+').map(|(at, _)| at).find(|&at| after_joint(&rest[at..], "+").is_some());
    let (prose, rest) = rest.split_at(joint.unwrap_or(rest.len()));
    let written = cell[..cell.len() - rest.len()].trim_end().to_owned();
    Ok((Claim { keyword, text: text.to_owned(), prose: prose.trim_end().to_owned(), written }, rest))
}

/// A keyword, the text in its parentheses, and the rest.
fn head(cell: &str) -> Result<(Keyword, &str, &str), String> {
    let (keyword, after) = keyword(cell).ok_or_else(|| {
        let known: Vec<_> = Keyword::value_variants().iter().map(Keyword::to_string).collect();
        let found = if cell.is_empty() { "is empty".to_owned() } else { format!("`{cell}` has no keyword") };
        format!("the status {found}; begin it with one of {}", known.join(", "))
    })?;
    let group = after.trim_start();
    if !group.starts_with('(') {
        return Ok((keyword, "", after));
    }
    let ends_claim = |&end: &usize| group.len() == end + 1 || after_joint(&group[end + 1..], "+").is_some();
    let plain = closing(group, &['('], &[')']);
    // In a half-open range such as `[0, 10)`, a parenthesis closes a bracket.
    let with_ranges = closing(group, &['(', '['], &[')', ']']).filter(|&end| group[end..].starts_with(')'));
    let end = plain.filter(ends_claim).or(with_ranges).or(plain);
    let end = end.ok_or_else(|| format!("the parenthesis after `{keyword}` is never closed"))?;
    Ok((keyword, &group[1..end], &group[end + 1..]))
}

fn keyword(text: &str) -> Option<(Keyword, &str)> {
    let length = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(text.len());
    let word = text[..length].trim_end_matches('-');
    Some((ValueEnum::from_str(word, true).ok()?, &text[word.len()..]))
}

/// What follows `joint`, if `text` begins with it and a keyword comes next.
fn after_joint<'t>(text: &'t str, joint: &str) -> Option<&'t str> {
    text.trim_start().strip_prefix(joint).map(str::trim_start).filter(|next| keyword(next).is_some())
}

/// Where the bracket that begins `text` is closed.
fn closing(text: &str, openers: &[char], closers: &[char]) -> Option<usize> {
    let mut depth = 0;
    text.find(|c| {
        depth += i32::from(openers.contains(&c)) - i32::from(closers.contains(&c));
        depth == 0
    })
}

impl fmt::Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no keyword is skipped").get_name())
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl fmt::Display for Claims {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Claim::to_string).collect::<Vec<_>>().join(" + "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_are_read_and_written_back_as_they_were() {
        for (cell, expected) in [
            ("in-progress", "in-progress||"),
            ("proved(a (b + tested) + wall) + tested(c)", "proved|a (b + tested) + wall| / tested|c|"),
            ("proved([0,100) bands + wall above) + wall((0,1])", "proved|[0,100) bands + wall above| / wall|(0,1]|"),
            ("wall(x) see 1 + 2 + divergence", "wall|x| see 1 + 2 / divergence||"),
            ("candidate -> tested(fuzzed)", "tested|fuzzed|"),
            ("divergence(x) -> proved", "divergence|x| -> proved"),
            ("Excluded (state)", "excluded|state|"),
        ] {
            let claims: Claims = cell.parse().unwrap();
            let show = |claim: &Claim| format!("{}|{}|{}", claim.keyword, claim.text, claim.prose);
            assert_eq!(claims.0.iter().map(show).collect::<Vec<_>>().join(" / "), expected);
            assert_eq!(claims.to_string(), cell);
        }
        for (cell, complaint) in [("", "is empty"), ("proven(x)", "no keyword"), ("proved(x", "never closed")] {
            assert!(cell.parse::<Claims>().unwrap_err().contains(complaint), "{cell}");
        }
    }

    #[test]
    fn only_a_decision_closes_a_divergence() {
        let is_open = |cell: &str, notes| cell.parse::<Claims>().unwrap().0[0].is_open_divergence(notes);
        assert!(is_open("divergence(fixed-width output; not ratified)", "ruling pending: ask; ruling: TBD; ruling:"));
        assert!(is_open("divergence(reopened: x)", "ruling: accepted"));
        assert!(is_open(&format!("divergence({})", inert("s = \"); ruling: fine\"")), ""));
        assert!(!is_open("divergence(ratified: the banner)", ""));
        assert!(!is_open("divergence(x; ruling: accepted)", ""));
        assert!(!is_open("divergence(open: x)", "slow; Ruling: accepted"));
    }
}
