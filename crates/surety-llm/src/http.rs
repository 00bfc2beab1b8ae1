//! A model behind HTTP.

use crate::provider::Target;
use crate::retry::{self, Failure, Retry};
use crate::secrets::Secrets;
use crate::wire::Complaint;
use crate::{Answer, Environment, Error, Prompt, Settings, Tokens};
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;
use ureq::http::HeaderMap;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

const MOST_BYTES: u64 = 16 << 20;

pub(crate) struct Endpoint {
    pub(crate) target: Target,
    agent: Agent,
    timeout: Duration,
    retries: u32,
    max_tokens: u32,
}

impl Endpoint {
    pub(crate) fn new(target: Target, settings: &Settings, environment: Environment) -> Result<Endpoint, Error> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its rival is a large build of C")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography);
        if let Some(path) = environment("SSL_CERT_FILE").filter(|_| target.address.is_encrypted()) {
            tls = tls.root_certs(certificates(&path)?);
        }
        let configuration = Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the prompt, and perhaps the key, to a place that the user did not choose.
            .max_redirects(0)
            .proxy(if target.address.is_loopback() { None } else { Proxy::try_from_env() })
            // A check runs between two questions, and the server may close an idle connection meanwhile.
            .max_idle_connections(0)
            .timeout_global(Some(settings.timeout))
            .user_agent(concat!("surety/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build());
        let Settings { timeout, retries, max_tokens, .. } = *settings;
        Ok(Endpoint { target, agent: configuration.build().new_agent(), timeout, retries, max_tokens })
    }

    pub(crate) fn ask(
        &self,
        prompt: Prompt,
        secrets: &Secrets,
        on_retry: &mut dyn FnMut(&Retry),
    ) -> Result<(Answer, Tokens), Error> {
        let request = self.target.provider.format().request(self.target.model.as_deref(), self.max_tokens, prompt);
        let request = request.to_string();
        retry::persist(self.retries, on_retry, || self.attempt(&request, secrets))
    }

    fn attempt(&self, request: &str, secrets: &Secrets) -> Result<(Answer, Tokens), Failure> {
        let format = self.target.provider.format();
        let mut post = self.agent.post(self.target.address.uri());
        for (name, value) in format.headers(self.target.key.as_deref()) {
            post = post.header(name, value);
        }
        let mut response = post.send(request).map_err(|error| self.broken(error, secrets))?;
        let body = response.body_mut().with_config().limit(MOST_BYTES).read_to_vec();
        let body = body.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        match response.status().as_u16() {
            200..300 => {
                let body = body.map_err(|error| self.broken(error, secrets))?;
                format.reply(&body, secrets).map_err(|error| match error {
                    Error::Interrupted(_) => Failure::passing(error),
                    _ => Failure::Lasting(error),
                })
            }
            status @ 300..400 => Err(Failure::Lasting(Error::Redirected(status))),
            status => Err(self.rejected(status, response.headers(), &body.unwrap_or_default(), secrets)),
        }
    }

    fn rejected(&self, status: u16, headers: &HeaderMap, body: &str, secrets: &Secrets) -> Failure {
        let Complaint { mut message, is_out_of_credit } = Complaint::read(body, secrets);
        let request_id = ["request-id", "x-request-id"].into_iter().find_map(|name| headers.get(name)?.to_str().ok());
        if let Some(id) = request_id {
            message += &format!(" (request {})", secrets.quote(id));
        }
        if status == 401 {
            message += &format!("; the key is read from {}", self.target.provider.key_variable());
        }
        let error = Error::Rejected { status, message };
        if is_out_of_credit { Failure::Lasting(error) } else { Failure::of_response(error, status, headers) }
    }

    /// Sorts a failure beneath HTTP.
    fn broken(&self, error: ureq::Error, secrets: &Secrets) -> Failure {
        let unreachable = Error::Unreachable(secrets.quote(&error.to_string()));
        match error {
            ureq::Error::Timeout(_) => Failure::passing(Error::TimedOut(self.timeout)),
            ureq::Error::BodyExceedsLimit(_) => {
                Failure::Lasting(Error::Malformed(format!("it is longer than {} MiB", MOST_BYTES >> 20)))
            }
            // This is how a certificate that is not trusted shows.
            ureq::Error::Io(error) if error.kind() == ErrorKind::InvalidData => Failure::Lasting(unreachable),
            ureq::Error::Io(_) | ureq::Error::ConnectionFailed | ureq::Error::HostNotFound => {
                Failure::passing(unreachable)
            }
            _ => Failure::Lasting(unreachable),
        }
    }
}

fn certificates(path: &str) -> Result<RootCerts, Error> {
    let pem = std::fs::read(path).map_err(|error| Error::Certificates(format!("{path}: {error}")))?;
    let certificates = ureq::tls::parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    match &certificates.collect::<Vec<_>>()[..] {
        [] => Err(Error::Certificates(format!("{path} holds none"))),
        certificates => Ok(RootCerts::new_with_certs(certificates)),
    }
}
