//! The two formats: Anthropic's Messages and OpenAI's chat completions.

use crate::secrets::Secrets;
use crate::{Answer, Error, Prompt, Tokens};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Messages,
    /// `limit` is the name of the field that caps the answer.
    Chat {
        limit: &'static str,
    },
}

/// The body of an error, which has one shape in both formats.
pub(crate) struct Complaint {
    pub(crate) message: String,
    /// The account has run out, which has the status of a rate limit but does not pass.
    pub(crate) is_out_of_credit: bool,
}

impl Format {
    pub(crate) fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("content-type", "application/json".to_owned())];
        match self {
            Format::Messages => {
                headers.push(("anthropic-version", "2023-06-01".to_owned()));
                headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
            }
            Format::Chat { .. } => headers.extend(key.map(|key| ("authorization", format!("Bearer {key}")))),
        }
        headers
    }

    /// No temperature is set, since reasoning models reject it.
    pub(crate) fn request(self, model: Option<&str>, max_tokens: u32, prompt: Prompt) -> Value {
        let user = json!({"role": "user", "content": prompt.user});
        let mut request = match self {
            Format::Messages => json!({"max_tokens": max_tokens, "system": prompt.system, "messages": [user]}),
            Format::Chat { limit } => {
                json!({limit: max_tokens, "messages": [{"role": "system", "content": prompt.system}, user]})
            }
        };
        if let Some(model) = model {
            request["model"] = model.into();
        }
        request
    }

    /// Reads the body of a response whose status says that all is well.
    pub(crate) fn reply(self, body: &str, secrets: &Secrets) -> Result<(Answer, Tokens), Error> {
        let malformed = |what: &str| Error::Malformed(format!("{what}: {}", Complaint::read(body, secrets).message));
        if body.trim().is_empty() {
            // DeepSeek sends blank lines while a request waits, and in the end may close the connection.
            return Err(Error::Interrupted("the reply has no body".to_owned()));
        }
        let reply: Value = serde_json::from_str(body).map_err(|_| malformed("it is not JSON"))?;
        if !reply["error"].is_null() {
            // A gateway that has already sent its status reports a failure in this way.
            return Err(Error::Interrupted(Complaint::read(body, secrets).message));
        }
        let (answer, input, output) = match self {
            Format::Messages if !reply["content"].is_array() => return Err(malformed("it has no `content`")),
            Format::Messages => (message(&reply, secrets)?, "input_tokens", "output_tokens"),
            Format::Chat { .. } => {
                let choice = reply["choices"].get(0).filter(|choice| choice["message"].is_object());
                let choice = choice.ok_or_else(|| malformed("it has no message in `choices`"))?;
                (completion(choice, secrets)?, "prompt_tokens", "completion_tokens")
            }
        };
        let count = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
        Ok((answer, Tokens { input: count(input), output: count(output) }))
    }
}

impl Complaint {
    /// A proxy's page of HTML is quoted as it is.
    pub(crate) fn read(body: &str, secrets: &Secrets) -> Complaint {
        let parsed: Option<Value> = serde_json::from_str(body).ok();
        let error = parsed.as_ref().map_or(&Value::Null, |parsed| &parsed["error"]);
        let message = match (error["message"].as_str().or(error.as_str()), error["type"].as_str()) {
            (Some(message), Some(kind)) => format!("{kind}: {message}"),
            (Some(message), None) => message.to_owned(),
            (None, _) if body.trim().is_empty() => "no reason was given".to_owned(),
            // Writing it anew undoes escapes, behind which a key would not be recognised.
            (None, _) => parsed.as_ref().map_or(body.to_owned(), Value::to_string),
        };
        let codes = [&error["code"], &error["type"], &error["details"]["error_code"]];
        let is_out_of_credit = codes
            .iter()
            .any(|code| matches!(code.as_str(), Some("insufficient_quota" | "enforced_spend_limit_reached")));
        Complaint { message: secrets.quote(&message), is_out_of_credit }
    }
}

fn message(reply: &Value, secrets: &Secrets) -> Result<Answer, Error> {
    match reply["stop_reason"].as_str() {
        Some("end_turn" | "stop_sequence") | None => Ok(Answer::Text(text(&reply["content"]))),
        Some("max_tokens" | "model_context_window_exceeded") => Ok(Answer::Truncated),
        Some("refusal") => {
            let why = reply["stop_details"]["explanation"].as_str().unwrap_or("no reason was given");
            Err(Error::Refused(secrets.quote(why)))
        }
        Some(other) => Err(unexpected_stop(other, secrets)),
    }
}

fn completion(choice: &Value, secrets: &Secrets) -> Result<Answer, Error> {
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
        return Err(Error::Refused(secrets.quote(refusal)));
    }
    match choice["finish_reason"].as_str() {
        Some("stop" | "eos" | "") | None => Ok(Answer::Text(text(&choice["message"]["content"]))),
        Some("length") => Ok(Answer::Truncated),
        Some("content_filter") => Err(Error::Refused("the provider's content filter stopped it".to_owned())),
        Some(why @ ("insufficient_system_resource" | "aborted" | "error")) => Err(Error::Interrupted(why.to_owned())),
        Some(other) => Err(unexpected_stop(other, secrets)),
    }
}

/// No tool is offered, so no turn should end in a call of one or in a pause.
fn unexpected_stop(reason: &str, secrets: &Secrets) -> Error {
    Error::Malformed(format!("the model stopped for the reason `{}`", secrets.quote(reason)))
}

/// Content is a string, or blocks of which some are text and others thoughts.
fn text(content: &Value) -> String {
    let Some(blocks) = content.as_array() else { return content.as_str().unwrap_or_default().to_owned() };
    blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str()).collect()
}
