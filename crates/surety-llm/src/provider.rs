//! The providers, and how the settings for one become a place to send to.

use crate::address::Address;
use crate::wire::Format;
use crate::{Environment, Error};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    DeepSeek,
    /// Any other server with OpenAI's format, such as llama.cpp or Ollama.
    Compatible,
}

/// A provider with all of its settings known.
pub(crate) struct Target {
    pub(crate) provider: Provider,
    pub(crate) address: Address,
    pub(crate) model: Option<String>,
    pub(crate) key: Option<String>,
}

/// What a hosted provider needs, under the names that its own clients use.
struct Hosting {
    address: &'static str,
    address_variable: &'static str,
    model_variable: &'static str,
}

impl Provider {
    pub const ALL: [Provider; 4] = [Provider::Anthropic, Provider::OpenAi, Provider::DeepSeek, Provider::Compatible];

    pub fn name(self) -> &'static str {
        match self {
            Provider::Anthropic => "anthropic",
            Provider::OpenAi => "openai",
            Provider::DeepSeek => "deepseek",
            Provider::Compatible => "compatible",
        }
    }

    /// Each has its own, so that one provider's key never goes to another.
    pub fn key_variable(self) -> &'static str {
        match self {
            Provider::Anthropic => "ANTHROPIC_API_KEY",
            Provider::OpenAi => "OPENAI_API_KEY",
            Provider::DeepSeek => "DEEPSEEK_API_KEY",
            Provider::Compatible => "SURETY_LLM_API_KEY",
        }
    }

    pub(crate) fn format(self) -> Format {
        match self {
            Provider::Anthropic => Format::Messages,
            // OpenAI's reasoning models reject the older name of the limit, which is the one that other servers know.
            Provider::OpenAi => Format::Chat { limit: "max_completion_tokens" },
            Provider::DeepSeek | Provider::Compatible => Format::Chat { limit: "max_tokens" },
        }
    }

    pub(crate) fn target(
        self,
        model: Option<String>,
        address: Option<String>,
        environment: Environment,
    ) -> Result<Target, Error> {
        let (provider, variable) = (self.name(), self.key_variable());
        let key = environment(variable);
        let (model, address) = match self.hosting() {
            None => (model, address.ok_or(Error::NoAddress { provider })?),
            Some(_) if key.is_none() => return Err(Error::NoKey { provider, variable }),
            Some(hosting) => {
                let model = model.or_else(|| environment(hosting.model_variable)).ok_or(Error::NoModel { provider })?;
                let address = address.or_else(|| environment(hosting.address_variable));
                (Some(model), address.unwrap_or_else(|| hosting.address.to_owned()))
            }
        };
        let address = Address::parse(&address, self.format())?;
        match &key {
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => Err(Error::MalformedKey { variable }),
            Some(_) if !address.is_encrypted() && !address.is_loopback() => Err(Error::ExposedKey { variable }),
            _ => Ok(Target { provider: self, address, model, key }),
        }
    }

    fn hosting(self) -> Option<Hosting> {
        let (address, address_variable, model_variable) = match self {
            Provider::Anthropic => ("https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"),
            Provider::OpenAi => ("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_MODEL"),
            Provider::DeepSeek => ("https://api.deepseek.com/chat/completions", "DEEPSEEK_BASE_URL", "DEEPSEEK_MODEL"),
            Provider::Compatible => return None,
        };
        Some(Hosting { address, address_variable, model_variable })
    }
}

impl FromStr for Provider {
    type Err = String;

    fn from_str(name: &str) -> Result<Provider, String> {
        let found = Provider::ALL.into_iter().find(|provider| provider.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("expected one of {}", Provider::ALL.map(Provider::name).join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The address as text, or the error. Nothing is sent.
    fn resolve(provider: Provider, address: Option<&str>, variables: &[(&str, &str)]) -> String {
        let environment = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, it)| it.to_string());
        let target = provider.target(Some("m".into()), address.map(str::to_owned), &environment);
        target.map_or_else(|error| error.to_string(), |target| target.address.to_string())
    }

    #[test]
    fn hosted_providers_have_their_documented_addresses() {
        let address = |provider: Provider| resolve(provider, None, &[(provider.key_variable(), "k")]);
        assert_eq!(address(Provider::Anthropic), "https://api.anthropic.com/v1/messages");
        assert_eq!(address(Provider::OpenAi), "https://api.openai.com/v1/chat/completions");
        assert_eq!(address(Provider::DeepSeek), "https://api.deepseek.com/chat/completions");
        assert_eq!(address(Provider::Compatible), "the provider `compatible` needs an address");
    }

    #[test]
    fn a_given_address_outranks_the_providers_variable() {
        let variables = [("OPENAI_API_KEY", "k"), ("OPENAI_BASE_URL", "https://a.invalid/v1")];
        assert_eq!(resolve(Provider::OpenAi, None, &variables), "https://a.invalid/v1/chat/completions");
        let given = resolve(Provider::OpenAi, Some("https://b.invalid/v1"), &variables);
        assert_eq!(given, "https://b.invalid/v1/chat/completions");
    }

    #[test]
    fn a_key_is_neither_borrowed_nor_exposed() {
        let borrowed = resolve(Provider::DeepSeek, None, &[("OPENAI_API_KEY", "k")]);
        assert_eq!(borrowed, "the provider `deepseek` needs a key in DEEPSEEK_API_KEY");
        let plain = Some("http://a.invalid");
        assert!(resolve(Provider::Compatible, plain, &[("SURETY_LLM_API_KEY", "k")]).contains("unencrypted"));
        assert_eq!(resolve(Provider::Compatible, plain, &[]), "http://a.invalid/v1/chat/completions");
        let broken = resolve(Provider::OpenAi, None, &[("OPENAI_API_KEY", "k\nHost: b")]);
        assert_eq!(broken, "OPENAI_API_KEY holds a character that no key has");
    }
}
