//! What the commands that ask a language model share: the flags that choose one, and the rounds of repair.

mod flags;
mod rounds;

pub use flags::Flags;
pub use rounds::{Judgement, Rejection, Task};

use crate::terminal;
use serde::Serialize;
use surety_llm::{Answer, Client, Prompt, Retry};

pub struct Model {
    client: Client,
    has_asked: bool,
}

/// Who wrote something, and at what cost.
#[derive(Clone, Debug, Serialize)]
pub struct Usage {
    pub provider: &'static str,
    pub model: Option<String>,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Model {
    /// The first question tells the user where it goes.
    pub fn ask(&mut self, system: &str, user: &str) -> anyhow::Result<Answer> {
        if !std::mem::replace(&mut self.has_asked, true) {
            terminal::note(&match self.client.address() {
                Some(address) => {
                    format!("asking {} at {address}", self.client.model().as_deref().unwrap_or("the model"))
                }
                None => "asking the model's command".to_owned(),
            });
        }
        let mut announce = |Retry { cause, wait }: &Retry| {
            terminal::warning(&format!("{cause}; trying again in {:.1} s", wait.as_secs_f64()));
        };
        Ok(self.client.ask(Prompt { system, user }, &mut announce)?)
    }

    pub fn usage(&self) -> Usage {
        let tokens = self.client.tokens();
        let (provider, model) = (self.client.provider(), self.client.model());
        Usage { provider, model, input_tokens: tokens.input, output_tokens: tokens.output }
    }
}

impl Usage {
    /// The model's name, for a label on what it wrote.
    pub fn author(&self) -> String {
        self.model.as_ref().map_or("a language model".to_owned(), |name| format!("a language model ({name})"))
    }
}

/// `text` in a Markdown fence that nothing in it can close.
pub fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

#[cfg(test)]
mod tests {
    #[test]
    fn fenced_text_comes_back_whole() {
        let text = "a\n```\nb\n````\n";
        assert_eq!(surety_llm::code_blocks(&super::fenced("text", text)), [text]);
    }
}
