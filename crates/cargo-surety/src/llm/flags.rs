//! Choosing a model. Only flags and variables can: a project's files must not say where a key goes, or what is run.

use super::Model;
use crate::check::Seconds;
use anyhow::{anyhow, bail, ensure};
use std::fmt::Display;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;
use surety_llm::{Client, Error, Provider, Settings, Source, variable};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const DEFAULT_RETRIES: u32 = 2;
const DEFAULT_MAX_TOKENS: u32 = 8192;

const HOW_TO_CHOOSE: &str = "this needs a language model, and none is set. Nothing was sent. Give one of:
  --llm-provider anthropic --llm-model NAME    with the key in ANTHROPIC_API_KEY
  --llm-provider openai --llm-model NAME       with the key in OPENAI_API_KEY
  --llm-provider deepseek --llm-model NAME     with the key in DEEPSEEK_API_KEY
  --llm-url URL [--llm-model NAME]             any OpenAI-compatible server, such as llama.cpp or Ollama
  --llm-command CMD                            a command that reads a prompt and prints an answer
or set SURETY_LLM_PROVIDER, SURETY_LLM_MODEL, SURETY_LLM_URL or SURETY_LLM_COMMAND";

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Language model (each flag has a variable, such as SURETY_LLM_PROVIDER)")]
#[group(id = "llm")]
pub struct Flags {
    /// anthropic, openai, deepseek, or compatible for any other server with OpenAI's format
    #[arg(long, global = true, value_name = "NAME")]
    llm_provider: Option<Provider>,
    /// The model, as its provider names it
    #[arg(long, global = true, value_name = "NAME")]
    llm_model: Option<String>,
    /// The server's address. Without a provider it means `compatible`
    #[arg(long, global = true, value_name = "URL")]
    llm_url: Option<String>,
    /// A shell command that reads a prompt on standard input and prints an answer
    #[arg(long, global = true, value_name = "CMD", conflicts_with_all = ["llm_provider", "llm_url"])]
    llm_command: Option<String>,
    /// Most time for one answer [default: 300]
    #[arg(long, global = true, value_name = "SECONDS")]
    llm_timeout: Option<Seconds>,
    /// How often to send again after overload, a rate limit or a time-out [default: 2]
    #[arg(long, global = true, value_name = "N")]
    llm_retries: Option<u32>,
    /// Most tokens of one answer [default: 8192]
    #[arg(long, global = true, value_name = "N")]
    llm_max_tokens: Option<NonZeroU32>,
}

impl Flags {
    /// Checks the settings, and sends nothing.
    pub fn model(&self) -> anyhow::Result<Model> {
        let settings = Settings {
            source: self.source()?,
            timeout: setting(&self.llm_timeout, "SURETY_LLM_TIMEOUT")?.map_or(DEFAULT_TIMEOUT, |seconds| seconds.0),
            retries: setting(&self.llm_retries, "SURETY_LLM_RETRIES")?.unwrap_or(DEFAULT_RETRIES),
            max_tokens: setting(&self.llm_max_tokens, "SURETY_LLM_MAX_TOKENS")?.map_or(DEFAULT_MAX_TOKENS, u32::from),
        };
        let client = Client::new(&settings, &variable).map_err(|error| match error {
            Error::NoModel { .. } => anyhow!("{error}; give --llm-model, or set SURETY_LLM_MODEL"),
            Error::NoAddress { .. } => anyhow!("{error}; give --llm-url, or set SURETY_LLM_URL"),
            error => error.into(),
        })?;
        Ok(Model { client, has_asked: false })
    }

    fn source(&self) -> anyhow::Result<Source> {
        if let Some(line) = &self.llm_command {
            ensure!(!line.trim().is_empty(), "--llm-command is empty");
            return Ok(Source::Command(line.clone()));
        }
        let provider = setting(&self.llm_provider, "SURETY_LLM_PROVIDER")?;
        let address = setting(&self.llm_url, "SURETY_LLM_URL")?;
        let flags_choose = self.llm_provider.is_some() || self.llm_url.is_some();
        let command = variable("SURETY_LLM_COMMAND").filter(|_| !flags_choose);
        match (command, provider.is_some() || address.is_some()) {
            (None, false) => bail!(HOW_TO_CHOOSE),
            (Some(_), true) => bail!("SURETY_LLM_COMMAND is set beside a provider or an address; unset one of them"),
            (Some(line), false) => Ok(Source::Command(line)),
            (None, true) => {
                self.refuse_mixed_choice(provider)?;
                let model = setting(&self.llm_model, "SURETY_LLM_MODEL")?;
                Ok(Source::Api { provider: provider.unwrap_or(Provider::Compatible), model, address })
            }
        }
    }

    /// The variables may have been set for another service than the flags name, which must not get this one's key.
    fn refuse_mixed_choice(&self, provider: Option<Provider>) -> anyhow::Result<()> {
        let Some(provider) = provider.filter(|provider| *provider != Provider::Compatible) else { return Ok(()) };
        let (name, key, standing_address) = (provider.name(), provider.key_variable(), variable("SURETY_LLM_URL"));
        let is_standing = variable("SURETY_LLM_PROVIDER").is_some_and(|standing| standing.parse() == Ok(provider));
        match &self.llm_url {
            Some(address) if self.llm_provider.is_none() && standing_address.as_ref() != Some(address) => bail!(
                "SURETY_LLM_PROVIDER is `{name}`, so {key} would go to the address of --llm-url; give --llm-provider too"
            ),
            None if standing_address.is_some() && !is_standing => {
                bail!("{key} would go to the address in SURETY_LLM_URL; unset that, or give --llm-url too")
            }
            _ => Ok(()),
        }
    }
}

/// The flag, or else its variable.
fn setting<T: Clone + FromStr<Err: Display>>(flag: &Option<T>, name: &str) -> anyhow::Result<Option<T>> {
    if flag.is_some() {
        return Ok(flag.clone());
    }
    variable(name).map(|text| text.parse().map_err(|error| anyhow!("{name}: {error}"))).transpose()
}
