//! Decides, for one pair, what its inputs are, how each side is called, and what is compared afterwards.

use super::alike::Alike;
use super::arguments::{self, Argument, Passing};
use super::inputs::{self, Input};
use super::outs::{self, ONE_ELEMENT, Out};
use super::results::{self, Output};
use super::seams::Cut;
use super::signature::{Callee, Signature};
use super::types::Scalar;
use super::{Pairing, SIDES, Subject, request, types};
use crate::model::{ModuleId, Style, Ty};

pub(super) struct Plan {
    /// The names of the inputs.
    pub names: Vec<String>,
    pub sides: [SidePlan; 2],
    /// The side whose types the preconditions are about.
    pub leader: usize,
    /// What the inputs must meet for both sides to be given them.
    pub requires: Vec<String>,
    /// The inputs that lead to memory which is compared.
    pub watched: Vec<usize>,
    pub notes: Vec<String>,
    /// The pointers that have no size, each with what it is taken to point to.
    pub guessed: Vec<(String, String)>,
    /// The pointers whose size may well have been misread.
    pub doubtful: Vec<String>,
    pub seams: Vec<Cut>,
}

pub(super) struct SidePlan {
    pub site: ModuleId,
    pub viewer: Option<ModuleId>,
    /// The type of each input here.
    pub types: Vec<Ty>,
    /// The out-parameters, whose memory starts with any values.
    pub outs: Vec<Out>,
    pub setup: Vec<String>,
    /// The inputs that are passed with a NUL after them.
    pub terminated: Vec<usize>,
    /// The inputs that are passed by a raw pointer.
    pub pointed_to: Vec<usize>,
    pub call: String,
    pub output: Output,
}

pub(super) fn plan(subjects: [&Subject; 2], pairing: &Pairing, cuts: &[Cut]) -> Result<Plan, String> {
    let resolve = |side: usize| {
        Callee::resolve(subjects[side], &pairing.calls[side])
            .map_err(|problem| format!("on the {}, {problem}", SIDES[side]))
    };
    let mut plan = Planner { subjects, callees: [resolve(0)?, resolve(1)?], pairing }.plan()?;
    for cut in cuts {
        let mut input = cut.input.clone();
        while plan.names.contains(&input) {
            input.push('_');
        }
        plan.names.push(input.clone());
        plan.sides.iter_mut().zip(&cut.types).for_each(|(side, ty)| side.types.push(ty.clone()));
        plan.notes.push(cut.note.clone());
        plan.seams.push(Cut { input, ..cut.clone() });
    }
    Ok(plan)
}

/// Both signatures, and the lines that would say how they fit.
pub(super) fn advice(subjects: [&Subject; 2], pairing: &Pairing) -> Option<String> {
    match [0, 1].map(|side| Callee::resolve(subjects[side], &pairing.calls[side])) {
        [Ok(left), Ok(right)] => Some(Planner { subjects, callees: [left, right], pairing }.advice()),
        _ => None,
    }
}

struct Planner<'a> {
    subjects: [&'a Subject; 2],
    callees: [Callee; 2],
    pairing: &'a Pairing,
}

