//! `--fix`: a repair of a function that can panic.

mod draft;
mod original;
mod sameness;

use super::arguments::Arguments;
use super::demands::Demands;
use super::judge::{Trial, or_reject, witnesses};
use super::outcome::{Accepted, Outcome, Product};
use super::prover::Prover;
use super::{guard, pick_code, rules};
use crate::files;
use crate::llm::{Judgement, Model, Rejection, Task, fenced};
use crate::report::FunctionResult;
use anyhow::{Context, anyhow, bail, ensure};
use draft::Draft;
use original::Original;
use quote::ToTokens;
use sameness::Sameness;
use std::path::{Path, PathBuf};

const SHAPE: &str = "Give only the repaired function, with its signature unchanged, and put any import or helper inside \
    its body. Wherever the old code does not panic, yours must return the same and change the same. A macro call, an \
    import or a path that the old code has may be kept as it is.";

/// A file's text before and after a repair.
pub struct Change {
    pub path: PathBuf,
    old: String,
    new: String,
}

/// The file under repair, and the copy in which repairs are tried.
struct Bench<'a> {
    arguments: &'a Arguments,
    demands: &'a Demands,
    path: &'a Path,
    draft: Draft,
    folder: PathBuf,
}

pub fn run(path: &Path, arguments: &Arguments, demands: &Demands, model: &mut Model) -> anyhow::Result<Outcome> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let draft = Draft::of(path)?;
    let folder = draft.file().parent().context("a file is in a folder")?.to_owned();
    let bench = Bench { arguments, demands, path, draft, folder };
    bench.draft.write(&text)?;
    let diagnosis = bench.diagnose(arguments.function.as_deref().unwrap_or_default())?;
    let own_name = diagnosis.name.rsplit("::").next().unwrap_or_default().trim_start_matches("r#");
    demands.require_examples_of(own_name)?;
    if diagnosis.panics.is_empty() {
        let accepted = Some(bench.leave_as_it_is(&diagnosis, &text)?);
        return Ok(Outcome { accepted, rejections: Vec::new(), usage: model.usage() });
    }

    let original = Original::parse(text, own_name, diagnosis.line as usize)
        .with_context(|| format!("cannot repair {}", path.display()))?;
    guard::admit_signature(original.signature())
        .map_err(|why| anyhow!("no repair of `{}` could keep its signature: {why}", diagnosis.name))?;
    let sameness = Sameness::new(bench.prover(), &bench.draft, &diagnosis)
        .with_context(|| format!("no repair of `{}` could be proved to keep its behaviour", diagnosis.name))?;
    let request = bench.request(&original, &diagnosis);
    let task = Task { rules: &rules(SHAPE), request: &request, language: "rust", rounds: arguments.rounds };
    let rounds = model.propose(&task, pick_code, |code| bench.judge(code, &original, &diagnosis.name, &sameness))?;
    Ok(Outcome { accepted: rounds.accepted, rejections: rounds.rejections, usage: model.usage() })
}

