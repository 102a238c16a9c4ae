//! Tells addresses on the internet from those of this machine and its networks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// `64:ff9b::/96`, whose addresses end with the IPv4 address that they stand for.
const NAT64_PREFIX: [u16; 6] = [0x64, 0xff9b, 0, 0, 0, 0];

/// Whether an address is on the internet.
pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let [first, second, ..] = address.octets();
    let is_this_network = first == 0;
    let is_carrier_nat = first == 100 && (64..128).contains(&second);
    let is_multicast_or_reserved = first >= 224;
    !(address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || is_this_network
        || is_carrier_nat
        || is_multicast_or_reserved)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let segments = address.segments();
    // A NAT64 address is as public as the IPv4 address inside it.
    if segments.starts_with(&NAT64_PREFIX) {
        return is_public_v4(Ipv4Addr::from(address.to_bits() as u32));
    }
    // Global unicast is `2000::/3`.
    (0x2000..0x4000).contains(&segments[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_and_link_local_addresses_are_not_public() {
        let cases = [
            ("10.0.0.1", false),
            ("127.0.0.1", false),
            ("169.254.0.9", false),
            ("100.64.0.1", false),
            ("0.0.0.0", false),
            ("224.0.0.1", false),
            ("::1", false),
            ("fe80::1", false),
            ("fd00::1", false),
            ("::ffff:192.168.0.1", false),
            ("64:ff9b::a00:1", false),
            ("64:ff9b::cb00:7107", true),
            ("203.0.113.7", true),
            ("2001:db8::1", true),
        ];
        for (address, expected) in cases {
            assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
}
