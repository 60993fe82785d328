//! Refuses a database's URL where none belongs. An error or `--help` would repeat it there, password and all.

use clap::Command;

const OPTIONS: [&str; 2] = ["--database-url", "--to"];
const VARIABLE: &str = "TACIT_DATABASE_URL";

/// What to tell the user, if one is in the arguments or in a variable that `command` reads.
pub fn find(command: &Command) -> Option<String> {
    let place = in_arguments().or_else(|| in_variables(command))?;
    Some(format!(
        "{place} holds a database's URL or password. Put the whole URL in {VARIABLE}, or after --database-url \
         (after --to, for `tacit move`)."
    ))
}

fn in_arguments() -> Option<String> {
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let is_stray = |pair: &[String]| {
        let joined = pair[1].split_once('=').filter(|(option, _)| option.starts_with("--"));
        let (option, value) = joined.unwrap_or((&pair[0], &pair[1]));
        is_secret(value) && !OPTIONS.contains(&option)
    };
    words.windows(2).position(is_stray).map(|place| format!("argument {}", place + 1))
}

fn in_variables(command: &Command) -> Option<String> {
    let mut names = command.get_arguments().filter_map(|argument| argument.get_env()?.to_str());
    let stray =
        names.find(|name| *name != VARIABLE && std::env::var(name).is_ok_and(|value| is_secret(&value)));
    stray.map(str::to_owned).or_else(|| command.get_subcommands().find_map(in_variables))
}

/// Other tools write `postgresql+psycopg://` or `jdbc:postgresql://`.
fn is_secret(value: &str) -> bool {
    let scheme = value.trim_start().split_once("://").map_or("", |(scheme, _)| scheme);
    (scheme.contains("postgres") && !scheme.contains(' ')) || value.starts_with("password=")
}
