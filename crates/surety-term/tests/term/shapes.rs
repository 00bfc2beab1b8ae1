//! The shapes that compiled Rust is full of do simplify.
//!
//! A case is two expressions in prefix form that must become the same term.

use surety_term::{Range, Term, Terms};

use crate::sampling::{BINARY, TESTS};

#[test]
fn logic() {
    check(&[
        ("not not p", "p"),
        ("And p not p", "0:1"),
        ("And p Or p q", "p"),
        ("And p Or not p q", "And p q"),
        ("Or And p q And p not q", "p"),
        ("Or And And p q r And And p q not r", "And p q"),
        ("Or And p q And p r", "And p Or q r"),
        ("Or Or And p q And And p not q r And And p not q not r", "p"),
        ("And And And p q r not p", "0:1"),
        ("Eq p 0", "not p"),
        ("Xor p 1", "not p"),
        ("select p q 0:1", "And p q"),
        ("Xor Xor x y y", "x"),
        ("Or ULt x y Eq x y", "not ULt y x"),
        ("And ULt x 10 ULt x 20", "ULt x 10"),
    ]);
}

#[test]
fn selects() {
    check(&[
        ("select not p x y", "select p y x"),
        ("select p select p x y z", "select p x z"),
        ("select p x select q x y", "select Or p q x y"),
        ("Eq select p 1:8 0:8 1", "p"),
        ("extract 0 1 zext 8 p", "p"),
        ("Eq select p 7:64 x 9", "And not p Eq x 9"),
        ("Add select p 16:64 32:64 8", "select p 24:64 40:64"),
        ("concat extract 8 8 select p 258:16 772:16 extract 0 8 select p 258:16 772:16", "select p 258:16 772:16"),
    ]);
}

#[test]
fn three_way_comparisons() {
    let operands = [("x", "y"), ("x", "5:64"), ("1:64", "x"), ("len", "999:64"), ("zext 64 a", "zext 64 b")];
    for (less, (x, y)) in ["ULt", "SLt"].into_iter().flat_map(|less| operands.map(|pair| (less, pair))) {
        let (below, equal, above) = (format!("{less} {x} {y}"), format!("Eq {x} {y}"), format!("{less} {y} {x}"));
        for ordering in
            [format!("select {below} -1:8 select {equal} 0:8 1:8"), format!("Sub zext 8 {above} zext 8 {below}")]
        {
            check(&[
                (&format!("Eq {ordering} -1"), &below),
                (&format!("Eq {ordering} 0"), &equal),
                (&format!("Eq {ordering} 1"), &above),
                (&format!("SLt {ordering} 0"), &below),
                (&format!("SLt {ordering} 1"), &format!("not {above}")),
                (&format!("Eq sext 64 {ordering} 1"), &above),
            ]);
        }
    }
}

#[test]
fn sums() {
    check(&[
        ("Sub Add x 5 3", "Add x 2"),
        ("Add Add x 5 y", "Add Add x y 5"),
        ("Mul Add x 1 12", "Add Mul x 12 12"),
        ("Sub Add z x Add z y", "Sub x y"),
        ("Sub Add Add x 3 y y", "Add x 3"),
        ("Sub Add Add x y z x", "Add y z"),
        ("Add Mul x 3 x", "Shl x 2"),
        ("Eq Add x 3 10", "Eq x 7"),
        ("Eq Add x 3 Add y 3", "Eq x y"),
        ("Eq Add x z Add y z", "Eq x y"),
        ("Eq Sub x y 0", "Eq x y"),
        ("ULt Add len 5 20", "ULt len 15"),
        ("ULt Add len 5 Add i 5", "ULt len i"),
    ]);
}

#[test]
fn slice_iterators() {
    check(&[
        ("Eq Add Mul len 4 4096 4104", "Eq len 2"),
        ("Eq Add Mul len 12 4096 4102", "0:1"),
        ("UDiv Sub Add Mul len 12 4096 4096 12", "len"),
        ("LShr Shl len 3 3", "len"),
        ("Eq Add Mul len 12 4096 Add Mul i 12 4108", "Eq len Add i 1"),
        ("ULt Add Mul i 8 4096 Add Mul len 8 4096", "ULt i len"),
        ("And Add Mul len 8 4096 7", "0:64"),
    ]);
}

#[test]
fn division() {
    check(&[
        ("UDiv x 8", "LShr x 3"),
        ("URem x 8", "And x 7"),
        ("UDiv UDiv x 10 10", "UDiv x 100"),
        ("UDiv UDiv a 20 20", "0:8"),
        ("ULt UDiv x 10 5", "ULt x 50"),
        ("Eq UDiv x 10 0", "ULt x 10"),
        ("ULt 4:64 UDiv x 10", "not ULt x 50"),
        ("Sub x Mul UDiv x 10 10", "URem x 10"),
        ("Sub x Mul UDiv x 8 8", "URem x 8"),
        ("Sub x Mul SDiv x y y", "SRem x y"),
        ("URem len 2000", "len"),
        ("SDiv len 3", "UDiv len 3"),
        ("SLt len i", "ULt len i"),
    ]);
}

