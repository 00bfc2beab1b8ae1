//! How a status changes. Whatever happens, an open divergence stays, and stays first.

use super::finding::Finding;
use super::status::{self, Claim, Claims, Keyword, OPEN, REOPENED, SOURCE, inert};

/// Comes between a source's harness and the flags that tell it from other rows of that harness.
const VARIANT: &str = " with ";

/// How a claim names the row that it came from.
pub fn source(harness: String, variant: &str) -> String {
    inert(&if variant.is_empty() { harness } else { format!("{harness}{VARIANT}{variant}") })
}

/// Puts what one source has now found in place of what it found before.
pub fn record(old: &Claims, notes: &str, source: &str, findings: &[Finding]) -> Claims {
    let is_own = |claim: &Claim| claim.source().is_some_and(|earlier| is_same_source(earlier, source));
    let finds = |keyword| findings.iter().any(|finding| finding.keyword == keyword);
    let is_decided = finds(Keyword::Proved) || finds(Keyword::Divergence);
    if old.0[0].keyword == Keyword::Excluded && !is_decided && !finds(Keyword::Tested) {
        return old.clone();
    }
    let is_superseded = |at: usize, claim: &Claim| match claim.keyword {
        Keyword::Divergence => false,
        _ if claim.source().is_some() => is_own(claim),
        Keyword::Untriaged | Keyword::Candidate | Keyword::InProgress | Keyword::Authored => true,
        // After a proof, these describe the part of the domain that it leaves out.
        Keyword::Wall | Keyword::Blocked | Keyword::Parked | Keyword::Excluded => at == 0 && is_decided,
        Keyword::Proved | Keyword::Partial | Keyword::Tested => false,
    };
    let has_regressed = !finds(Keyword::Proved) && old.0.iter().any(|c| is_own(c) && c.keyword == Keyword::Proved);
    let is_known = |finding: &Finding| {
        let mut earlier = old.0.iter().filter(|claim| is_own(claim) && claim.keyword == Keyword::Divergence);
        earlier.any(|claim| match claim.ruling(notes) {
            None => true,
            Some(ruling) => {
                let is_same = without_state(&claim.text).split(';').next() == Some(&finding.text);
                is_same && !has_regressed && !ruling.to_lowercase().starts_with("fixed")
            }
        })
    };

    let mut found = Vec::new();
    for finding in findings {
        let state = match finding.keyword {
            Keyword::Divergence if is_known(finding) => continue,
            Keyword::Divergence if status::ruling(notes).is_some() => REOPENED,
            Keyword::Divergence => OPEN,
            _ => "",
        };
        let claim = Claim::new(finding.keyword, format!("{state}{}; {SOURCE}{source}", finding.text), "");
        if !found.contains(&claim) {
            found.push(claim);
        }
    }
    // A claim that is found again keeps its place, so that the same results change nothing.
    let stays = |(at, claim): &(usize, &Claim)| found.contains(claim) || !is_superseded(*at, claim);
    let kept = old.0.iter().enumerate().filter(stays).map(|(_, claim)| claim.clone());
    let new = found.iter().filter(|claim| !old.0.contains(claim)).cloned();
    ranked(new.chain(kept).collect(), notes)
}

/// Writes a ruling into each open divergence.
pub fn rule(old: &Claims, notes: &str, ruling: &str) -> Claims {
    let close = |claim: &Claim| {
        if !claim.is_open_divergence(notes) {
            return claim.clone();
        }
        let found = without_state(&claim.text);
        let joint = if found.is_empty() { "" } else { "; " };
        Claim::new(Keyword::Divergence, format!("{found}{joint}ruling: {}", inert(ruling.trim())), &claim.prose)
    };
    ranked(old.0.iter().map(close).collect(), notes)
}

/// A status that a person gave, behind the divergences that were open.
pub fn keep_open<'c>(open: impl Iterator<Item = &'c Claim>, new: Claims) -> Claims {
    let mut claims: Vec<_> = open.cloned().collect();
    let added: Vec<_> = new.0.into_iter().filter(|claim| !claims.contains(claim)).collect();
    claims.extend(added);
    Claims(claims)
}

