//! The headings under which `tacit --help` lists the commands. clap has headings only for options.

use clap::Command;

/// In the order of the work.
const HEADINGS: [(&str, &[&str]); 6] = [
    ("Getting started", &["demo", "init", "serve", "models"]),
    ("Having a model make items", &["iie", "relations", "run", "compare"]),
    ("Gathering answers", &["plan", "study", "simulate", "sitting", "import", "sit", "judge"]),
    (
        "Results",
        &["report", "export", "screen", "code", "probe", "agree", "estimate", "rank", "bundle", "reproduce"],
    ),
    ("Character graphs and their logic", &["workbench", "annotation", "score", "graph", "reason", "rules"]),
    (
        "Administration",
        &[
            "account",
            "audit",
            "token",
            "worker",
            "backup",
            "restore",
            "move",
            "vacuum",
            "doctor",
            "completions",
        ],
    ),
];

pub fn applied_to(tacit: Command) -> Command {
    let style = *tacit.get_styles().get_header();
    let heading = |title| format!("{style}{title}:{style:#}\n");
    let lists: String =
        HEADINGS.iter().map(|(title, names)| heading(*title) + &list(&tacit, names) + "\n").collect();
    let options = heading("Options of every command");
    tacit.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{lists}{options}{{options}}{{after-help}}"
    ))
}

/// clap aligns and wraps it, as the help of a command that has only these.
fn list(tacit: &Command, names: &[&'static str]) -> String {
    let about = |name| tacit.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
    let commands = names.iter().map(|name| Command::new(name).about(about(name)));
    let group = Command::new("tacit").subcommands(commands).disable_help_subcommand(true);
    group.help_template("{subcommands}").render_help().ansi().to_string()
}
