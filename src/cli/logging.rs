//! The log on standard error: one line to an event, as text or JSON.

use std::fmt::Write as _;
use std::io::Write as _;

use jiff::Timestamp;
use serde_json::{Map, Value};
use tacit_base::error::Error;
use tacit_base::secret;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use super::{output, remedies};

#[derive(clap::Args)]
#[group(skip)]
pub struct LogArgs {
    /// How much to log; info adds a line for each request and job
    #[arg(long, global = true, env = "TACIT_LOG_LEVEL", default_value = "warn", value_name = "LEVEL")]
    log_level: LogLevel,
    /// How to write the log, on standard error
    #[arg(long, global = true, env = "TACIT_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogLevel {
    Error,
    Warn,
    Info,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LogArgs {
    pub fn start(&self) {
        let level = match self.log_level {
            LogLevel::Error => LevelFilter::ERROR,
            LogLevel::Warn => LevelFilter::WARN,
            LogLevel::Info => LevelFilter::INFO,
        };
        // What libraries say below a warning can hold addresses.
        let targets = Targets::new().with_default(level.min(LevelFilter::WARN)).with_target("tacit", level);
        tracing_subscriber::registry().with(targets).with(self.log_format).init();
        if self.log_format == LogFormat::Json {
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        }
    }

    /// The error with which a command ends.
    pub fn report(&self, error: &Error) {
        let error = remedies::worded(&error.message());
        match self.log_format {
            LogFormat::Text => eprintln!("error: {}", output::printable(&error)),
            LogFormat::Json => tracing::error!("{error}"),
        }
    }
}

impl<S: Subscriber> Layer<S> for LogFormat {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = LogFields::default();
        event.record(&mut fields);
        // sqlx quotes a malformed line of the password file.
        if event.metadata().target().ends_with("::pgpass") {
            fields.0.shift_remove("line");
        }
        let line = self.line(Timestamp::now(), event.metadata().level().as_str(), fields.0);
        // One write, so that processes which share a log do not mix their lines.
        std::io::stderr().write_all(line.as_bytes()).ok();
    }
}

impl LogFormat {
    fn line(self, time: Timestamp, level: &str, mut fields: Map<String, Value>) -> String {
        let time = format!("{time:.3}");
        if self == Self::Json {
            let first = [("time".to_owned(), time.into()), ("level".to_owned(), level.to_lowercase().into())];
            return Value::Object(first.into_iter().chain(fields).collect()).to_string() + "\n";
        }
        let message = fields.shift_remove("message");
        let mut line =
            format!("{time} {level:>5} {}", message.as_ref().and_then(Value::as_str).unwrap_or(""));
        for (name, value) in &fields {
            match value.as_str().filter(|text| !text.contains([' ', '"'])) {
                Some(word) => write!(line, " {name}={word}").ok(),
                None => write!(line, " {name}={value}").ok(),
            };
        }
        line.replace(char::is_control, " ") + "\n"
    }
}

#[derive(Default)]
struct LogFields(Map<String, Value>);

impl Visit for LogFields {
    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().to_owned(), without_tokens(value).into());
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.0.insert(field.name().to_owned(), value.into());
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.insert(field.name().to_owned(), value.into());
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.0.insert(field.name().to_owned(), value.into());
    }
}

/// Nothing of ours logs a token, but a message from the database or a library might quote one.
fn without_tokens(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words
        .filter(|word| secret::is_token(word))
        .fold(text.to_owned(), |text, token| text.replace(token, "[hidden]"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_token_is_hidden_wherever_it_stands() {
        let token = secret::token().unwrap();
        assert_eq!(without_tokens(&format!("/s/{token}/1 ({token})")), "/s/[hidden]/1 ([hidden])");
    }

    #[test]
    fn an_event_is_one_line_whatever_it_holds() {
        let fields = json!({ "message": "one\ntwo\u{1b}", "route": "/s", "cause": "a b", "status": 200 });
        let line = |format: LogFormat| {
            format.line(Timestamp::UNIX_EPOCH, "WARN", fields.as_object().unwrap().clone())
        };
        assert_eq!(
            line(LogFormat::Text),
            "1970-01-01T00:00:00.000Z  WARN one two  route=/s cause=\"a b\" status=200\n"
        );
        assert_eq!(line(LogFormat::Json).lines().count(), 1);
        assert_eq!(serde_json::from_str::<Value>(&line(LogFormat::Json)).unwrap()["level"], "warn");
    }
}
