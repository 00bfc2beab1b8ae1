//! What layer 3 has to prove at full width, and that it refutes nothing that has a solution.

use super::*;

const ARITHMETIC: Layers = Layers { arithmetic: true, ..NO_LAYERS };

/// A day number goes to a date and back: in the Julian calendar, the Gregorian, and by multiplication and shifts.
pub(super) const ROUND_TRIPS: &str = "
    < a 4000000000, = C + a 32082 = D s/ + * C 4 3 1461 = E - C s/ * D 1461 4 = M s/ + * E 5 2 153 \
        = DAY - E s/ + * M 153 2 5 = MONTH - + M 3 * s/ M 10 12 = YEAR + D s/ M 10 = A s/ - 14 MONTH 12 = Y - YEAR A \
        == C + + DAY s/ + * - + MONTH * A 12 3 153 2 5 + * Y 365 s/ Y 4
    < a 4000000000, = A + a 32044 = B s/ + * A 4 3 146097 = C - A s/ * B 146097 4 = D s/ + * C 4 3 1461 \
        = E - C s/ * D 1461 4 = M s/ + * E 5 2 153 = DAY - E s/ + * M 153 2 5 = MONTH - + M 3 * s/ M 10 12 \
        = YEAR + + * B 100 D s/ M 10 = J s/ - 14 MONTH 12 = Y - YEAR J \
        == A + + DAY s/ + * - + MONTH * J 12 3 153 2 5 + - + * Y 365 s/ Y 4 s/ Y 100 s/ Y 400
    < a 1000000000, = N + * a 4 3 = C / N 146097 = P * | % N 146097 3 2939745 = Y + * C 100 >> P 32 \
        == a + + - / * Y 1461 4 / Y 100 / Y 400 / / & P 4294967295 2939745 4";

/// The same, each with a slip that few days show.
pub(super) const WRONG_ROUND_TRIPS: &str = "
    < a 4000000000, = C + a 32082 = D s/ + * C 4 3 1461 = E - C s/ * D 1461 4 = M s/ + * E 5 2 153 \
        = DAY - E s/ + * M 153 2 5 = MONTH - + M 3 * s/ M 10 12 = YEAR + D s/ M 10 = A s/ - 14 MONTH 12 = Y - YEAR A \
        == C + + DAY s/ + * - + MONTH * A 12 3 153 2 5 + * Y 365 s/ + Y s/ Y 10000000 4
    < a 4000000000, = A + a 32044 = B s/ + * A 4 3 146097 = C - A s/ * B 146097 4 = D s/ + * C 4 3 1461 \
        = E - C s/ * D 1461 4 = M s/ + * E 5 2 153 = DAY - E s/ + * M 153 2 5 = MONTH - + M 3 * s/ M 10 12 \
        = YEAR + + * B 100 D s/ M 10 = J s/ - 14 MONTH 12 = Y - YEAR J \
        == A + + DAY s/ + * - + MONTH * J 12 3 153 2 5 + - + * Y 365 s/ Y 4 s/ Y 100 - s/ Y 400 s/ Y 10000000
    < a 1000000000, = N + * a 4 3 = C / N 146097 = P * | % N 146097 3 2939745 = Y + * C 100 >> P 32 \
        == a + + - / * Y 1461 4 / Y 100 / + Y 1 400 / / & P 4294967295 2939745 4";

/// Reads a prefix expression over the 64-bit variables `a` to `h`. `= name value rest` names a value for the rest.
fn parse<'a>(terms: &mut Terms, names: &mut Vec<(&'a str, Term)>, words: &mut impl Iterator<Item = &'a str>) -> Term {
    let word = words.next().expect("an operand");
    if word == "=" {
        let named = (words.next().expect("a name"), parse(terms, names, words));
        names.insert(0, named);
        return parse(terms, names, words);
    }
    if let Some(&(_, term)) = names.iter().find(|(name, _)| *name == word) {
        return term;
    }
    if let Ok(number) = word.parse::<i128>() {
        return terms.constant(64, number as u128);
    }
    if let &[name @ b'a'..=b'h'] = word.as_bytes() {
        return terms.variable(name.into(), Range::full(64));
    }
    let a = parse(terms, names, words);
    match word {
        "not" => return terms.not(a),
        "wide" => return terms.zero_extend(a, 128),
        "low" => return terms.extract(a, 0, 64),
        "high" => return terms.extract(a, 64, 64),
        _ => {}
    }
    let b = parse(terms, names, words);
    let binary = ["+", "-", "*", "/", "%", "s/", "s%", "&", "|", "^", "<<", ">>", "s>>"];
    let tests = ["==", "<", "s<", "+!", "s+!", "s-!", "*!", "s*!"];
    let is_less = terms.ult(a, b);
    match word {
        "<=" => terms.ule(a, b),
        "s<=" => terms.sle(a, b),
        "min" => terms.select(is_less, a, b),
        "max" => terms.select(is_less, b, a),
        _ => match binary.iter().position(|&name| name == word) {
            Some(index) => terms.binary(BINARY_OPS[index], a, b),
            None => terms.test(TEST_OPS[tests.iter().position(|&name| name == word).expect("an operator")], a, b),
        },
    }
}

