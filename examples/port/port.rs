//! A port of original.c, with one mistake.

pub fn weekday(days: i32) -> i32 {
    days.rem_euclid(7)
}

pub fn checksum(data: &[u8]) -> u32 {
    data.iter().fold(5381, |sum: u32, &byte| sum.wrapping_mul(33).wrapping_add(byte.into()))
}

pub enum Fault {
    Blank,
    Other(u8),
}

pub fn parse_digit(c: u8) -> Result<u8, Fault> {
    match c {
        b'0'..=b'9' => Ok(c - b'0'),
        b' ' => Err(Fault::Blank),
        _ => Err(Fault::Other(c)),
    }
}
