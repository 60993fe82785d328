//! What every HTTP client of Tacit has in common.

use std::net::IpAddr;

use reqwest::{Client, ClientBuilder, Url};

/// A client for `url`. It obeys the environment's proxy, unless the address is on this machine: a proxy
/// could not reach that, and would see the key and the texts.
pub fn client_for(url: &str) -> ClientBuilder {
    // reqwest has no provider of its own. Only the first call installs one.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is much quicker to build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let is_local = Url::parse(url).is_ok_and(|url| url.host_str().is_some_and(is_this_machine));
    if is_local { Client::builder().no_proxy() } else { Client::builder() }
}

/// The innermost cause says most, and holds no address.
pub fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

fn is_this_machine(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_spared_the_proxy() {
        for host in
            ["127.0.0.1", "127.8.0.2", "[::1]", "[::ffff:7f00:1]", "0.0.0.0", "localhost", "a.localhost."]
        {
            assert!(is_this_machine(host), "{host}");
        }
        for host in ["10.0.0.1", "localhost.example", "notlocalhost", "127.0.0.1.example"] {
            assert!(!is_this_machine(host), "{host}");
        }
    }
}
