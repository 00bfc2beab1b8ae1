//! Random changes to a tape that respect what each entry means.

use fastrand::Rng;
use surety_term::concrete;

use super::dictionary::Dictionary;
use crate::settings::Bounds;
use crate::tape::InputKind;

pub(super) type Inputs = Vec<(InputKind, u128)>;

/// One of each length, letter case and class that text code treats apart.
const CHARACTERS: [char; 28] = [
    'a', 'z', 'A', 'Z', '0', '1', '9', ' ', '\n', '\0', '-', '+', '.', ',', ':', '/', '\\', '"', '_', '=', 'é', 'É',
    'ß', 'İ', '²', '\u{2003}', '€', '😀',
];
const FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 1e-9, 1e18, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const BYTE: InputKind = InputKind::Integer { bits: 8, signed: false };

pub(super) struct Mutator<'a> {
    pub rng: &'a mut Rng,
    pub dictionary: &'a Dictionary,
    pub bounds: Bounds,
}

impl Mutator<'_> {
    pub fn mutate(&mut self, inputs: &mut Inputs) {
        let is_free =
            |kind| !matches!(kind, InputKind::Room | InputKind::Descend | InputKind::TextByte | InputKind::Note(_));
        let free: Vec<usize> = (0..inputs.len()).filter(|&index| is_free(inputs[index].0)).collect();
        let lengths: Vec<usize> = free.iter().copied().filter(|&index| is_length(inputs[index].0)).collect();
        let among = if !lengths.is_empty() && self.rng.bool() { lengths } else { free };
        let Some(index) = self.rng.choice(among) else { return };
        match inputs[index].0 {
            InputKind::Length { of_text } => self.mutate_collection(inputs, index, of_text),
            kind => {
                let peers: Vec<u128> = inputs.iter().filter(|input| input.0 == kind).map(|input| input.1).collect();
                inputs[index].1 = match self.rng.u8(..6) {
                    0 => self.rng.choice(peers).unwrap_or(0),
                    1 => inputs[index].1.wrapping_add_signed(self.rng.i128(-2..=2)),
                    _ => self.scalar(kind),
                };
            }
        }
    }

    fn mutate_collection(&mut self, inputs: &mut Inputs, index: usize, of_text: bool) {
        let start = (index + 2).min(inputs.len());
        let length = inputs[index].1 as usize;
        let room = inputs.get(index + 1).map_or(0, |room| room.1 as usize).min(inputs.len() - start);
        let stored = &inputs[start..start + room];
        let (replaced, new_length, elements): (usize, usize, Inputs) = if of_text {
            let bytes: Vec<u8> = stored.iter().take(length).map(|input| input.1 as u8).collect();
            let text = self.mutate_text(&String::from_utf8_lossy(&bytes));
            (room, text.len(), text.bytes().map(|byte| (InputKind::TextByte, byte.into())).collect())
        } else if room > 0
            && stored.iter().all(|input| input.0 == stored[0].0 && !is_length(input.0))
            && self.rng.u8(..4) > 0
        {
            let kind = stored[0].0;
            let mut values: Vec<u128> = stored.iter().take(length).map(|input| input.1).collect();
            let piece = match self.rng.choice(&self.dictionary.words) {
                Some(word) if kind == BYTE && self.rng.u8(..3) == 0 => word.iter().map(|&byte| byte.into()).collect(),
                _ => vec![self.scalar(kind)],
            };
            self.edit(&mut values, &piece, self.bounds.elements as usize);
            (room, values.len(), values.into_iter().map(|value| (kind, value)).collect())
        } else {
            // The size of an element is not known, so the next run sorts out what the entries mean.
            let most = if self.rng.u8(..4) == 0 { self.bounds.elements as usize } else { length + 2 };
            (0, self.rng.usize(..=most), Vec::new())
        };
        inputs.splice(start..start + replaced, elements);
        inputs[index..start].iter_mut().for_each(|input| input.1 = new_length as u128);
    }

    fn mutate_text(&mut self, text: &str) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        let piece: Vec<char> = match self.rng.choice(&self.dictionary.words).map(|word| str::from_utf8(word)) {
            Some(Ok(word)) if self.rng.u8(..3) == 0 => word.chars().collect(),
            _ => vec![self.character()],
        };
        let most = self.bounds.string_bytes as usize;
        self.edit(&mut characters, &piece, most);
        let mut text: String = characters.into_iter().collect();
        while text.len() > most {
            text.pop();
        }
        text
    }

    fn edit<T: Copy>(&mut self, items: &mut Vec<T>, piece: &[T], most: usize) {
        let at = if self.rng.u8(..3) == 0 { items.len() } else { self.rng.usize(..=items.len()) };
        let end = self.rng.usize(at..=items.len());
        match self.rng.u8(..10) {
            0 => drop(items.drain(at..end)),
            1 => drop(items.splice(at..at, items[at..end].to_vec())),
            2 => drop(items.splice(at..at, piece.repeat(self.rng.usize(..=most)))),
            3 => *items = piece.repeat(self.rng.usize(..=most.max(1)).max(1)),
            4 => *items = piece.to_vec(),
            5 | 6 => drop(items.splice(at..items.len().min(at + piece.len()), piece.iter().copied())),
            _ => drop(items.splice(at..at, piece.iter().copied())),
        }
        items.truncate(most);
    }

    fn character(&mut self) -> char {
        let known =
            self.rng.choice(&self.dictionary.numbers).and_then(|&number| char::from_u32(number.try_into().ok()?));
        match (self.rng.u8(..8), known) {
            (0..=2, Some(known)) => known,
            (3, _) => self.rng.char(' '..='~'),
            _ => CHARACTERS[self.rng.usize(..CHARACTERS.len())],
        }
    }

    fn scalar(&mut self, kind: InputKind) -> u128 {
        let known = self.rng.choice(&self.dictionary.numbers).copied().unwrap_or(0);
        match kind {
            InputKind::Integer { bits, .. } => {
                let mask = concrete::mask(bits);
                let value = match self.rng.u8(..8) {
                    0 => self.rng.i128(-3..=16) as u128,
                    1 => self.rng.i128(-1000..=1000) as u128,
                    2 => [mask, mask / 2, mask / 2 + 1, 0][self.rng.usize(..4)],
                    3 => (1u128 << self.rng.u8(..bits)).wrapping_add_signed(self.rng.i128(-1..=1)),
                    4 => self.rng.u128(..) >> self.rng.u8(128 - bits..128),
                    5 if bits == 8 => self.character().into(),
                    _ => known.wrapping_add_signed([0, 0, 1, -1][self.rng.usize(..4)]),
                };
                value & mask
            }
            InputKind::Float { bits } => {
                let float = match self.rng.u8(..5) {
                    0 => return known,
                    1 => return self.rng.u64(..).into(),
                    2 => f64::from(self.rng.i32(-40..=40)) / 4.0,
                    _ => FLOATS[self.rng.usize(..FLOATS.len())],
                };
                if bits == 32 { (float as f32).to_bits().into() } else { float.to_bits().into() }
            }
            InputKind::Char => self.character().into(),
            InputKind::Choice { count } => self.rng.u32(..count).into(),
            InputKind::Length { .. }
            | InputKind::Room
            | InputKind::TextByte
            | InputKind::Descend
            | InputKind::Note(_) => 0,
        }
    }
}

fn is_length(kind: InputKind) -> bool {
    matches!(kind, InputKind::Length { .. } | InputKind::Room)
}
