//! Errors and notes in the command line's words. Only here does a remedy name an option.

use tacit_base::error::ambiguity::{TableReading, TableSetting};
use tacit_base::error::{Error, Message, Remedy};

pub fn worded(message: &Message) -> String {
    message.worded(word)
}

pub fn all_worded(messages: &[Message]) -> Vec<String> {
    messages.iter().map(worded).collect()
}

/// Writes each message's remedies into its text, before it is printed as JSON.
pub fn word_in_place<'a>(messages: impl IntoIterator<Item = &'a mut Message>) {
    for message in messages {
        *message = worded(message).into();
    }
}

/// With its remedies worded, so that `advice` comes last, on a line of its own.
pub fn followed_by(error: &Error, advice: &str) -> Error {
    Error::new(error.kind(), format!("{}\n{advice}", worded(&error.message())))
}

fn word(remedy: &Remedy) -> String {
    match remedy {
        Remedy::ReadTableAs(reading) => format!("\n  If {}, add {}", reading.case, typed(reading)),
Remedy::FollowExample { setting, example } => format!("Write it as in {} {example}", option(*setting)),
Remedy::CompareInBatches => "Give them to --against in batches.".into(),
        Remedy::ChooseColumn => "Or choose with --column.".into(),
        Remedy::KeepMissingMarks => "If they are labels, add --keep-na.".into(),
        Remedy::CountAsMissing { label } => format!("If it means no rating, add --missing {label}."),
        Remedy::ExportLong => "Export again without --wide, and give that file.".into(),
        Remedy::NameTable => "Name one, as in --table texts.csv.".into(),
        Remedy::DrawSample => "Draw a sample with --judgments or --width, or with [sample] in the study's file.".into(),
        Remedy::NameLayout => "For a table of ratings, say its --layout.".into(),
        Remedy::ImportAsRatings => "If the HITs asked about different items, import it as a table of ratings, with --layout long.".into(),
        Remedy::NameTimeZone => "Say which is meant, as in --time-zone Asia/Kolkata or --time-zone +05:30.".into(),
        Remedy::ChooseForm { forms } => format!("Choose with --form: {forms}."),
        Remedy::FollowMap => "Leave out --form, or write a new map.".into(),
        Remedy::ListQuestions => "`tacit import --questions` shows the ids.".into(),
        Remedy::ChooseNumberMeaning => "Add --numbers labels or --numbers positions.".into(),
        Remedy::AllowGaps => "With --allow-gaps they count as finished.".into(),
        Remedy::MapOldLabels => "Add --read OLD=NEW for each, with nothing after = for one that is gone.".into(),
        Remedy::CreateRuleStudy => "To have people label rules: tacit study create NAME --form relation-logic".into(),
        Remedy::LeaveOutRecordings => "Make one with --no-recordings.".into(),
        Remedy::ChooseDocument { ids } => format!("Give it alone, or name one of {ids} with --document."),
        Remedy::RaiseCallBudget => "Raise it with --max-calls.".into(),
        Remedy::RaiseTokenBudget => "Raise it with --max-tokens.".into(),
        Remedy::RaiseCostBudget => "Raise it with --max-cost.".into(),
        Remedy::GivePrices => "Give --input-price and --output-price, or list them in tacit.toml.".into(),
        Remedy::SlowDown => "Set a lower --concurrency, --requests-per-minute or --tokens-per-minute.".into(),
        Remedy::AllowMoreTime => "Lower --concurrency, or allow more seconds with TACIT_MODEL_TIMEOUT.".into(),
        Remedy::AllowLongerReplies => "Raise --reply-tokens, or start anew with a lower --reasoning-effort.".into(),
        Remedy::NameServedModel => "Name a server's model with --model openai:NAME, or build Tacit with its default features.".into(),
        Remedy::SkipFailed { run } => format!("If that lasts, `tacit run resume {run} --skip-failed` finishes the run without them."),
        Remedy::SkipUnfinished => "Or resume with --skip-failed, which counts such pages as unreadable.".into(),
        Remedy::DemoElsewhere => "Serve yours with `tacit serve`, try the demo elsewhere with --data demo-data, or add --add-examples.".into(),
        Remedy::ReplaceBackup => "Choose another name, or add --replace.".into(),
        Remedy::ChooseAddress => "Choose another --port or --host.".into(),
        Remedy::CheckDatabaseUrl => "Check the server, and its URL in TACIT_DATABASE_URL or the command.".into(),
        Remedy::UseFolderForSqlite => "For SQLite, use --data.".into(),
        Remedy::ChooseDataFolder => "Choose another folder with --data.".into(),
        Remedy::FindDataFolder => "Name the right folder with --data, or start with `tacit init` or `tacit demo`.".into(),
        Remedy::NewDataFolder => "Name a new folder with --data, or stop the server and move this folder aside.".into(),
        Remedy::ShareDatabase => "Give that server the same --data or --database-url.".into(),
        Remedy::SetPublicUrl { url } => format!("Start it with --public-url {url}."),
        Remedy::CheckProxy => "Check that the proxy passes the whole path on, and that the server has the same --public-url.".into(),
    }
}

