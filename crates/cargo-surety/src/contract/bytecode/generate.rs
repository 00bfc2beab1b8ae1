//! Writes one Halmos test for the constructor, and one for each function of a binding.

use super::map::{Invocation, Links};
use super::model::{FIRST_GETTER, Model};
use anyhow::ensure;
use std::collections::BTreeSet;
use surety_contract::formula::Expr;
use surety_contract::{Function, Overflow, Range, System};

const HARNESS: &str = include_str!("Harness.sol");
/// The claims that `Harness.sol` numbers, from 0.
const COMMON_CLAIMS: [&str; FIRST_GETTER] = [
    "the test itself is in order",
    "the getters do not revert",
    "it reverts where the binding does",
    "each external call is made in the state that the binding has at a `reenter`",
];

pub struct Suite {
    pub source: String,
    pub tests: Vec<Generated>,
    /// What the binding says, and the tests do not compare.
    pub unchecked: Vec<String>,
}

pub struct Generated {
    /// Its signature in Solidity.
    pub name: String,
    pub function: String,
    /// What it checks, by the value of `claim`.
    pub claims: Vec<String>,
}

/// A call is tested from states that satisfy the invariants with the indices `on_entry`.
pub fn suite(system: &System, links: &Links, on_entry: &[usize], bytecode: &str) -> anyhow::Result<Suite> {
    let bytecode = bytecode.trim_start_matches("0x");
    ensure!(!bytecode.is_empty(), "the contract is abstract, and has no bytecode");
    ensure!(
        bytecode.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "the contract links a library, which is not supported"
    );
    let mut writer = Writer { system, links, members: Vec::new(), tests: Vec::new(), unchecked: Vec::new() };
    writer.member("code() internal pure returns (bytes memory)", vec![format!("return hex\"{bytecode}\";")]);
    let observation = Model::of_call(system, links).observe("values");
    writer.member("observe() external view override returns (uint256[] memory values)", observation);
    let assumed = writer.invariants(on_entry);
    writer.constructor_test()?;
    for (function, call) in system.functions.iter().zip(&links.calls) {
        writer.function_test(function, call, &assumed)?;
    }
    let variables = system.mentioned().into_iter().filter(|index| !links.getters.contains_key(index));
    let unseen = variables.map(|index| &system.names.variables[index]).filter(|variable| variable.range != Range::Any);
    writer.unchecked.extend(unseen.map(|variable| format!("`{}` has no getter in the map", variable.name)));
    let source = format!("{HARNESS}\ncontract BindingTest is Harness {{\n{}}}\n", writer.members.join("\n"));
    Ok(Suite { source, tests: writer.tests, unchecked: writer.unchecked })
}

struct Writer<'w> {
    system: &'w System,
    links: &'w Links,
    members: Vec<String>,
    tests: Vec<Generated>,
    unchecked: Vec<String>,
}

