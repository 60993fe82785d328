//! What `--help` promises, held against the parser.

use clap::{Command, CommandFactory};

use super::{Cli, headings};

/// Every command that does something itself, with the words that name it.
fn commands(parent: &Command, path: &[&str]) -> Vec<(Vec<String>, Command)> {
    let mut all = Vec::new();
    for command in parent.get_subcommands() {
        let path = [path, &[command.get_name()]].concat();
        if !command.is_subcommand_required_set() {
            all.push((path.iter().map(ToString::to_string).collect(), command.clone()));
        }
        all.extend(commands(command, &path));
    }
    all
}

/// The call of `tacit` in a line of shell, without what feeds it or takes its output.
fn words_of(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line)?.into_iter().skip_while(|word| word != "tacit");
    let words: Vec<String> = words.take_while(|word| !["|", ">", "<", "&&"].contains(&&**word)).collect();
    (!words.is_empty()).then_some(words)
}

fn named_by(example: &[String]) -> Result<Vec<String>, clap::Error> {
    let (mut matches, mut path) = (Cli::command().try_get_matches_from(example)?, Vec::new());
    while let Some((name, below)) = matches.remove_subcommand() {
        path.push(name);
        matches = below;
    }
    Ok(path)
}

#[test]
fn no_two_options_of_a_command_clash() {
    Cli::command().debug_assert();
}

#[test]
fn every_command_has_an_example_that_the_parser_takes() {
    let mut faults = Vec::new();
    for (path, command) in commands(&Cli::command(), &[]) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples = help.lines().filter(|line| line.starts_with("  ")).filter_map(words_of);
        let mut shown = false;
        for example in examples {
            match named_by(&example) {
                Ok(named) => shown |= named == path,
                Err(error) => faults.push(format!("{}: {error}", example.join(" "))),
            }
        }
        faults.extend((!shown).then(|| format!("{} has no example", path.join(" "))));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_command_and_argument_is_explained() {
    let mut bare = Vec::new();
    for (path, command) in commands(&Cli::command(), &[]) {
        let arguments = command.get_arguments().filter(|it| it.get_help().is_none() && !it.is_hide_set());
        let arguments = arguments.map(|argument| argument.get_id().as_str());
        let unexplained = arguments.chain(command.get_about().is_none().then_some("itself"));
        bare.extend(unexplained.map(|what| format!("{}: {what}", path.join(" "))));
    }
    assert!(bare.is_empty(), "{}", bare.join("\n"));
}

#[test]
fn every_command_is_listed_once_under_a_heading_with_its_own_description() {
    let help = headings::applied_to(Cli::command()).render_help().to_string();
    let mut listed = Vec::new();
    for block in help.split("\n\n").skip(2).take_while(|block| !block.starts_with("Options")) {
        let (_heading, lines) = block.split_once(":\n").unwrap();
        // A line that goes on from the one before is indented further.
        let entries = lines.replace("\n   ", " ");
        listed.extend(entries.lines().map(|entry| entry.split_whitespace().collect::<Vec<_>>().join(" ")));
    }
    let described = |command: &Command| format!("{} {}", command.get_name(), command.get_about().unwrap());
    let mut all: Vec<String> = Cli::command().get_subcommands().map(described).collect();
    all.sort();
    listed.sort();
    assert_eq!(listed, all);
}