/// A row has a variant only while it has a twin, and its claims must still be its own when that changes.
fn is_same_source(earlier: &str, source: &str) -> bool {
    let is_variant = |long: &str, short| long.strip_prefix(short).is_some_and(|rest| rest.starts_with(VARIANT));
    earlier == source || is_variant(earlier, source) || is_variant(source, earlier)
}

fn without_state(text: &str) -> &str {
    text.strip_prefix(OPEN).or(text.strip_prefix(REOPENED)).unwrap_or(text)
}

fn ranked(mut claims: Vec<Claim>, notes: &str) -> Claims {
    claims.sort_by_key(|claim| match claim.keyword {
        _ if claim.is_open_divergence(notes) => 0,
        Keyword::Proved | Keyword::Partial => 1,
        Keyword::Divergence => 2,
        Keyword::Wall | Keyword::Blocked => 3,
        Keyword::Tested => 4,
        _ => 5,
    });
    Claims(claims)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The status after source `s` finds `found`, which is written as a status is. Finding it again changes nothing.
    #[track_caller]
    fn after(old: &str, notes: &str, found: &str) -> String {
        let finding = |claim: Claim| Finding { keyword: claim.keyword, text: claim.text };
        let findings: Vec<_> = found.parse::<Claims>().unwrap().0.into_iter().map(finding).collect();
        let new = record(&old.parse().unwrap(), notes, "s", &findings).to_string();
        assert_eq!(record(&new.parse().unwrap(), notes, "s", &findings).to_string(), new);
        new
    }

    #[test]
    fn a_result_replaces_its_own_claims_and_keeps_the_rest() {
        for (old, found, new) in [
            ("candidate", "proved(a)", "proved(a; source: s)"),
            ("wall(division) + tested(fuzzed)", "proved(a)", "proved(a; source: s) + tested(fuzzed)"),
            ("proved(short) + wall(long)", "proved(a)", "proved(a; source: s) + proved(short) + wall(long)"),
            ("proved(a; source: s)", "wall(b) + tested(c)", "wall(b; source: s) + tested(c; source: s)"),
            ("wall(b; source: t)", "proved(a)", "proved(a; source: s) + wall(b; source: t)"),
            ("excluded(state)", "blocked(b)", "excluded(state)"),
            ("excluded(state)", "proved(a)", "proved(a; source: s)"),
        ] {
            assert_eq!(after(old, "", found), new);
        }
    }

    #[test]
    fn a_quick_row_leaves_the_claim_of_its_thorough_twin() {
        let proved = [Finding { keyword: Keyword::Proved, text: "a".to_owned() }];
        let old = "proved(b; source: s with --bound 64) + wall(c; source: s)".parse().unwrap();
        let new = record(&old, "", &source("s".to_owned(), "--bound 4"), &proved);
        assert_eq!(new.to_string(), "proved(a; source: s with --bound 4) + proved(b; source: s with --bound 64)");
    }

    #[test]
    fn a_divergence_stays_open_until_a_ruling() {
        let open = after("proved(a; source: s)", "", "divergence(x)");
        assert_eq!(open, "divergence(open: x; source: s)");
        let mended = after(&open, "", "proved(a)");
        assert_eq!(mended, "divergence(open: x; source: s) + proved(a; source: s)");
        let ruled = rule(&mended.parse().unwrap(), "", "port mended").to_string();
        assert_eq!(ruled, "proved(a; source: s) + divergence(x; source: s; ruling: port mended)");
        assert!(after(&ruled, "", "divergence(x)").starts_with("divergence(open: x; source: s) + divergence(x;"));
    }

    #[test]
    fn a_ruling_covers_only_the_divergence_that_it_was_given_for() {
        let accepted = "divergence(x; source: s; ruling: accepted)";
        assert_eq!(after(accepted, "", "divergence(x)"), accepted);
        assert!(after(accepted, "", "divergence(y)").starts_with("divergence(open: y"));
        assert!(
            after("divergence(x; source: s; ruling: fixed)", "", "divergence(x)").starts_with("divergence(open: x")
        );
        assert_eq!(after("candidate", "ruling: accepted", "divergence(y)"), "divergence(reopened: y; source: s)");
    }
}
