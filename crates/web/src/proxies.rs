//! Whose request this is, when a reverse proxy may have passed it on.

use std::net::{IpAddr, Ipv4Addr};

use actix_web::HttpRequest;
use actix_web::http::header::X_FORWARDED_FOR;

/// The addresses whose `X-Forwarded-For` is believed.
#[derive(Default)]
pub struct Proxies(pub Vec<IpAddr>);

impl Proxies {
    /// Each proxy appends the address that it saw, so the header is read from its end, and only as far
    /// as a declared proxy wrote it.
    pub fn visitor(&self, request: &HttpRequest) -> IpAddr {
        let mut address = request.peer_addr().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip());
        let lines = request.headers().get_all(X_FORWARDED_FOR);
        let hops: Vec<&[u8]> = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).collect();
        for hop in hops.into_iter().rev() {
            match parse(hop) {
                Some(forwarded) if self.declares(address) => address = forwarded,
                _ => break,
            }
        }
        address
    }

    fn declares(&self, address: IpAddr) -> bool {
        self.0.iter().any(|proxy| proxy.to_canonical() == address.to_canonical())
    }
}

/// Some proxies add the port.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().ok().or_else(|| hop.parse::<std::net::SocketAddr>().ok().map(|socket| socket.ip()))
}

#[cfg(test)]
mod tests {
    use actix_web::test::TestRequest;

    use super::*;

    #[test]
    fn a_forwarded_address_counts_only_as_far_as_declared_proxies_wrote_it() {
        let proxies = Proxies(["10.0.0.1", "10.0.0.2"].map(|proxy| proxy.parse().unwrap()).into());
        for (peer, forwarded, visitor) in [
            ("192.0.2.9:1", "192.0.2.1", "192.0.2.9"),
            ("10.0.0.1:1", "192.0.2.1", "192.0.2.1"),
            ("[::ffff:10.0.0.1]:1", "192.0.2.1:4711", "192.0.2.1"),
            ("10.0.0.1:1", "made up é, 192.0.2.7, 192.0.2.1", "192.0.2.1"),
            ("10.0.0.1:1", "192.0.2.7, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
            ("10.0.0.1:1", "192.0.2.7, unknown", "10.0.0.1"),
        ] {
            let request = TestRequest::default().peer_addr(peer.parse().unwrap());
            let request = request.insert_header((X_FORWARDED_FOR, forwarded.as_bytes())).to_http_request();
            assert_eq!(proxies.visitor(&request).to_string(), visitor, "{forwarded}");
        }
    }
}
