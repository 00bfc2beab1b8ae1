//! Rewriting keeps the meaning of random expressions, and their ranges hold.

use crate::idioms::IDIOMS;
use crate::sampling::{pick, rounds, seeded};
use crate::world::World;

#[test]
fn narrow_expressions_keep_their_meaning() {
    check(&[1, 2, 3, 3, 4, 4, 4]);
}

#[test]
fn middling_expressions_keep_their_meaning() {
    check(&[5, 6, 7, 8, 13, 16]);
}

#[test]
fn wide_expressions_keep_their_meaning() {
    check(&[32, 63, 64, 64, 65, 127, 128, 128]);
}

fn check(widths: &[u8]) {
    let mut rng = seeded();
    for _ in 0..rounds(500) {
        let width = pick(&mut rng, widths);
        let mut world = World::new(&mut rng, width);
        let other_width = world.rng.u8(1..=width.saturating_mul(2).min(128));
        for _ in 0..8 {
            let bits = if world.rng.u8(..3) == 0 { other_width } else { world.width };
            pick(world.rng, &IDIOMS)(&mut world, bits);
        }
    }
}