impl Bench<'_> {
    /// What `check` says of the one function in the file that `pattern` names.
    fn diagnose(&self, pattern: &str) -> anyhow::Result<FunctionResult> {
        let report = self.trial(pattern).check(&[], &[])?.map_err(|rejection| anyhow!(rejection.reason))?;
        let (mut here, elsewhere): (Vec<_>, Vec<_>) =
            report.results.into_iter().partition(|result| self.folder.join(&result.path) == self.draft.file());
        let names = |results: &[FunctionResult]| results.iter().map(|it| format!("`{}`", it.name)).collect::<Vec<_>>();
        if let Some(exact) = here.iter().position(|result| result.name == pattern) {
            return Ok(here.swap_remove(exact));
        }
        match here.len() {
            1 => Ok(here.remove(0)),
            0 => {
                bail!("{} is not in {}; give the file that holds it", names(&elsewhere).join(", "), self.path.display())
            }
            _ => bail!("`{pattern}` could be any of {}; give more of its path", names(&here).join(", ")),
        }
    }

    /// With no panic, a repair could change nothing.
    fn leave_as_it_is(&self, diagnosis: &FunctionResult, text: &str) -> anyhow::Result<Accepted> {
        let function = diagnosis.name.clone();
        self.draft.write(&self.with_examples(text))?;
        let proof =
            self.trial(&function).judge(&Default::default())?.map_err(|Rejection { outcome, reason, .. }| {
                anyhow!("no panic was found in `{function}`, and --fix mends only panics. It is {outcome}: {reason}")
            })?;
        Ok(Accepted { function, proof, product: Product::Nothing })
    }

    fn request(&self, original: &Original, diagnosis: &FunctionResult) -> String {
        let owner = original.owner().map(|owner| format!(", which is in `{owner}`")).unwrap_or_default();
        let source = fenced("rust", &original.source());
        let mut request = format!("Repair this function{owner}:\n{source}\n\nIt can panic:\n{}", witnesses(diagnosis));
        let context = original.context();
        if !context.is_empty() {
            request += &format!("\n\nIt uses these, which stay as they are:\n{}", fenced("rust", &context.join("\n")));
        }
        if let Some(wish) = &self.arguments.specification {
            request += &format!("\n\nThe user adds: {wish}");
        }
        request + &self.demands.describe()
    }

    fn judge(
        &self,
        code: &str,
        original: &Original,
        function: &str,
        sameness: &Sameness,
    ) -> anyhow::Result<Judgement<Accepted>> {
        let admitted = guard::admit_replacement(code, original.signature(), &original.precedent());
        let replacement = or_reject!(admitted.map_err(|why| Rejection::new("REFUSED", why)));
        let new = original.with_replacement(code, &replacement);
        self.draft.write(&self.with_examples(&new))?;
        let trial = self.trial(function);
        let mut proof = or_reject!(trial.judge(&guard::words(replacement.to_token_stream()))?);

        self.draft.write(&new)?;
        or_reject!(sameness.prove(&mut proof)?);
        let change = Change { path: self.path.to_owned(), old: original.text().to_owned(), new };
        change.require_unchanged()?;
        Ok(Ok(Accepted { function: function.to_owned(), proof, product: Product::Repair(change) }))
    }

    fn trial<'t>(&'t self, function: &'t str) -> Trial<'t> {
        let file = Path::new(".").join(self.draft.real_file().file_name().unwrap_or_default());
        Trial {
            prover: self.prover(),
            source: vec![file.to_string_lossy().into_owned()],
            function,
            demands: self.demands,
        }
    }

    fn prover(&self) -> Prover<'_> {
        Prover { folder: &self.folder, limits: self.arguments.limits, features: &self.arguments.features }
    }

    fn with_examples(&self, text: &str) -> String {
        format!("{text}\n{}", self.demands.example_functions())
    }
}

impl Change {
    /// For `git apply` or `patch -p1`.
    pub fn diff(&self) -> String {
        let path = files::shorten(&self.path).to_string_lossy();
        let path = path.trim_start_matches('/');
        let diff = similar::TextDiff::from_lines(&self.old, &self.new);
        diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
    }

    pub fn apply(&self) -> anyhow::Result<()> {
        self.require_unchanged()?;
        let real = self.path.canonicalize()?;
        let permissions = real.metadata()?.permissions();
        ensure!(!permissions.readonly(), "{} is read-only", self.path.display());
        files::write(&real, &self.new)?;
        Ok(std::fs::set_permissions(real, permissions)?)
    }

    fn require_unchanged(&self) -> anyhow::Result<()> {
        let is_same = std::fs::read(&self.path).is_ok_and(|now| now == self.old.as_bytes());
        ensure!(is_same, "{} was changed during the repair, and is left as it is; run again", self.path.display());
        Ok(())
    }
}
