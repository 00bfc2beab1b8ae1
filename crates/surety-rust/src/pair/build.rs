//! Compiles both sides with their drivers, and joins them into one program for the engine.

use super::globals::{self, PairedGlobal};
use super::item::mode;
use super::native::Binary;
use super::plan::{self, Plan};
use super::round::{Planned, Round};
use super::{PairsRequest, SIDES, Subject, driver, seams};
use crate::build::{Builder, Emitted, file_key};
use crate::generate::Generated;
use crate::library::unreadable;
use crate::model::ModuleId;
use crate::plan::Refusals;
use crate::replay::BINARY;
use crate::rustc::{Diagnostic, Outcome, Run};
use crate::shadow::{Shadow, generated_module};
use crate::{Error, Library, Request};
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use surety_ir::{Module, Scope};
use surety_process::Scratch;

/// Each round leaves out what the last one refused, and one or two are usual.
const MOST_ROUNDS: usize = 24;

type Code = BTreeMap<ModuleId, Generated>;

/// Both sides, compiled. Dropping this removes their files.
pub struct Pairs {
    /// One for each of the request's pairings: how it is compared, or why it cannot be.
    pub pairs: Vec<Result<Pair, String>>,
    /// In the order of their bits in a [`Setup`]. One that cannot be compared after all leaves a hole.
    pub globals: Vec<Option<PairedGlobal>>,
    pub(super) subjects: [Subject; 2],
    pub(super) plans: Vec<Result<Plan, String>>,
    pub(super) round: Round,
    pub(super) sides: [Side; 2],
    pub(super) library: Library,
}

pub struct Pair {
    pub assumes: Vec<String>,
    /// The preconditions for all pairs that do not compile for this one, each with the reason.
    pub unapplied: Vec<(String, String)>,
    /// The pointers that have no size, each with what it is taken to point to.
    pub guessed: Vec<(String, String)>,
    /// The pointers whose size may well have been misread.
    pub doubtful: Vec<String>,
    /// For each seam, the input that holds its answers, and its name on each side.
    pub seams: Vec<(String, [String; 2])>,
    /// The side that tests the preconditions.
    pub leader: usize,
}

pub(super) struct Side {
    modules: Vec<Arc<Module>>,
    files: HashSet<PathBuf>,
    source: String,
    pub binary: Binary,
}

/// How a pair is to be run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Setup {
    /// A bit for each pair of globals that is compared.
    pub globals: u64,
    /// Whether those start with any values, and not with their initial ones.
    pub fills_globals: bool,
    pub tells_nans_apart: bool,
    pub where_left_returns: bool,
}

impl Setup {
    pub(super) fn mode(self) -> u64 {
        let flags = [
            (self.fills_globals, mode::ANY_GLOBALS),
            (self.tells_nans_apart, mode::EXACT_NAN),
            (self.where_left_returns, mode::WHERE_LEFT_RETURNS),
        ];
        flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).sum()
    }
}

impl Pairs {
    /// This recurses as deeply as the user's types nest, so it needs a large stack.
    pub fn build(library: &Library, mut subjects: [Subject; 2], request: &PairsRequest) -> Result<Pairs, Error> {
        for subject in subjects.iter_mut().filter(|subject| subject.is_edition_open) {
            settle_edition(library, subject)?;
        }
        let mut cuts = Vec::new();
        for (number, seam) in request.seams.iter().enumerate() {
            let refused = |problem| Error::Request { role: "seam".into(), text: seam.functions[0].clone(), problem };
            cuts.push(seams::cut(&mut subjects, number, seam).map_err(refused)?);
        }
        let both = subjects.each_ref();
        let plans: Vec<_> = request.pairings.iter().map(|pairing| plan::plan(both, pairing, &cuts)).collect();
        let unpaired = |problem| Error::Request { role: "globals".into(), text: "the pair".into(), problem };
        let globals = globals::pair(both, &request.globals).map_err(unpaired)?;
        let planned = Planned { subjects: both, request, plans: &plans, globals: &globals };
        let (round, sides) = compile(library, &planned)?;

        let pair = |number: usize| {
            let advised = |problem: &String| match plan::advice(both, &request.pairings[number]) {
                Some(advice) => format!("{problem}\n{advice}"),
                None => problem.clone(),
            };
            let (usable, plan) = (round.pairs[number].as_ref().map_err(advised)?, plans[number].as_ref()?);
            let (assumes, unapplied) = (usable.assumes.clone(), usable.unapplied.clone());
            let seams = plan.seams.iter().map(|seam| (seam.input.clone(), seam.names.clone())).collect();
            let (guessed, doubtful) = (plan.guessed.clone(), plan.doubtful.clone());
            Ok(Pair { assumes, unapplied, seams, guessed, doubtful, leader: plan.leader })
        };
        let pairs = (0..plans.len()).map(pair).collect();
        let globals =
            globals.iter().zip(&round.globals).map(|(pair, made)| made.map(|_| PairedGlobal::of(pair))).collect();
        Ok(Pairs { pairs, globals, subjects, plans, round, sides, library: library.clone() })
    }

