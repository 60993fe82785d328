//! Progress on standard error: a bar on a terminal, and elsewhere a line now and then.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output;

const POLL: Duration = Duration::from_millis(500);
/// Between lines of progress, where standard error is not a terminal.
pub const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// `look` gives how much of `total` is done, and that in words. Nothing is drawn until it does, which leaves
/// the terminal to a model's download.
pub async fn show(total: usize, look: impl AsyncFn() -> Option<(usize, String)>) -> Infallible {
    let style = ProgressStyle::with_template("{bar:30} {msg}, {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut logged = Instant::now();
    loop {
        tokio::time::sleep(POLL).await;
        let Some((done, message)) = look().await else { continue };
        if bar.is_hidden() && logged.elapsed() >= LOG_INTERVAL {
            output::note(&message);
            logged = Instant::now();
        }
        bar.set_message(message);
        bar.set_position(done as u64);
    }
}