impl Planner<'_> {
    fn plan(&self) -> Result<Plan, String> {
        let leader = self.leader();
        let inputs = [self.inputs(0, leader)?, self.inputs(1, leader)?];
        let passings = [self.passings(0, &inputs[0])?, self.passings(1, &inputs[1])?];
        let mut sides =
            [self.side(0, &inputs[0], &passings[0], leader)?, self.side(1, &inputs[1], &passings[1], leader)?];
        if sides.iter().all(|side| !side.outs.is_empty()) {
            return Err("both sides have pointers that are given no input".to_owned());
        }

        let all = || passings.iter().flatten();
        let mut notes: Vec<String> = all().filter_map(|passing| passing.note.clone()).collect();
        notes.extend(self.callees.iter().filter_map(|callee| callee.signature()?.note.clone()));
        let counted = |input: &Input| Some(format!("`{}` is the length of `{}`", input.length.as_ref()?, input.name));
        notes.extend(inputs[leader].iter().filter_map(counted));
        let mut outputs = sides.each_mut().map(|side| std::mem::take(&mut side.output));
        results::reconcile(self.subjects, &mut outputs, self.pairing, &mut notes)?;
        [sides[0].output, sides[1].output] = outputs;

        let names: Vec<String> = inputs[0].iter().map(|input| input.name.clone()).collect();
        let watched = self.watched(&names, &sides, &mut notes)?;
        let references = sides.iter().map(|side| side.types.iter().filter(|ty| types::is_reference(ty)).count());
        if self.uses_pointers() && references.max() > Some(1) {
            notes.push("the memory of one input does not overlap another's".to_owned());
        }
        let is_guessed = |&(index, input): &(usize, &Input)| {
            input.is_guessed || Scalar::of(&input.ty).is_some() && sides.iter().any(|it| it.pointed_to.contains(&index))
        };
        let guessed = inputs[leader].iter().enumerate().filter(is_guessed);
        let guessed = guessed.map(|(_, input)| (input.name.clone(), ONE_ELEMENT.to_owned()));
        let outs = sides.iter().flat_map(|side| &side.outs).map(|out| (out.name.clone(), out.size.clone()));
        let guessed = guessed.chain(outs).collect();
        let requires = all().filter_map(|passing| passing.requires.clone()).collect();
        Ok(Plan {
            names,
            sides,
            leader,
            requires,
            watched,
            notes,
            guessed,
            doubtful: inputs[leader].iter().filter(|it| it.is_doubtful).map(|it| it.name.clone()).collect(),
            seams: Vec::new(),
        })
    }

    /// The side whose parameters say most about the inputs.
    fn leader(&self) -> usize {
        let vagueness = |&side: &usize| {
            let signature = self.callees[side].signature();
            let is_given_inputs = matches!(self.callees[side], Callee::Function(_));
            let leaves_inputs_open = !is_given_inputs && self.pairing.inputs.is_none();
            (leaves_inputs_open, signature.is_some_and(Signature::takes_pointers), self.subjects[side].is_foreign())
        };
        (0..2).min_by_key(vagueness).unwrap_or(0)
    }

    /// Unless they are written out, their types are those of the leader's crate.
    fn inputs(&self, side: usize, leader: usize) -> Result<Vec<Input>, String> {
        let written = |text: &String| {
            let (name, ty) = request::input(text)?;
            let ty = self.subjects[side]
                .types
                .get(&request::tokens(ty))
                .ok_or_else(|| format!("`{text}` was not resolved"))?;
            Ok(Input { name, ty: ty.clone(), is_guessed: false, is_doubtful: false, length: None })
        };
        match (&self.pairing.inputs, &self.callees[leader]) {
            (Some(texts), _) => texts.iter().map(written).collect(),
            (None, Callee::Function(signature)) => {
                inputs::of(&self.subjects[leader].krate, signature, self.subjects[1 - leader].is_foreign())
            }
            (None, _) => Err("neither side is a function by name, so `inputs` must be given".to_owned()),
        }
    }

    fn passings(&self, side: usize, inputs: &[Input]) -> Result<Vec<Passing>, String> {
        let (signature, arguments): (_, Vec<Argument>) = match &self.callees[side] {
            Callee::Expression(_) => return Ok(Vec::new()),
            Callee::Function(signature) => {
                (signature, inputs.iter().enumerate().map(|(index, input)| Argument::Input(index, input)).collect())
            }
            Callee::Call(signature, texts) => {
                let place = |text: &String| inputs.iter().position(|input| input.name == *text);
                let as_input = |index: usize| Argument::Input(index, &inputs[index]);
                (signature, texts.iter().map(|text| place(text).map_or(Argument::Expression(text), as_input)).collect())
            }
        };
        arguments::pass(&self.subjects[side].krate, signature, &arguments)
            .ok_or_else(|| format!("the parameters on the {} do not fit the inputs", SIDES[side]))
    }

    fn side(&self, side: usize, inputs: &[Input], passings: &[Passing], leader: usize) -> Result<SidePlan, String> {
        let is_at_home = side == leader || self.pairing.inputs.is_some();
        let own_type = |(index, input): (usize, &Input)| {
            let passed = passings.iter().filter_map(|passing| passing.input.as_ref()).find(|it| it.0 == index);
            let given = Some(&input.ty).filter(|ty| is_at_home || types::is_portable(ty));
            let lacking = || format!("the {} has no type for `{}`", SIDES[side], input.name);
            passed.map(|it| &it.1).or(given).cloned().ok_or_else(lacking)
        };
        let types: Vec<Ty> = inputs.iter().enumerate().map(own_type).collect::<Result<_, _>>()?;

        let codes: Vec<&str> = passings.iter().flat_map(|passing| &passing.codes).map(String::as_str).collect();
        let mut setup: Vec<String> = passings.iter().filter_map(|passing| passing.setup.clone()).collect();
        setup.dedup();
        let call = match &self.callees[side] {
            Callee::Function(signature) | Callee::Call(signature, _) => {
                format!("{}({})", signature.path, codes.join(", "))
            }
            Callee::Expression(code) => code.clone(),
        };
        // An adapter may take pointers to slices for itself.
        for (index, (input, ty)) in inputs.iter().zip(&types).enumerate() {
            let is_passed = passings.iter().any(|passing| passing.input.as_ref().is_some_and(|it| it.0 == index));
            if !is_passed && matches!(ty, Ty::Reference { to, .. } if matches!(**to, Ty::Slice(_))) {
                let borrow = if types::is_mutable_reference(ty) { "" } else { "&*" };
                setup.push(format!("let {0} = {borrow}rt::sides::exact({0});", input.name));
            }
        }

        let signature = self.callees[side].signature();
        let outs: Vec<_> = passings.iter().filter_map(|passing| passing.out.clone()).collect();
        let returned = self.callees[1 - side].signature().map(|other| &other.output);
        let outs = outs::of(&self.subjects[side].krate, &outs, returned);
        let values = outs.iter().map(|out| out.value.clone()).collect();
        let inputs_where = |test: fn(&Passing) -> bool| -> Vec<usize> {
            passings.iter().filter(|it| test(it)).filter_map(|it| Some(it.input.as_ref()?.0)).collect()
        };
        Ok(SidePlan {
            site: signature.map_or(ModuleId::ROOT, |signature| signature.site),
            viewer: signature.map_or(Some(ModuleId::ROOT), |signature| signature.viewer),
            types,
            setup,
            terminated: inputs_where(|passing| passing.is_terminated),
            pointed_to: inputs_where(|passing| passing.is_pointed_to),
            call,
            output: Output { ty: signature.map(|it| it.output.clone()), outs: values, ..Output::default() },
            outs,
        })
    }

    /// Through a raw pointer, anything can be written. A side that takes the same input by value leaves it as it was.
    fn watched(&self, names: &[String], sides: &[SidePlan; 2], notes: &mut Vec<String>) -> Result<Vec<usize>, String> {
        let crates = self.subjects.map(|subject| &subject.krate);
        let has_c = self.subjects.iter().any(|subject| subject.is_foreign());
        let mut watched = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let own = [0, 1].map(|side| &sides[side].types[index]);
            if (0..2).any(|side| types::calls_back(crates[side], own[side])) {
                return Err(format!(
                    "`{name}` holds a closure, whose calls cannot be compared; pass one in an expression"
                ));
            }
            let is_lent = (0..2).any(|side| types::lends_memory(crates[side], own[side]));
            let is_borrowed = |ty: &&Ty| types::is_reference(types::optional(ty).unwrap_or(ty));
            let is_pointed_to = sides.iter().any(|side| side.pointed_to.contains(&index));
            if !(is_lent || is_pointed_to || self.uses_pointers() && own.iter().all(is_borrowed)) {
                for side in 0..2 {
                    let part = types::opaque_part(crates[side], own[side]);
                    let part = part.map(|ty| crates[side].spell(&ty, Style::Short));
                    notes.extend(part.map(|ty| format!("nothing is written through the `{ty}` in `{name}`")));
                }
                continue;
            }
            let stays = |side: usize| {
                let ty = own[side];
                let is_visible = is_pointed_to || is_borrowed(&ty) || types::lends_memory(crates[side], ty);
                // The driver copies the elements of a `Vec` or a string.
                let copied = types::elements(ty).filter(|_| !types::is_reference(ty)).unwrap_or(ty);
                is_visible && (types::is_text(ty) || types::outlives_its_drop(crates[side], copied))
            };
            if !(stays(0) && stays(1) && Alike::new(crates, notes).with_c(has_c).values(own[0], own[1])) {
                return Err(format!("the memory that `{name}` leads to cannot be compared after the call"));
            }
            watched.push(index);
        }
        Ok(watched)
    }

    fn uses_pointers(&self) -> bool {
        self.subjects.iter().any(|subject| subject.is_foreign())
            || self.callees.iter().filter_map(Callee::signature).any(Signature::takes_pointers)
    }

    fn advice(&self) -> String {
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let mut lines = Vec::new();
        for (side, callee) in SIDES.iter().zip(&self.callees) {
            lines.extend(callee.signature().map(|signature| format!("{side:>5}: {}", signature.shown)));
        }
        let leader = self.leader();
        let spelt =
            |input: &Input| format!("{}: {}", input.name, self.subjects[leader].krate.spell(&input.ty, Style::Short));
        let inputs = self.inputs(leader, leader).unwrap_or_default();
        let inputs: Vec<String> = inputs.iter().map(|input| quoted(&spelt(input))).collect();
        lines.push("Say how they fit in a file for --config, starting from these lines:".to_owned());
        lines.extend([
            "version = 1".to_owned(),
            "[[pair]]".to_owned(),
            format!("name = {}", quoted(&self.pairing.name)),
        ]);
        lines.push(format!("inputs = [{}]", inputs.join(", ")));
        for ((side, callee), text) in SIDES.iter().zip(&self.callees).zip(&self.pairing.calls) {
            let names = |it: &Signature| it.parameters.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ");
            let call = if let Callee::Function(signature) = callee {
                format!("{text}({})", names(signature))
            } else {
                text.clone()
            };
            lines.push(format!("{side} = {}", quoted(&call)));
        }
        lines.push("# success = \"result == 0\"    for an error code against `Option` or `Result`".to_owned());
        lines.join("\n")
    }
}
