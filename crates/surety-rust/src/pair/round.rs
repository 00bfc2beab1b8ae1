//! One attempt at the generated code of both sides, given what rustc has refused so far.

use super::alike::Twins;
use super::driver::{self, Driver, Drivers};
use super::globals::Global;
use super::plan::Plan;
use super::{PairsRequest, SIDES, Subject, observers, request, types};
use crate::generate::Generated;
use crate::model::{DefinitionId, ModuleId, Style, Ty};
use crate::plan::{Makers, RecipeId, Recipes, Refusals, with_makers};
use crate::syntax::words;
use crate::unit::UnitKind;
use std::collections::{BTreeMap, BTreeSet};

/// What does not change from one round to the next.
pub(super) struct Planned<'a> {
    pub subjects: [&'a Subject; 2],
    pub request: &'a PairsRequest,
    pub plans: &'a [Result<Plan, String>],
    pub globals: &'a [[Global; 2]],
}

pub(super) struct Round {
    pub recipes: [Recipes; 2],
    pub pairs: Vec<Result<Usable, String>>,
    /// The generators of each pair of globals, if they can be compared.
    pub globals: Vec<Option<[RecipeId; 2]>>,
}

/// A pair that has a driver on each side.
pub(super) struct Usable {
    /// For each side, the generators of the inputs and then of the out-parameters.
    pub recipes: [Vec<RecipeId>; 2],
    /// Each with its key among the refusals.
    preconditions: Vec<(String, String)>,
    pub assumes: Vec<String>,
    /// The preconditions for all pairs that do not compile for this one.
    pub unapplied: Vec<(String, String)>,
}

/// A side's generators, for each pair and for each global.
type Made = (Vec<Result<Vec<RecipeId>, String>>, Vec<Option<RecipeId>>);

/// What [`Twins`] has found that other generators may mend.
#[derive(Default)]
struct Mismatches {
    surplus: [Vec<String>; 2],
    unnumbered: [Vec<(Ty, Ty)>; 2],
}

