//! Random functions do the same with and without the optimiser, whoever asks for them first.

use surety_ir::Program;

use crate::machine::{Machine, Stop, Word, check_layout};
use crate::{body, generate, optimised, seeds, unoptimised};

/// Every value that the run shows to the outside, in order.
fn observations(program: &Program, arguments: [u128; 2]) -> Result<Vec<Word>, Stop> {
    let mut machine = Machine::new(program);
    let results = machine.run("main", &arguments)?;
    Ok(machine.calls.into_iter().flat_map(|(_, arguments)| arguments).chain(results).collect())
}

#[test]
fn optimising_keeps_every_defined_bit() {
    let (mut runs, mut compared) = (0, 0);
    for seed in seeds(700) {
        let text = generate::module(seed);
        let (reference, program) = (unoptimised(&text), optimised(&text));
        let names: Vec<_> = (0..generate::FUNCTIONS).map(|number| format!("f{number}")).collect();
        let are_reducible = |program| names.iter().filter(|name| !check_layout(body(program, name))).count() == 0;
        assert!(are_reducible(&program) | !are_reducible(&reference), "seed {seed} lost a loop's single entry");
        let mut rng = fastrand::Rng::with_seed(seed);
        for arguments in [[0, 0], [1, 1], [rng.u64(..).into(), 2], [rng.u64(..).into(), rng.u8(..).into()]] {
            runs += 1;
            let expected = match observations(&reference, arguments) {
                Err(Stop::BranchOnUndefined) => continue,
                other => other.unwrap(),
            };
            let actual =
                observations(&program, arguments).unwrap_or_else(|stop| panic!("seed {seed}: {stop:?}\n{text}"));
            let agree = |(ours, theirs): (&Word, &Word)| (ours.value ^ theirs.value) & !theirs.undefined == 0;
            assert!(
                actual.len() == expected.len() && actual.iter().zip(&expected).all(agree),
                "seed {seed} on {arguments:?}\n{text}\n{expected:?}\n{actual:?}"
            );
            compared += 1;
        }
    }
    assert!(compared * 3 > runs * 2, "only {compared} of {runs} runs were defined");
}

#[test]
fn the_order_of_asking_changes_nothing() {
    for seed in seeds(40) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = 12;
        let function = |number| {
            let calls: String = (0..rng.u8(..3)).map(|_| format!("call void @f{}()\n", rng.usize(..count))).collect();
            format!("define void @f{number}() {{\ncall void @observe(i32 {number})\n{calls}ret void\n}}\n")
        };
        let text = (0..count).map(function).collect::<String>() + "declare void @observe(i32)\n";
        let listing = |program: &Program, number| body(program, &format!("f{number}")).to_string();
        let alone: Vec<_> = (0..count).map(|number| listing(&optimised(&text), number)).collect();
        let shared = optimised(&text);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                let mut order: Vec<_> = (0..count).collect();
                rng.shuffle(&mut order);
                scope
                    .spawn(|| order.into_iter().for_each(|number| assert_eq!(listing(&shared, number), alone[number])));
            }
        });
    }
}
