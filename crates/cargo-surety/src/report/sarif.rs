//! Findings as SARIF 2.1.0, which code scanning services read.

use super::baseline::Key;
use super::{Gate, Report, Verdict, json};
use serde_json::{Value, json};

const RULES: [(Verdict, &str); 5] = [
    (Verdict::Bug, "The function can panic"),
    (Verdict::Violated, "The function violates the property"),
    (Verdict::Unguarded, "The function overflows with large integers"),
    (Verdict::Inconclusive, "The function was neither proved safe nor shown to have a bug"),
    (Verdict::Unsupported, "The function uses something that Surety has no model of"),
];

pub fn render(report: &Report, gate: Gate) -> String {
    let findings = report.findings();
    let panics = findings.iter().map(|finding| {
        let site = &finding.panic.site;
        let mut region = json!({ "startLine": site.line.max(1), "startColumn": site.column.max(1) });
        if let Some(source) = site.source() {
            region["snippet"] = json!({ "text": source });
        }
        json!({
            "ruleId": finding.verdict(),
            "level": if gate.is_tripped_by(finding.function) { "error" } else { "warning" },
            "message": message(&finding.description()),
            "locations": [location(&site.path, region, &finding.function.name)],
            "partialFingerprints": { "surety/v1": Key::of(finding.function, finding.panic).digest() },
        })
    });
    let undecided = report.results.iter().filter(|result| result.verdict.is_undecided() && !result.baselined);
    let undecided = undecided.map(|result| {
        json!({
            "ruleId": result.verdict,
            "level": if gate.is_tripped_by(result) { "error" } else { "note" },
            "message": message(&format!("`{}`: {}", result.name, result.detail())),
            "locations": [location(&result.path, json!({ "startLine": result.line.max(1) }), &result.name)],
        })
    });
    let rules = RULES.map(|(id, text)| json!({ "id": id, "shortDescription": { "text": text } }));
    let errors: Vec<_> =
        report.errors.iter().map(|text| json!({ "level": "error", "message": message(text) })).collect();
    json::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Surety", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": errors.is_empty(), "toolExecutionNotifications": errors }],
            "columnKind": "unicodeCodePoints",
            "results": panics.chain(undecided).collect::<Vec<_>>(),
        }],
    }))
}

/// SARIF reads `[text](target)` in a message as a link, unless the bracket is escaped.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn location(path: &str, region: Value, function: &str) -> Value {
    json!({
        "physicalLocation": { "artifactLocation": { "uri": uri(path) }, "region": region },
        "logicalLocations": [{ "fullyQualifiedName": function, "kind": "function" }],
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &path.bytes().map(encode).collect::<String>()
}
