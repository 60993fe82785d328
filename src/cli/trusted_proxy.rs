//! The values of `--trusted-proxy`.

use std::net::IpAddr;
use std::str::FromStr;

const ROUTES: &str = "/proc/net/route";

#[derive(Clone)]
pub enum TrustedProxy {
    Address(IpAddr),
    /// Docker passes the host's requests on from the container's gateway, which differs from network to network.
    Gateway,
    /// An empty value, which undoes the image's default.
    Nobody,
}

impl FromStr for TrustedProxy {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "" => Ok(Self::Nobody),
            "gateway" => Ok(Self::Gateway),
            _ => text.parse().map(Self::Address).map_err(|_| "write an IP address, or gateway"),
        }
    }
}

impl TrustedProxy {
    pub fn address(&self) -> Option<IpAddr> {
        match self {
            Self::Address(address) => Some(*address),
            Self::Nobody => None,
            Self::Gateway => {
                let gateway = default_gateway(&std::fs::read_to_string(ROUTES).unwrap_or_default());
                if gateway.is_none() {
                    tracing::warn!(
                        "{ROUTES} names no gateway to trust. Give --trusted-proxy the proxy's address"
                    );
                }
                gateway
            }
        }
    }
}

/// Linux writes each address as a hexadecimal number, in the machine's own order of bytes.
fn default_gateway(routes: &str) -> Option<IpAddr> {
    routes.lines().find_map(|route| match route.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "00000000", gateway, _, _, _, _, "00000000", ..] if gateway != "00000000" => {
            Some(u32::from_str_radix(gateway, 16).ok()?.to_ne_bytes().into())
        }
        _ => None,
    })
}

#[cfg(all(test, target_endian = "little"))]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_route_names_the_gateway() {
        let others = "Iface Destination Gateway Flags RefCnt Use Metric Mask MTU Window IRTT
            eth0 000011AC 00000000 0001 0 0 0 0000FFFF 0 0 0
            tun0 00000000 0100080A 0003 0 0 0 00000080 0 0 0
            ppp0 00000000 00000000 0001 0 0 0 00000000 0 0 0";
        assert_eq!(default_gateway(others), None);
        let routes = format!("{others}\neth0\t00000000\t010011AC\t0003\t0\t0\t0\t00000000\t0\t0\t0");
        assert_eq!(default_gateway(&routes), Some([172, 17, 0, 1].into()));
    }
}
