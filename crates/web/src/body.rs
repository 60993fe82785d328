//! Reading a request's body, within a limit on its size and on the wait for it.

use std::time::Duration;

use actix_web::error::{ErrorPayloadTooLarge, ErrorRequestTimeout, PayloadError};
use actix_web::http::header::{CONTENT_LENGTH, HeaderMap};
use actix_web::web::{Bytes, BytesMut};
use futures_util::{Stream, StreamExt};
use tokio::time::{Instant, timeout_at};

/// A phone may lose its signal for a while.
const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// Slower than any connection on which a page loads. Without it, a trickle would hold a request for ever.
const LEAST_BYTES_A_SECOND: u32 = 500;

/// `remedy` ends the refusal of a body that is too large.
pub async fn read(
    headers: &HeaderMap,
    mut payload: impl Stream<Item = Result<Bytes, PayloadError>> + Unpin,
    max_mebibytes: usize,
    remedy: &str,
) -> actix_web::Result<Bytes> {
    let limit = max_mebibytes << 20;
    let too_large =
        || ErrorPayloadTooLarge(format!("That is over the limit of {max_mebibytes} MiB. {remedy}"));
    let declared = headers.get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
    if declared.is_some_and(|length| length > limit) {
        return Err(too_large());
    }

    let mut body = BytesMut::new();
    let mut deadline = Instant::now() + READ_TIMEOUT;
    while let Some(piece) = timeout_at(deadline, payload.next()).await.map_err(|_| stalled())? {
        let piece = piece?;
        if body.len() + piece.len() > limit {
            return Err(too_large());
        }
        body.extend_from_slice(&piece);
        deadline = extended(deadline, piece.len(), Instant::now());
    }
    Ok(body.freeze())
}

/// Bytes earn time, but none can be saved up beyond one silence.
fn extended(deadline: Instant, bytes: usize, now: Instant) -> Instant {
    (deadline + Duration::from_secs(bytes as u64) / LEAST_BYTES_A_SECOND).min(now + READ_TIMEOUT)
}

fn stalled() -> actix_web::Error {
    ErrorRequestTimeout(format!(
        "The page did not arrive: the connection stood almost still for {} seconds. Go back and send it again.",
        READ_TIMEOUT.as_secs()
    ))
}

#[cfg(test)]
mod tests {
    use actix_web::http::StatusCode;
    use futures_util::stream;

    use super::*;

    /// How long a sender of so many bytes each second is waited for, up to an hour.
    fn seconds_borne(first: usize, then: usize) -> u64 {
        let start = Instant::now();
        let mut deadline = extended(start + READ_TIMEOUT, first, start);
        let is_late = |&second: &u64| {
            let now = start + Duration::from_secs(second);
            let is_late = now > deadline;
            deadline = extended(deadline, then, now);
            is_late
        };
        (1..3600).find(is_late).unwrap_or(3600)
    }

    #[test]
    fn silence_and_a_trickle_run_out_of_time_and_a_slow_line_does_not() {
        assert_eq!(seconds_borne(50 << 20, 0), 31);
        assert_eq!(seconds_borne(0, 1), 31);
        assert_eq!(seconds_borne(0, 1000), 3600);
    }

    #[tokio::test]
    async fn a_body_of_no_declared_length_is_refused_as_it_passes_the_limit() {
        let endless = stream::repeat_with(|| Ok(Bytes::from_static(&[b'a'; 4096])));
        let refusal = read(&HeaderMap::new(), endless, 1, "Shorten it.").await.unwrap_err();
        assert_eq!(refusal.as_response_error().status_code(), StatusCode::PAYLOAD_TOO_LARGE);
        assert_eq!(refusal.to_string(), "That is over the limit of 1 MiB. Shorten it.");
    }
}