#[test]
fn overflow_and_extension() {
    check(&[
        ("UAddOverflows x 1", "Eq x -1"),
        ("UMulOverflows a 10", "ULt 25:8 a"),
        ("SAddOverflows a 100", "SLt 27:8 a"),
        ("SSubOverflows 0:8 a", "Eq a -128"),
        ("ULt Add x y x", "UAddOverflows x y"),
        ("ULt Add Add x 1 y Add x 1", "UAddOverflows Add x 1 y"),
        ("ULt Add x 1 x", "Eq x -1"),
        ("ULt zext 32 a zext 32 b", "ULt a b"),
        ("SLt sext 32 a -3", "SLt a -3"),
        ("Eq zext 32 a 7", "Eq a 7"),
    ]);
}

#[test]
fn packing() {
    let pair = "Or Shl zext 64 a 32 zext 64 b";
    let triple = "Or Or Shl zext 32 a 16 Shl zext 32 b 8 zext 32 p";
    check(&[
        (&format!("extract 0 8 {pair}"), "b"),
        (&format!("extract 0 8 LShr {pair} 32"), "a"),
        (&format!("And {pair} 255"), "zext 64 b"),
        (&format!("LShr {triple} 16"), "zext 32 a"),
        (&format!("extract 0 8 LShr {triple} 8"), "b"),
        (&format!("And LShr {triple} 8 255"), "zext 32 b"),
        (&format!("extract 0 1 {triple}"), "p"),
        ("extract 0 8 Xor concat a b 257", "Xor b 1"),
        ("Or Shl zext 16 extract 8 8 x 8 zext 16 extract 0 8 x", "extract 0 16 x"),
        ("And zext 64 a 255", "zext 64 a"),
        ("zext 64 extract 0 32 len", "len"),
    ]);
}

#[test]
fn bytes_rejoin_in_either_order() {
    for whole in ["x", "len", "Add Mul len 4 1099511627776", "Add Mul len 4 1099511627792", "zext 64 a", "Xor x 255"] {
        let bytes = || (0..8).map(|byte| format!("extract {} 8 {whole}", 8 * byte));
        let upwards = bytes().reduce(|low, high| format!("concat {high} {low}")).unwrap();
        let downwards = bytes().rev().reduce(|high, low| format!("concat {high} {low}")).unwrap();
        check(&[(&upwards, whole), (&downwards, whole)]);
    }
}

fn check(cases: &[(&str, &str)]) {
    for (given, expected) in cases {
        let mut terms = Terms::new();
        let [found, wanted] = [given, expected].map(|text| {
            let mut words = text.split(' ');
            let term = parse(&mut terms, &mut words, 0);
            assert_eq!(words.next(), None, "{text} goes on after its end");
            term
        });
        assert!(found == wanted, "{given} became {}, not {}", terms.display(found), terms.display(wanted));
    }
}

/// A constant is `value:bits`, or just a value where it follows an operand of `bits` bits.
fn parse(terms: &mut Terms, words: &mut std::str::Split<char>, bits: u8) -> Term {
    let word = words.next().expect("an operand is missing");
    let count = match word {
        "extract" => 2,
        "zext" | "sext" => 1,
        _ => 0,
    };
    let numbers: Vec<u8> = words.take(count).map(|number| number.parse().unwrap()).collect();
    let domain = match word {
        "p" | "q" | "r" => Some(Range::full(1)),
        "a" | "b" => Some(Range::full(8)),
        "x" | "y" | "z" => Some(Range::full(64)),
        "i" | "len" => Some(Range::unsigned(64, 0, 1000)),
        _ => None,
    };
    if let Some(domain) = domain {
        return terms.variable(word.as_bytes()[0].into(), domain);
    }
    let (digits, bits) = word.split_once(':').map_or((word, bits), |(digits, bits)| (digits, bits.parse().unwrap()));
    if let Ok(value) = digits.parse::<i128>() {
        return terms.constant(bits, value as u128);
    }
    let a = parse(terms, words, 0);
    match word {
        "not" => return terms.not(a),
        "extract" => return terms.extract(a, numbers[0], numbers[1]),
        "zext" => return terms.zero_extend(a, numbers[0]),
        "sext" => return terms.sign_extend(a, numbers[0]),
        _ => {}
    }
    let b = parse(terms, words, terms.bits(a));
    if let Some(op) = BINARY.into_iter().find(|op| format!("{op:?}") == word) {
        return terms.binary(op, a, b);
    }
    if let Some(op) = TESTS.into_iter().find(|op| format!("{op:?}") == word) {
        return terms.test(op, a, b);
    }
    if word == "concat" {
        return terms.concat(a, b);
    }
    assert_eq!(word, "select");
    let c = parse(terms, words, terms.bits(b));
    terms.select(a, b, c)
}
