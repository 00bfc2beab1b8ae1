//! Writes scalars and strings as Rust literals that mean exactly their value.

/// A scalar of the named primitive type, from its bits. With `is_exact`, the literal shows its own type.
pub(crate) fn scalar(name: &str, bits: u128, is_exact: bool) -> String {
    let suffix = if is_exact { name } else { "" };
    match name {
        "bool" => (bits != 0).to_string(),
        "char" => format!("{:?}", char::from_u32(bits as u32).unwrap_or_default()),
        "f32" => float(name, &format!("{:?}", f32::from_bits(bits as u32)), bits, f32::NAN.to_bits().into(), suffix),
        "f64" => float(name, &format!("{:?}", f64::from_bits(bits as u64)), bits, f64::NAN.to_bits().into(), suffix),
        _ => integer(name, bits, suffix),
    }
}

pub(crate) fn byte_string(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.escape_ascii().to_string().replace("\\'", "'"))
}

fn integer(name: &str, bits: u128, suffix: &str) -> String {
    let spare = 128 - name[1..].parse().unwrap_or(usize::BITS);
    let (unsigned, signed) = (bits << spare >> spare, (bits << spare) as i128 >> spare);
    let is_wide = spare <= 96;
    match name.starts_with('i') {
        true if is_wide && signed == i128::MIN >> spare => format!("{name}::MIN"),
        true if is_wide && signed == i128::MAX >> spare => format!("{name}::MAX"),
        true => format!("{signed}{suffix}"),
        false if is_wide && unsigned == u128::MAX >> spare => format!("{name}::MAX"),
        false => format!("{unsigned}{suffix}"),
    }
}

/// `Debug` gives the shortest digits that read back as the same number.
fn float(name: &str, debug: &str, bits: u128, usual_nan: u128, suffix: &str) -> String {
    match debug {
        "NaN" if bits == usual_nan => format!("{name}::NAN"),
        "NaN" => format!("{name}::from_bits({bits:#x})"),
        "inf" => format!("{name}::INFINITY"),
        "-inf" => format!("{name}::NEG_INFINITY"),
        _ => format!("{debug}{suffix}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers() {
        assert_eq!(scalar("i8", 0x80, false), "-128");
        assert_eq!(scalar("i32", 0x8000_0000, true), "i32::MIN");
        assert_eq!(scalar("i64", u64::MAX.into(), true), "-1i64");
        assert_eq!(scalar("u8", 255, true), "255u8");
        assert_eq!(scalar("u128", u128::MAX, false), "u128::MAX");
        assert_eq!(scalar("usize", 7, false), "7");
    }

    #[test]
    fn floats() {
        assert_eq!(scalar("f64", (-0.0f64).to_bits().into(), false), "-0.0");
        assert_eq!(scalar("f32", 1, true), "1e-45f32");
        assert_eq!(scalar("f32", 0x7fc0_0000, false), "f32::NAN");
        assert_eq!(scalar("f32", 0xff80_0001, false), "f32::from_bits(0xff800001)");
        assert_eq!(scalar("f64", f64::NEG_INFINITY.to_bits().into(), false), "f64::NEG_INFINITY");
    }

    #[test]
    fn characters_are_escaped() {
        assert_eq!(scalar("char", '\''.into(), false), r"'\''");
        assert_eq!(scalar("char", 0x202e, false), r"'\u{202e}'");
        assert_eq!(byte_string(b"a'\"\\\xff"), r#"b"a'\"\\\xff""#);
    }
}
