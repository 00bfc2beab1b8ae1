//! Asks a language model one question, over HTTP or through a command. What the answer is worth is not decided here.
//!
//! No key leaves this crate, other than in the header of a request to the address that the user chose.

mod address;
mod command;
mod error;
mod fences;
mod http;
mod provider;
mod retry;
mod secrets;
mod wire;

pub use error::Error;
pub use fences::code_blocks;
pub use provider::Provider;
pub use retry::Retry;
pub use secrets::key_variables;

use secrets::Secrets;
use std::time::Duration;

/// Where a model is, and how patient to be with it.
#[derive(Clone, Debug)]
pub struct Settings {
    pub source: Source,
    /// For each attempt.
    pub timeout: Duration,
    /// The attempts that may follow a passing failure.
    pub retries: u32,
    /// The longest answer.
    pub max_tokens: u32,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// What is `None` comes from the provider's own variables or defaults.
    Api { provider: Provider, model: Option<String>, address: Option<String> },
    /// A shell command that reads the prompt and prints the answer.
    Command(String),
}

#[derive(Clone, Copy, Debug)]
pub struct Prompt<'a> {
    /// The rules, which stay the same from one question to the next.
    pub system: &'a str,
    pub user: &'a str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Text(String),
    /// The model reached a limit on tokens. What it wrote is dropped, since a part may look like a whole.
    Truncated,
    Empty,
}

/// What the answers so far have cost, by the provider's count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

pub struct Client {
    channel: Channel,
    secrets: Secrets,
    tokens: Tokens,
}

enum Channel {
    Http(Box<http::Endpoint>),
    Command { line: String, timeout: Duration },
}

/// Looks up a variable of the environment.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The process's own environment, in which an empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Client {
    /// Checks the settings, and sends nothing.
    pub fn new(settings: &Settings, environment: Environment) -> Result<Client, Error> {
        let secrets = Secrets::read(environment);
        let channel = match &settings.source {
            Source::Command(line) => Channel::Command { line: line.clone(), timeout: settings.timeout },
            Source::Api { provider, model, address } => {
                let target = provider.target(model.clone(), address.clone(), environment)?;
                Channel::Http(Box::new(http::Endpoint::new(target, settings, environment)?))
            }
        };
        Ok(Client { channel, secrets, tokens: Tokens::default() })
    }

    /// `on_retry` hears of each passing failure, before the wait.
    pub fn ask(&mut self, prompt: Prompt, on_retry: &mut dyn FnMut(&Retry)) -> Result<Answer, Error> {
        let secrets = &self.secrets;
        let (system, user) = (secrets.hide_in_text(prompt.system), secrets.hide_in_text(prompt.user));
        let prompt = Prompt { system: &system, user: &user };
        let answer = match &self.channel {
            Channel::Command { line, timeout } => command::ask(line, prompt, *timeout, secrets)?,
            Channel::Http(endpoint) => {
                let (answer, tokens) = endpoint.ask(prompt, secrets, on_retry)?;
                self.tokens.input = self.tokens.input.saturating_add(tokens.input);
                self.tokens.output = self.tokens.output.saturating_add(tokens.output);
                answer
            }
        };
        let Answer::Text(text) = answer else { return Ok(answer) };
        let text = secrets.hide_in_text(fences::without_thoughts(&text));
        Ok(if text.trim().is_empty() { Answer::Empty } else { Answer::Text(text) })
    }

    /// The provider's name, or `command`.
    pub fn provider(&self) -> &'static str {
        self.target().map_or("command", |target| target.provider.name())
    }

    pub fn model(&self) -> Option<String> {
        self.target()?.model.as_deref().map(|model| self.secrets.hide_in_text(model))
    }

    /// Where requests go. A command's text is never given out, since it may hold a key.
    pub fn address(&self) -> Option<String> {
        self.target().map(|target| self.secrets.hide_in_text(&target.address.to_string()))
    }

    pub fn tokens(&self) -> Tokens {
        self.tokens
    }

    fn target(&self) -> Option<&provider::Target> {
        match &self.channel {
            Channel::Http(endpoint) => Some(&endpoint.target),
            Channel::Command { .. } => None,
        }
    }
}
