//! The flags that `compile_commands.json` gives a file.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Error;

const FILE_NAME: &str = "compile_commands.json";
const PATH_FLAGS: [&str; 5] = ["-I", "-isystem", "-iquote", "-idirafter", "-include"];
const MACRO_FLAGS: [&str; 2] = ["-D", "-U"];
/// The other flags that change what a program means. None of these makes clang run or write anything.
const PLAIN_FLAGS: [&str; 7] =
    ["-fwrapv", "-funsigned-char", "-fsigned-char", "-fshort-enums", "-fcommon", "-fgnu89-inline", "-fms-extensions"];

#[derive(Default)]
pub struct Commands(Vec<Command>);

#[derive(Deserialize)]
struct Command {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Commands {
    /// `path` is the file, or its folder.
    pub fn read(path: &Path) -> Result<Commands, Error> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let text = std::fs::read_to_string(&path).map_err(Error::file(&path))?;
        let mut commands: Vec<Command> = serde_json::from_str(&text).map_err(Error::file(&path))?;
        for command in &mut commands {
            command.directory = path.with_file_name("").join(&command.directory);
        }
        Ok(Commands(commands))
    }

    /// The nearest one in a folder above `source`, or in a `build` folder beside it.
    pub fn near(source: &Path) -> Result<Commands, Error> {
        let source = source.canonicalize().unwrap_or_default();
        let mut places = source.ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("build")]);
        places.find(|folder| folder.join(FILE_NAME).is_file()).map_or(Ok(Commands::default()), |f| Commands::read(&f))
    }

    /// `-DNDEBUG` is left out, since a release build would otherwise have no assertion to prove.
    pub fn flags(&self, source: &Path) -> Vec<String> {
        let source = source.canonicalize().ok();
        let is_for_source = |command: &&Command| command.directory.join(&command.file).canonicalize().ok() == source;
        let Some(command) = self.0.iter().find(is_for_source) else { return Vec::new() };
        let words = command.arguments.clone().unwrap_or_else(|| split(command.command.as_deref().unwrap_or_default()));
        let (mut words, mut flags) = (words.into_iter(), Vec::new());
        while let Some(word) = words.next() {
            let with_value =
                PATH_FLAGS.iter().chain(&MACRO_FLAGS).find_map(|flag| Some((flag, word.strip_prefix(flag)?)));
            match with_value {
                Some((_, "-pch")) => drop(words.next()),
                Some((flag, value)) => {
                    let mut value = if value.is_empty() { words.next().unwrap_or_default() } else { value.to_owned() };
                    if PATH_FLAGS.contains(flag) {
                        value = command.directory.join(value).to_string_lossy().into_owned();
                    }
                    if value.split('=').next() != Some("NDEBUG") {
                        flags.push(format!("{flag}{value}"));
                    }
                }
                None if word.starts_with("-std=") || PLAIN_FLAGS.contains(&&*word) => flags.push(word),
                None => {}
            }
        }
        flags
    }
}

/// Splits a command as a shell would, with no expansion.
fn split(command: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = command.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', None | Some('"')) => word.get_or_insert_default().extend(characters.next()),
            ('"' | '\'', None) => quote = Some(character),
            _ if Some(character) == quote => quote = None,
            (_, None) if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.into_iter().chain(word).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_is_split_at_unquoted_spaces() {
        let words = super::split(r#"cc  -DA=\"x\" "-Imy dir" '-DB=$(y) \' a.c"#);
        assert_eq!(words, ["cc", "-DA=\"x\"", "-Imy dir", "-DB=$(y) \\", "a.c"]);
    }
}