/// Ready to paste into a shell.
fn typed(reading: &TableReading) -> String {
    let option = option(reading.setting);
    let with = |value: &String| {
        let is_plain = |c: char| c.is_alphanumeric() || "_-.,=/:+@".contains(c);
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        if !value.is_empty() && value.chars().all(is_plain) {
            format!("{option}{joint}{value}")
        } else {
            format!("{option}{joint}'{}'", value.replace('\'', r"'\''"))
        }
    };
    match reading.setting {
        _ if reading.values.is_empty() => option.to_owned(),
        TableSetting::Raters | TableSetting::RaterColumns | TableSetting::Criteria | TableSetting::Levels => {
            with(&reading.values.join(","))
        }
        _ => reading.values.iter().map(with).collect::<Vec<_>>().join(" "),
    }
}

fn option(setting: TableSetting) -> &'static str {
    match setting {
        TableSetting::Layout => "--layout",
        TableSetting::ItemColumn => "--item-column",
        TableSetting::RaterColumn => "--rater-column",
        TableSetting::LabelColumn => "--label-column",
        TableSetting::ClusterColumn => "--cluster-column",
        TableSetting::Raters => "--raters",
        TableSetting::RaterColumns => "--rater-columns",
        TableSetting::IgnoreColumn => "--ignore-column",
        TableSetting::AgainstColumn => "--against-column",
        TableSetting::GoldColumn => "--gold-column",
        TableSetting::ByColumn => "--by",
        TableSetting::Criteria => "--criteria",
        TableSetting::SystemColumn => "--system-column",
        TableSetting::LengthColumn => "--length-column",
        TableSetting::FirstColumn => "--first-column",
        TableSetting::SecondColumn => "--second-column",
        TableSetting::WinnerColumn => "--winner-column",
        TableSetting::Scale => "--scale",
        TableSetting::Levels => "--levels",
        TableSetting::Where => "--where",
        TableSetting::Missing => "--missing",
        TableSetting::KeepLabel => "--keep-label",
        TableSetting::Read => "--read",
        TableSetting::SetSeparator => "--set-separator",
        TableSetting::NoHeader => "--no-header",
        TableSetting::NoQuotes => "--no-quotes",
        TableSetting::Measure => "--measure",
        TableSetting::Overlap => "--overlap",
    }
}

#[cfg(test)]
mod tests {
    use tacit_base::error::Error;
    use tacit_base::error::ambiguity::Ambiguity;

    use super::*;

    #[test]
    fn each_remedy_can_be_pasted_into_a_shell() {
        let ambiguity = Ambiguity::new("f.csv: which?")
            .or("a", TableSetting::Missing, ["-99", "don't $know"])
            .or("b", TableSetting::Raters, ["Ana", "Bo Li"])
            .or("c", TableSetting::RaterColumn, [""])
            .or_switch("d", TableSetting::NoHeader);
        let lines = [
            "f.csv: which?",
            r"  If a, add --missing=-99 --missing 'don'\''t $know'",
            "  If b, add --raters 'Ana,Bo Li'",
            "  If c, add --rater-column ''",
            "  If d, add --no-header",
        ];
        assert_eq!(worded(&Error::from(ambiguity).message()), lines.join("\n"));
    }
}
