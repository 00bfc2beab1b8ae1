//! Why there is no answer. Text from outside has had its keys hidden before it is put here.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the provider `{provider}` needs a key in {variable}")]
    NoKey { provider: &'static str, variable: &'static str },
    #[error("{variable} holds a character that no key has")]
    MalformedKey { variable: &'static str },
    #[error("the provider `{provider}` needs the name of a model")]
    NoModel { provider: &'static str },
    #[error("the provider `{provider}` needs an address")]
    NoAddress { provider: &'static str },
    /// The address is not repeated, since what is wrong with it may be a password.
    #[error("the model's address {0}")]
    BadAddress(&'static str),
    #[error("the key in {variable} would travel unencrypted; use an https address, or unset it")]
    ExposedKey { variable: &'static str },
    #[error("cannot read the certificates that SSL_CERT_FILE names: {0}")]
    Certificates(String),

    #[error("cannot reach the model: {0}")]
    Unreachable(String),
    #[error("the model did not answer within {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("the provider answered with status {status}: {message}")]
    Rejected { status: u16, message: String },
    #[error("the provider answered with a redirect (status {0}), which is not followed; give the final address")]
    Redirected(u16),
    #[error("the provider broke off the answer: {0}")]
    Interrupted(String),
    #[error("the provider's reply is not understood: {0}")]
    Malformed(String),
    #[error("the model refused to answer: {0}")]
    Refused(String),
    #[error("{cause}; it asks for a wait of {} s, so try again later", wait.as_secs())]
    LongWait { cause: Box<Error>, wait: Duration },
    #[error("{last} (after {attempts} attempts)")]
    GaveUp { last: Box<Error>, attempts: u32 },

    #[error("the model's command {0}")]
    Command(String),
    #[error(transparent)]
    Process(#[from] surety_process::Error),
}