impl Writer<'_> {
    /// Writes a function for each invariant that the getters can compute, and gives the indices of those.
    fn invariants(&mut self, indices: &[usize]) -> Vec<usize> {
        let mut written = Vec::new();
        for &index in indices {
            let invariant = &self.system.invariants[index];
            let model = Model::of_invariant(self.system, self.links, &invariant.formula.bound);
            let Some(holds) = model.expression(&invariant.formula.body) else { continue };
            let head = format!("invariant{index}(uint256 k0, uint256 k1) external view returns (bool)");
            self.member(&head, vec![format!("return {holds};")]);
            written.push(index);
        }
        written
    }

    fn constructor_test(&mut self) -> anyhow::Result<()> {
        let idle = Function {
            name: "constructor".to_owned(),
            guards: Vec::new(),
            effects: Vec::new(),
            overflow: Overflow::Reverts,
        };
        let constructor = self.system.constructor.as_ref().unwrap_or(&idle);
        let model = self.model(constructor, Model::of_constructor(self.system, self.links))?;
        let mut body = self.deployment("");
        body.push(format!("compare(predict(this.{model}.selector));"));
        self.test(constructor, body);
        Ok(())
    }

    fn function_test(&mut self, function: &Function, call: &Invocation, invariants: &[usize]) -> anyhow::Result<()> {
        let model = self.model(function, Model::of_call(self.system, self.links))?;
        let parameters = self.parameters(Some(function), call);
        let mut body = self.deployment("deployed_");
        body.push("forgetState();".to_owned());
        body.extend(self.choices(&parameters, ""));
        let assumptions = self.assumptions(&parameters, invariants);
        match self.barrier(function) {
            None => body.extend(assumptions),
            Some(barrier) => {
                body.push(format!("if (isComputedTrue(this.{barrier}.selector)) {{"));
                body.extend(assumptions.iter().map(|line| format!("    {line}")).chain(["}".to_owned()]));
            }
        }
        let selector = call.selector.map(|selector| format!("bytes4({selector:#010x})"));
        let data = selector.into_iter().chain(call.arguments.iter().map(|argument| self.word(argument)));
        body.extend([
            format!("bytes memory prediction = predict(this.{model}.selector);"),
            format!("invoke(abi.encodePacked({}), {});", Vec::from_iter(data).join(", "), self.word(&call.value)),
            "compare(prediction);".to_owned(),
        ]);
        self.test(function, body);
        Ok(())
    }

    /// Writes the guards on the state alone as a function, if there can be re-entry, and gives its name. Where a lock
    /// is held the invariants may be false, and assuming them would leave the lock itself untested.
    fn barrier(&mut self, function: &Function) -> Option<String> {
        let model = Model::of_call(self.system, self.links);
        let guards = Vec::from_iter(function.barriers().filter_map(|guard| model.expression(guard)));
        if guards.is_empty() || !self.system.calls_out() {
            return None;
        }
        let name = format!("isOpen{}", self.tests.len());
        self.member(
            &format!("{name}() external view returns (bool)"),
            vec![format!("return {};", guards.join(" && "))],
        );
        Some(name)
    }

    /// Writes the function that predicts the next test's call, and gives its name.
    fn model(&mut self, function: &Function, model: Model) -> anyhow::Result<String> {
        let (name, prediction) = (format!("model{}", self.tests.len()), model.predict(function)?);
        self.member(&format!("{name}() external view returns (Prediction memory)"), prediction.body);
        let skipped = prediction.skipped.iter();
        self.unchecked
            .extend(skipped.map(|guard| format!("`{guard}` in `{}` reads what no getter shows", function.name)));
        Ok(name)
    }

    fn deployment(&self, prefix: &str) -> Vec<String> {
        let call = &self.links.constructor;
        let mut lines = vec!["begin();".to_owned()];
        lines.extend(self.choices(&self.parameters(self.system.constructor.as_ref(), call), prefix));
        let arguments = String::from_iter(call.arguments.iter().map(|argument| format!(", {}", self.word(argument))));
        lines.push(format!("deploy(abi.encodePacked(code(){arguments}), {});", self.word(&call.value)));
        lines
    }

    /// The caller, and the parameters that the binding reads or the call passes.
    fn parameters(&self, function: Option<&Function>, call: &Invocation) -> BTreeSet<usize> {
        let is_passed = |index| call.arguments.iter().chain([&call.value]).any(|argument| argument.uses(index));
        let is_used =
            |&index: &usize| index == 0 || is_passed(index) || function.is_some_and(|function| function.uses(index));
        (0..self.system.names.parameters.len()).filter(is_used).collect()
    }

    fn choices(&self, parameters: &BTreeSet<usize>, prefix: &str) -> Vec<String> {
        let choice = |&index: &usize| {
            let parameter = &self.system.names.parameters[index];
            let Range::Bits(bits) = parameter.range else { unreachable!("strict parameters have a width") };
            format!("p[{index}] = svm.createUint({bits}, \"{prefix}{}\");", parameter.name)
        };
        parameters.iter().map(choice).collect()
    }

    /// The invariants at the accounts of the call, with each sum at least what those accounts hold.
    fn assumptions(&self, parameters: &BTreeSet<usize>, invariants: &[usize]) -> Vec<String> {
        let addresses = parameters.iter().filter(|&&index| self.system.names.parameters[index].is_address());
        let accounts = Vec::from_iter(addresses.map(|index| format!("p[{index}]")));
        let formulas = || invariants.iter().map(|&index| &self.system.invariants[index].formula);
        let parts = formulas().flat_map(|formula| formula.body.parts());
        let summed =
            BTreeSet::from_iter(parts.filter_map(|part| if let Expr::Sum(map) = part { Some(*map) } else { None }));
        let mut lines = Vec::new();
        for map in summed {
            lines.push(format!(
                "sum[{map}] = svm.createUint(256, \"sum_of_{}\");",
                self.system.names.variables[map].name
            ));
            let entries = accounts.iter().enumerate().filter(|_| self.links.getters[&map].takes_an_address());
            let entries = entries.filter_map(|(position, account)| {
                let entry = Model::of_call(self.system, self.links).read(map, std::slice::from_ref(account))?;
                let repeats = String::from_iter(
                    accounts[..position].iter().map(|earlier| format!("{account} == {earlier} ? 0 : ")),
                );
                Some(format!(" - ({repeats}{entry})"))
            });
            // The subtraction reverts, and so drops the path, where the sum is too small.
            lines.push(format!("vm.assume(sum[{map}]{} >= 0);", String::from_iter(entries)));
        }
        for (index, formula) in invariants.iter().zip(formulas()) {
            let keys = |position| if position < formula.bound.len() { &accounts[..] } else { &accounts[..1] };
            for (first, second) in keys(0).iter().flat_map(|first| keys(1).iter().map(move |second| (first, second))) {
                lines.push(format!(
                    "assumeIfComputed(abi.encodeWithSelector(this.invariant{index}.selector, {first}, {second}));"
                ));
            }
        }
        lines
    }

    fn word(&self, argument: &Expr) -> String {
        Model::of_call(self.system, self.links).expression(argument).expect("an argument is a parameter or a word")
    }

    fn test(&mut self, function: &Function, body: Vec<String>) {
        let name = format!("check_{}()", self.tests.len());
        self.member(&format!("{name} external"), body);
        let getters = self.links.getters.values().map(|getter| getter.label.clone());
        let guards = function.guards.iter().map(|guard| format!("it succeeds only if `{}` holds", guard.name));
        let claims = COMMON_CLAIMS.map(str::to_owned).into_iter().chain(getters).chain(guards).collect();
        self.tests.push(Generated { name, function: function.name.clone(), claims });
    }

    fn member(&mut self, head: &str, body: Vec<String>) {
        let body = String::from_iter(body.iter().map(|line| format!("        {line}\n")));
        self.members.push(format!("    function {head} {{\n{body}    }}\n"));
    }
}
