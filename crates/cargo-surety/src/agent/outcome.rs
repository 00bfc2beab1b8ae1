//! The end of a run, as text and as JSON.

use super::fix::Change;
use super::judge::Proof;
use crate::llm::{Rejection, Usage};
use crate::terminal::{count, escape, escape_lines};
use serde_json::{Value, json};

/// Without it, a comment of the model's could pass for one more thing that was shown.
const END_OF_SUMMARY: &str = "// All that follows is the model's text, comments included.";

pub struct Outcome {
    pub accepted: Option<Accepted>,
    pub rejections: Vec<Rejection>,
    pub usage: Usage,
}

pub struct Accepted {
    pub function: String,
    pub proof: Proof,
    pub product: Product,
}

pub enum Product {
    /// A whole file.
    Code(String),
    Repair(Change),
    /// The function needs no repair.
    Nothing,
}

impl Outcome {
    /// Code comes under comments, so that the whole is a Rust file. Tools that apply a diff skip the text before it.
    pub fn text(&self) -> String {
        let Some(accepted) = &self.accepted else { return self.failure() };
        let summary = |margin| self.summary(accepted, margin);
        match &accepted.product {
            Product::Code(code) => format!("{}{END_OF_SUMMARY}\n\n{}\n", summary("// "), code.trim()),
            Product::Repair(change) => format!("{}\n{}", summary(""), change.diff()),
            Product::Nothing => summary(""),
        }
    }

    pub fn json(&self) -> Value {
        let mut document = json!({
            "verdict": if self.accepted.is_some() { "VERIFIED" } else { "UNVERIFIED" },
            "rounds": self.rounds(),
            "rejections": self.rejections,
            "model": self.usage,
        });
        if let Some(Accepted { function, proof, product }) = &self.accepted {
            document["function"] = json!(function);
            document["bounds"] = json!(proof.bounds);
            document["claims"] = json!(proof.claims);
            document["assumes"] = json!(proof.assumes);
            match product {
                Product::Code(code) => document["code"] = json!(code),
                Product::Repair(change) => document["diff"] = json!(change.diff()),
                Product::Nothing => document["diff"] = json!(""),
            }
        }
        document
    }

    fn rounds(&self) -> usize {
        let is_answer = |accepted: &Accepted| !matches!(accepted.product, Product::Nothing);
        self.rejections.len() + usize::from(self.accepted.as_ref().is_some_and(is_answer))
    }

    fn summary(&self, Accepted { proof, product, .. }: &Accepted, margin: &str) -> String {
        let mut lines = vec![match product {
            Product::Nothing => "VERIFIED as it stands, so no model was asked. Shown:".to_owned(),
            _ => format!("VERIFIED in round {}. Written by {}. Shown:", self.rounds(), self.usage.author()),
        }];
        lines.extend(proof.claims.iter().map(|claim| format!("  {claim}")));
        if !proof.assumes.is_empty() {
            lines.push("Assumed:".to_owned());
            lines.extend(proof.assumes.iter().map(|assumption| format!("  {assumption}")));
        }
        lines.iter().map(|line| format!("{margin}{}\n", escape(line))).collect()
    }

    /// Rejected code is not shown here, where it could be taken for the result.
    fn failure(&self) -> String {
        let mut text = format!("UNVERIFIED: no answer was accepted in {}\n", count(self.rounds(), "round"));
        if let Some(last) = self.rejections.last() {
            text += &format!("The last was {}: {}\n", last.outcome, escape_lines(&last.reason));
        }
        text
    }
}