    /// The function that runs both sides of a pair and compares them.
    pub fn entry(number: usize) -> String {
        format!("__surety_pair_{number}")
    }

    /// The function that runs one side of a pair, on the same tape.
    pub fn lone_entry(side: usize, number: usize) -> String {
        format!("{}_alone", driver::symbol(side, number))
    }

    /// All the modules of a program, with their scopes. `foreign` holds what each side's bindings lead to.
    pub fn modules(&self, setup: Setup, foreign: [&[Arc<Module>]; 2]) -> Result<(Vec<Arc<Module>>, Vec<Scope>), Error> {
        let mut all = vec![(Arc::new(Module::parse(self.entries(setup)).map_err(unreadable)?), Scope::Outer)];
        for (number, (side, foreign)) in self.sides.iter().zip(foreign).enumerate() {
            all.extend(side.modules.iter().chain(foreign).map(|module| (module.clone(), Scope::Private(number))));
        }
        all.extend(self.library.modules.iter().map(|module| (module.clone(), Scope::Shared)));
        Ok(all.into_iter().unzip())
    }

    /// Tells the two sides' Rust files from others, by their name in the debug information.
    pub fn user_files(&self) -> impl Fn(&str) -> bool + Send + Sync + 'static {
        let files: HashSet<PathBuf> = self.sides.iter().flat_map(|side| side.files.iter().cloned()).collect();
        move |file| files.contains(&file_key(file))
    }

    /// The generated code, for a person to read.
    pub fn source(&self) -> String {
        SIDES.iter().zip(&self.sides).map(|(name, side)| format!("// The {name} side.\n{}\n", side.source)).collect()
    }

    fn entries(&self, setup: Setup) -> String {
        let options = format!("i64 {}, i64 {}", setup.globals as i64, setup.mode());
        let define =
            |name: String, call: String| format!("define void @{name}() {{\n  call void {call}\n  ret void\n}}\n");
        let mut text = "declare void @__surety_compare(ptr, ptr, i64, i64)\n".to_owned();
        text += "declare void @__surety_alone(ptr, i64, i64)\n";
        for number in (0..self.pairs.len()).filter(|&number| self.pairs[number].is_ok()) {
            let [left, right] = [0, 1].map(|side| driver::symbol(side, number));
            text += &define(Pairs::entry(number), format!("@__surety_compare(ptr @{left}, ptr @{right}, {options})"));
            for (side, symbol) in [left, right].into_iter().enumerate() {
                text += &define(Pairs::lone_entry(side, number), format!("@__surety_alone(ptr @{symbol}, {options})"));
                text += &format!("declare void @{symbol}()\n");
            }
        }
        text
    }
}

/// Only a file with a word that the two editions treat differently is worth a compilation of its own.
fn settle_edition(library: &Library, subject: &mut Subject) -> Result<(), Error> {
    let may_need_2024 =
        subject.krate.files.iter().any(|file| file.text.contains("&& let") || file.text.contains("if let"));
    let compiles = |subject: &Subject| {
        Builder { library, unit: &subject.unit, request: &Request::default(), scratch: Scratch::new()? }
            .check_original()
    };
    if may_need_2024 && let Err(error) = compiles(subject) {
        subject.unit.edition = "2024".to_owned();
        compiles(subject).map_err(|_| error)?;
    }
    Ok(())
}

