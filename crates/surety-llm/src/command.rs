//! A model behind a shell command.

use crate::secrets::Secrets;
use crate::{Answer, Error, Prompt};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use surety_process::{Child, Scratch};

const MOST_BYTES: u64 = 4 << 20;

/// The prompt goes to standard input, and is never part of the command.
pub(crate) fn ask(line: &str, prompt: Prompt, timeout: Duration, secrets: &Secrets) -> Result<Answer, Error> {
    // A pipe would stay open in a server that the command starts and leaves running.
    let scratch = Scratch::new()?;
    let (answer, complaints) = (scratch.path().join("answer"), scratch.path().join("complaints"));
    let unkept = |error: std::io::Error| Error::Command(format!("has output that cannot be kept: {error}"));
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command.stdout(File::create(&answer).map_err(unkept)?).stderr(File::create(&complaints).map_err(unkept)?);

    let input = format!("{}\n\n{}\n", prompt.system, prompt.user);
    let child = Child::spawn_with_input(&mut command, input.into_bytes())?;
    let status = child.wait_within(timeout)?.ok_or(Error::TimedOut(timeout))?.status;
    if !status.success() {
        let complaints = read(&complaints).map_err(unkept)?.unwrap_or_default();
        return Err(Error::Command(format!("failed ({status}): {}", secrets.quote(&complaints))));
    }
    Ok(read(&answer).map_err(unkept)?.map_or(Answer::Truncated, Answer::Text))
}

/// Gives `None` for a file that is too long.
fn read(path: &Path) -> std::io::Result<Option<String>> {
    let mut bytes = Vec::new();
    let length = File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((length as u64 <= MOST_BYTES).then(|| String::from_utf8_lossy(&bytes).into_owned()))
}