/// The line lists premises, and last a claim. An operator that ends in `!` tests for overflow.
pub(super) fn refutation_of(terms: &mut Terms, line: &str) -> Vec<Term> {
    let mut conditions: Vec<_> =
        line.split(',').map(|text| parse(terms, &mut Vec::new(), &mut text.split_whitespace())).collect();
    let claim = conditions.pop().unwrap();
    conditions.push(terms.not(claim));
    conditions
}

pub(super) fn check_claims(claims: &str, layers: Layers, budget: Budget, is_expected: fn(&Answer) -> bool) {
    let is_wrong = |line: &&str| {
        let mut terms = Terms::new();
        let conditions = refutation_of(&mut terms, line);
        !is_expected(&decide(&mut solver_with(layers), &mut terms, &conditions, budget))
    };
    let wrong: Vec<_> = claims.trim().lines().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn proves_facts_of_wide_arithmetic() {
    let claims = "
        not == b 0, < % a b b
        < a b, <= a - b 1
        < a b, < - - b 1 a b
        <= a b, not +! a / - b a 2
        <= a b, <= + a / - b a 2 b
        < a b, < + a >> - b a 1 b
        not == b 0, <= % a b a
        not == b 0, not *! / a b b
        not == b 0, <= * / a b b a
        not == b 0, == + * / a b b % a b a
        not == b 0, <= / a b a
        not *! / a 10 10
        <= * / a 10 10 a
        < - a * / a 10 10 10
        not == a 0, <= b / -1 a, not *! b a
        not == a 0, <= b / - -1 c a, not +! * b a c
        <= min a b max a b
        <= - max a b min a b max a b
        not == c 0, <= b c, == high / * wide a wide b wide c 0
        not == c 0, <= b c, <= / * wide a wide b wide c wide -1
        not == c 0, <= b c, <= low / * wide a wide b wide c a
        not == c 0, <= b c, not *! a b, <= / * a b c a
        <= b 10000, not *! a b, <= / * a b 10000 a
        < a b, <= b c, < c d, <= d e, < e f, < f g, < g h, < a h
        s< a b, s<= b c, s< c d, s< a d
        < a c, < b d, not *! c d, not *! b c
        < a c, < b d, not *! c d, < + * b c a * c d
        not == b 0, not == % a b 0, not +! / a b 1
        not == b 0, not +! a - b 1, <= / + a - b 1 b a
        not == b 0, < a * b c, not *! b c, < / a b c
        == / a 10 >> high * wide a wide 14757395258967641293 3
        s< 0 b, s< s% a b b
        s< 0 b, s< s% a b 0, s<= 0 + s% a b b
        s< 0 b, not s*! s/ a b b
        not == b 0, not == b -1, not s*! s/ a b b
        s<= 0 a, s<= a b, not s+! a s/ - b a 2
        not s+! s/ a 2 s/ b 2
        not +! & a b >> ^ a b 1
        <= a | a b
        <= ^ a b | a b
        not +! a 7, <= a & + a 7 -8
        < % / a 60 60 60
        == + * / a 3600 3600 + * / % a 3600 60 60 % % a 3600 60 a";
    check_claims(claims, ARITHMETIC, SMALL, |answer| matches!(answer, Answer::Unsat));
}

#[test]
fn near_misses_have_witnesses() {
    let claims = "
        < % a b b
        <= a b, <= a - b 1
        <= a b, < + a / - b a 2 b
        not == b 0, < * / a b b a
        < - a * / a 10 10 9
        not == c 0, == high / * wide a wide b wide c 0
        <= a c, < b d, not *! c d, < + * b c a * c d
        not == b 0, not s*! s/ a b b
        not *! a b
        not s*! a b";
    check_claims(claims, ALL_LAYERS, SMALL, |answer| matches!(answer, Answer::Sat(_)));
    check_claims(claims, ARITHMETIC, SMALL, |answer| !matches!(answer, Answer::Unsat));
}

/// Enumeration cannot reach the widths at which the layer's own numbers overflow, but a planted solution can.
#[test]
fn never_refutes_a_planted_solution() {
    for mut random in rounds(1500) {
        let bits = random.choice([3, 8, 32, 64, 64, 128]).unwrap();
        let mut terms = Terms::new();
        let inputs = [0, 1, 2].map(|name| {
            let value = edgy_value(&mut random, bits);
            (terms.variable(name, domain_around(&mut random, bits, value)), value)
        });
        let model = assign(&terms, inputs);
        let mut generator = Generator::new(random, bits, &inputs.map(|(variable, _)| variable));
        let mut conditions = Vec::new();
        for _ in 0..generator.random.u8(1..10) {
            let mut condition = generator.condition(&mut terms);
            if generator.random.u8(..3) == 0 {
                let word = generator.operand(&mut terms);
                let value = terms.constant(bits, evaluate(&terms, &model, word));
                condition = terms.eq(word, value);
            }
            conditions.push(if evaluate(&terms, &model, condition) != 0 { condition } else { terms.not(condition) });
        }
        let answer = decide(&mut solver_with(ARITHMETIC), &mut terms, &conditions, Budget { conflicts: 30 });
        let shown = || conditions.iter().map(|&condition| terms.display(condition).to_string()).collect::<Vec<_>>();
        assert!(!matches!(answer, Answer::Unsat), "{inputs:x?} meets {:#?}", shown());
    }
}