/// One side, from round to round.
struct Compiler<'a> {
    subject: &'a Subject,
    builder: Builder<'a>,
    shadow: Shadow,
    /// The last code that compiled.
    accepted: Option<String>,
}

fn compile(library: &Library, planned: &Planned) -> Result<(Round, [Side; 2]), Error> {
    let request = Request::default();
    let [left, right] = planned.subjects.map(|subject| Compiler::new(library, subject, &request));
    let (mut compilers, mut refusals) = ([left?, right?], <[Refusals; 2]>::default());
    for _ in 0..MOST_ROUNDS {
        let round = planned.round(&mut refusals);
        let codes = [0, 1].map(|side| planned.generate(side, &round, &refusals[side]));
        let runs = [compilers[0].start(&codes[0])?, compilers[1].start(&codes[1])?];
        for (side, run) in runs.into_iter().enumerate() {
            compilers[side].finish(run, &codes[side], &mut refusals[side])?;
        }
        if compilers.iter().all(|compiler| compiler.accepted.is_some()) {
            let [left, right] = compilers.map(Compiler::into_side);
            return Ok((round, [left?, right?]));
        }
    }
    Err(Error::Internal(format!("the drivers still do not compile after {MOST_ROUNDS} rounds")))
}

impl<'a> Compiler<'a> {
    fn new(library: &'a Library, subject: &'a Subject, request: &'a Request) -> Result<Compiler<'a>, Error> {
        let builder = Builder { library, unit: &subject.unit, request, scratch: Scratch::new()? };
        let shadow = Shadow::new(builder.scratch.path(), &subject.krate, &subject.unit.base, subject.needs_neighbours)?;
        Ok(Compiler { subject, builder, shadow, accepted: None })
    }

    /// Starts nothing if this code has compiled already.
    fn start(&mut self, code: &Code) -> Result<Option<Run>, Error> {
        if self.accepted == Some(text_of(code)) {
            return Ok(None);
        }
        self.accepted = None;
        self.shadow.write(&self.subject.krate, code)?;
        Run::start(&mut self.builder.engine_command(&self.shadow)).map(Some)
    }

    /// Adds to the refusals what the errors point at, or fails if they are none of ours.
    fn finish(&mut self, run: Option<Run>, code: &Code, refusals: &mut Refusals) -> Result<(), Error> {
        let Some(Outcome::Failure(diagnostics)) = run.map(Run::finish).transpose()? else {
            self.accepted = Some(text_of(code));
            return Ok(());
        };
        let key_at =
            |(file, line): (&str, usize)| code.get(&generated_module(file)?)?.keys.get(line.checked_sub(1)?)?.clone();
        let key = |error: &Diagnostic| error.places().into_iter().find_map(key_at);
        let errors = || diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        if errors().any(|error| key(error).is_none()) {
            self.builder.check_original()?;
        }
        let before = refusals.len();
        for error in errors() {
            key(error).map(|key| refusals.entry(key).or_insert_with(|| error.summary()));
        }
        if refusals.len() == before { Err(self.builder.compile_error(&diagnostics)) } else { Ok(()) }
    }

    fn into_side(self) -> Result<Side, Error> {
        let Subject { unit, krate, .. } = self.subject;
        let Emitted { ir, files } = self.builder.emitted(&self.shadow, krate)?;
        let own = Arc::new(Module::parse(ir).map_err(unreadable)?);
        let paths = krate.files.iter().map(|file| &file.path).chain(&files).filter(|_| !self.subject.is_foreign());
        let (command, path) = (self.builder.native_command(&self.shadow), self.builder.output(BINARY));
        Ok(Side {
            modules: [own].into_iter().chain(unit.dependencies.clone()).collect(),
            files: paths.map(|path| file_key(&unit.show(path))).collect(),
            source: self.accepted.unwrap_or_default(),
            binary: Binary::new(command, path, self.builder.scratch),
        })
    }
}

fn text_of(code: &Code) -> String {
    code.values().map(|module| &*module.text).collect()
}