impl Planned<'_> {
    /// A way to build a value that only one side has joins that side's refusals. An enum that turns out to face an
    /// integer of C's is drawn as that integer from then on.
    pub fn round(&self, refusals: &mut [Refusals; 2]) -> Round {
        let mut numbered: [Vec<(Ty, Ty)>; 2] = Default::default();
        loop {
            let [(left, left_recipes), (right, right_recipes)] = [0, 1].map(|side| {
                let subject = self.subjects[side];
                with_makers(&subject.krate, subject.scope(self.request.private), &refusals[side], |it| {
                    self.make(side, it, &numbered[side])
                })
            });
            let recipes = [left_recipes, right_recipes];
            let mut mismatches = Mismatches::default();
            let made = left.0.into_iter().zip(right.0).enumerate();
            let pairs = made.map(|(number, (left, right))| {
                self.usable(number, [left?, right?], &recipes, refusals, &mut mismatches)
            });
            let pairs: Vec<_> = pairs.collect();

            let global = |(number, (left, right)): (usize, (Option<RecipeId>, Option<RecipeId>))| {
                let is_refused = refusals.iter().any(|refused| refused.contains_key(&driver::global_key(number)));
                let mut twins = self.twins(&recipes);
                let are_alike = !is_refused && twins.recipes(left?, right?);
                append(&mut mismatches.unnumbered, &mut twins.unnumbered);
                are_alike.then_some([left?, right?])
            };
            let globals = left.1.into_iter().zip(right.1).enumerate().map(global).collect();

            let before = refusals[0].len() + refusals[1].len();
            for (refused, keys) in refusals.iter_mut().zip(mismatches.surplus) {
                refused.extend(keys.into_iter().map(|key| (key, "the other side has no such function".to_owned())));
            }
            let mut is_settled = refusals[0].len() + refusals[1].len() == before;
            for (side, enums) in mismatches.unnumbered.into_iter().enumerate() {
                for (ty, integer) in enums {
                    if self.subjects[1 - side].is_foreign() && numbered[side].iter().all(|known| known.0 != ty) {
                        numbered[side].push((ty, integer));
                        is_settled = false;
                    }
                }
            }
            if is_settled {
                return Round { recipes, pairs, globals };
            }
        }
    }

    pub fn generate(&self, side: usize, round: &Round, refusals: &Refusals) -> BTreeMap<ModuleId, Generated> {
        let subject = self.subjects[side];
        let usable = self.plans.iter().zip(&round.pairs).enumerate().filter_map(|(number, (plan, pair))| {
            let (plan, pair) = (plan.as_ref().ok()?, pair.as_ref().ok()?);
            Some(Driver { number, plan, recipes: &pair.recipes[side], preconditions: &pair.preconditions })
        });
        let drivers: Vec<Driver> = usable.collect();
        let globals = self.globals.iter().zip(&round.globals).enumerate();
        let globals: Vec<_> =
            globals.filter_map(|(number, (pair, made))| Some((number, &pair[side], (*made)?[side]))).collect();

        let mut observed = BTreeSet::<DefinitionId>::new();
        for driver in &drivers {
            let own = &driver.plan.sides[side];
            let watched = driver.plan.watched.iter().map(|&index| &own.types[index]);
            let types: Vec<&Ty> = watched.chain(&own.output.ty).chain(own.outs.iter().map(|out| &out.ty)).collect();
            // A statement may turn an integer that is watched into an enum.
            let mentioned = (own.setup.concat() + &own.call).parse().map(words).unwrap_or_default();
            observed.extend(observers::needed(&subject.krate, &types, &mentioned));
        }
        let types: Vec<&Ty> = globals.iter().map(|global| &global.1.ty).collect();
        observed.extend(observers::needed(&subject.krate, &types, &BTreeSet::new()));
        observed.retain(|&definition| !refusals.contains_key(&driver::observer_key(definition)));

        let is_loose = subject.unit.kind == UnitKind::LooseFile;
        let weak_symbols = if is_loose { &subject.krate.foreign_symbols[..] } else { &[] };
        let faces_c = self.subjects[1 - side].is_foreign();
        Drivers { side, krate: &subject.krate, faces_c, recipes: &round.recipes[side], drivers, globals, observed }
            .generate(weak_symbols)
    }

    fn make(&self, side: usize, makers: &mut Makers, numbered: &[(Ty, Ty)]) -> Made {
        let mut for_pair = |plan: &Result<Plan, String>| {
            let own = &plan.as_ref()?.sides[side];
            let types = own.types.iter().chain(own.outs.iter().map(|out| &out.ty));
            let on_side = |problem| format!("on the {}, there is {problem}", SIDES[side]);
            types.map(|ty| makers.recipe(ty, own.viewer).map_err(on_side)).collect()
        };
        let pairs = self.plans.iter().map(&mut for_pair).collect();
        let globals = self.globals.iter().map(|pair| makers.recipe(&pair[side].ty, Some(pair[side].site)).ok());
        let globals = globals.collect();
        for (ty, integer) in numbered {
            let variants = types::plain_variants(&self.subjects[side].krate, ty).unwrap_or_default();
            makers.draw_discriminant(ty, variants, integer);
        }
        (pairs, globals)
    }

    fn usable(
        &self,
        number: usize,
        made: [Vec<RecipeId>; 2],
        recipes: &[Recipes; 2],
        refusals: &[Refusals; 2],
        mismatches: &mut Mismatches,
    ) -> Result<Usable, String> {
        let plan = self.plans[number].as_ref()?;
        for side in 0..2 {
            if let Some(why) = refusals[side].get(&driver::symbol(side, number)) {
                return Err(format!("on the {}, the call does not compile: {why}", SIDES[side]));
            }
        }
        let mut twins = self.twins(recipes);
        let unlike = (0..plan.names.len()).find(|&index| !twins.recipes(made[0][index], made[1][index]));
        append(&mut mismatches.surplus, &mut twins.surplus);
        append(&mut mismatches.unnumbered, &mut twins.unnumbered);
        if let Some(index) = unlike {
            let [left, right] =
                [0, 1].map(|it| self.subjects[it].krate.spell(&plan.sides[it].types[index], Style::Short));
            let name = &plan.names[index];
            return Err(format!("`{name}` is `{left}` on the left and `{right}` on the right, which differ in shape"));
        }

        let mut assumes = [plan.notes.clone(), recipes[plan.leader].notes_of(&made[plan.leader]), twins.notes].concat();
        assumes.extend(twins.builds.then(|| "values are built only in the ways that succeed on both sides".to_owned()));
        let mut usable = Usable { recipes: made, preconditions: Vec::new(), assumes, unapplied: Vec::new() };
        let own = &self.request.pairings[number].assume;
        for (index, written) in own.iter().chain(&self.request.assume).enumerate() {
            let key = format!("precondition {index} of {number}");
            match refusals[plan.leader].get(&key) {
                Some(why) if index < own.len() => {
                    return Err(format!("the precondition `{written}` does not compile: {why}"));
                }
                Some(why) => usable.unapplied.push((written.clone(), why.clone())),
                None => {
                    usable.preconditions.push((key, request::expression(written)?));
                    usable.assumes.push(format!("`{written}` holds on entry"));
                }
            }
        }
        let mut said = BTreeSet::new();
        usable.assumes.retain(|note| said.insert(note.clone()));
        Ok(usable)
    }

    fn twins<'r>(&'r self, recipes: &'r [Recipes; 2]) -> Twins<'r> {
        Twins::new(self.subjects.map(|subject| &subject.krate), recipes.each_ref())
    }
}

fn append<T>(all: &mut [Vec<T>; 2], more: &mut [Vec<T>; 2]) {
    all.iter_mut().zip(more).for_each(|(all, more)| all.append(more));
}
