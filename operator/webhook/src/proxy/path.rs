//! What a request's path asks for. It is read as the hub's authoriser reads it, and anything unclear is refused.

use axum::http::{StatusCode, Uri};
use pennant_proxy::tunnel::Ticket;
use pennant_proxy::{API_PATH, Failure, is_cluster_name};
use percent_encoding::percent_decode;

/// With a member's endpoint before it, this still fits a `Uri`.
const MAX_URL_BYTES: usize = 60_000;

#[derive(Debug, PartialEq)]
pub enum Call {
    /// `uri` is the path and query in the member.
    Member {
        cluster: String,
        uri: Uri,
    },
    Tunnel {
        cluster: String,
        ticket: Ticket,
    },
}

impl Call {
    pub fn parse(uri: &Uri) -> Result<Self, Failure> {
        let unknown = || Failure::new(StatusCode::NOT_FOUND, format!("use {API_PATH}/clusters/NAME/proxy/PATH"));
        let mut parts = uri.path().strip_prefix(API_PATH).ok_or_else(unknown)?.splitn(5, '/');
        let [Some(""), Some(resource), Some(cluster), Some("proxy")] = std::array::from_fn(|_| parts.next()) else {
            return Err(unknown());
        };
        if !is_cluster_name(cluster) {
            return Err(Failure::new(StatusCode::BAD_REQUEST, "the path does not name one cluster"));
        }
        let (cluster, rest) = (cluster.to_owned(), parts.next().unwrap_or_default());
        match resource {
            "clusters" => Ok(Self::Member { cluster, uri: in_member(rest, uri.query())? }),
            "tunnels" => Ok(Self::Tunnel { cluster, ticket: Ticket::parse(rest).ok_or_else(unknown)? }),
            _ => Err(unknown()),
        }
    }
}

fn in_member(path: &str, query: Option<&str>) -> Result<Uri, Failure> {
    let target = query.map_or_else(|| format!("/{path}"), |query| format!("/{path}?{query}"));
    if target.len() > MAX_URL_BYTES {
        return Err(Failure::new(StatusCode::URI_TOO_LONG, format!("a URL may have {MAX_URL_BYTES} bytes")));
    }
    let uri = Uri::builder().path_and_query(target).build().ok().filter(|_| !climbs(path));
    uri.ok_or_else(|| {
        Failure::new(StatusCode::BAD_REQUEST, "the path may not hold a segment . or ..; write it plainly")
    })
}

/// A member's endpoint may be a path on a gateway that has other clusters beside it. Gateways differ in how often they
/// decode, and in what they take for a separator.
fn climbs(path: &str) -> bool {
    let decoded = (0..3).fold(path.as_bytes().to_vec(), |text, _| percent_decode(&text).collect());
    decoded.split(|byte| matches!(byte, b'/' | b'\\' | b';')).any(|segment| matches!(segment, b"." | b".."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(below: &str) -> Result<Call, u16> {
        Call::parse(&format!("{API_PATH}{below}").parse().unwrap()).map_err(|failure| failure.code.as_u16())
    }

    #[test]
    fn the_rest_of_a_path_reaches_the_member_as_it_is() {
        for (rest, want) in [
            ("", "/"),
            ("/", "/"),
            ("/api/v1/pods?watch=1&labelSelector=a%3D..", "/api/v1/pods?watch=1&labelSelector=a%3D.."),
            ("/api/v1/namespaces/a/configmaps/b..c/", "/api/v1/namespaces/a/configmaps/b..c/"),
            ("/a%20b", "/a%20b"),
            ("//other.test/api", "//other.test/api"),
        ] {
            let Ok(Call::Member { cluster, uri }) = parse(&format!("/clusters/one/proxy{rest}")) else {
                panic!("{rest}")
            };
            assert_eq!((cluster.as_str(), uri.to_string().as_str(), uri.host()), ("one", want, None));
        }
    }

    #[test]
    fn no_path_leaves_the_member_that_it_names() {
        for dots in ["..", ".", "%2e%2E", ".%2e", "%252e%252e", "a%2f..", "..%2fa", "..%5ca", "..;a"] {
            assert_eq!(parse(&format!("/clusters/one/proxy/{dots}/two/proxy/api")), Err(400), "{dots}");
        }
        for (below, code) in [
            ("/clusters/../proxy/api", 400),
            ("/clusters/one%2f..%2ftwo/proxy/api", 400),
            ("/clusters/*/proxy/api", 400),
            ("/clusters//proxy/api", 400),
            ("/clusters/one/proxyx/api", 404),
            ("/clusters/one", 404),
            ("x/clusters/one/proxy", 404),
            ("/namespaces/a/clusters/one/proxy/api", 404),
            ("/watch/clusters/proxy/proxy", 404),
            ("/tunnels/one/proxy/api", 404),
            (&format!("/clusters/one/proxy/{}", "a".repeat(MAX_URL_BYTES)), 414),
        ] {
            assert_eq!(parse(below), Err(code), "{below}");
        }
    }
}
