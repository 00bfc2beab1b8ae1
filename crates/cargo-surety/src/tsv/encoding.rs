//! The encodings in which spreadsheets save text. Decoding and then encoding gives the same bytes.

use anyhow::{Context, ensure};

/// Bytes 0x80 to 0x9F of Windows-1252. The five that it leaves out stand for themselves, as do all other bytes.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}', '\u{90}', '‘', '’',
    '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];
const MARK: char = '\u{feff}';

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    MarkedUtf8,
    Utf16Little,
    Utf16Big,
    Windows1252,
}

impl Encoding {
    /// The text has no byte order mark.
    pub fn decode(bytes: &[u8]) -> anyhow::Result<(Encoding, String)> {
        let (encoding, text) = match bytes {
            [0xff, 0xfe, rest @ ..] => (Encoding::Utf16Little, from_utf16(rest, u16::from_le_bytes)?),
            [0xfe, 0xff, rest @ ..] => (Encoding::Utf16Big, from_utf16(rest, u16::from_be_bytes)?),
            [0xef, 0xbb, 0xbf, rest @ ..] => {
                (Encoding::MarkedUtf8, str::from_utf8(rest).context("it is damaged UTF-8")?.to_owned())
            }
            _ => match str::from_utf8(bytes) {
                Ok(text) => (Encoding::Utf8, text.to_owned()),
                Err(_) => (Encoding::Windows1252, bytes.iter().map(|&byte| from_windows_1252(byte)).collect()),
            },
        };
        let first_line = text.lines().next().unwrap_or_default();
        ensure!(!first_line.contains('\0'), "it is not text; save it as tab-separated UTF-8");
        Ok((encoding, text))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = || format!("{MARK}{text}");
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::MarkedUtf8 => marked().into(),
            Encoding::Utf16Little => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Windows1252 => text.chars().flat_map(to_windows_1252).collect(),
        }
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> anyhow::Result<String> {
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(unit).collect();
    String::from_utf16(&units).ok().filter(|_| odd.is_empty()).context("it is damaged UTF-16")
}

fn from_windows_1252(byte: u8) -> char {
    WINDOWS_1252.get(usize::from(byte.wrapping_sub(0x80))).copied().unwrap_or(char::from(byte))
}

/// A character that the encoding lacks is spelt out.
fn to_windows_1252(c: char) -> Vec<u8> {
    let special = WINDOWS_1252.iter().position(|&special| special == c).map(|at| 0x80 + at as u8);
    special.or(u8::try_from(c).ok()).map_or_else(|| c.escape_unicode().to_string().into(), |byte| vec![byte])
}
