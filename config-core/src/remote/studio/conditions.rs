//! `If-Match` and `If-None-Match`, as RFC 9110 has them. A tag is a checksum in quotes.

use axum::http::header::{IF_MATCH, IF_NONE_MATCH};
use axum::http::{HeaderMap, HeaderName};

/// `checksum` is that of the present content, if there is any.
pub(super) fn if_match_holds(headers: &HeaderMap, checksum: Option<&str>) -> bool {
    !headers.contains_key(IF_MATCH) || tags(headers, IF_MATCH).any(|tag| names(tag, checksum))
}

/// Here a weak tag counts too.
pub(super) fn if_none_match_holds(headers: &HeaderMap, checksum: Option<&str>) -> bool {
    !tags(headers, IF_NONE_MATCH).any(|tag| names(tag.trim_start_matches("W/"), checksum))
}

pub(super) fn tag_of(checksum: &str) -> String {
    format!("\"{checksum}\"")
}

fn names(tag: &str, checksum: Option<&str>) -> bool {
    checksum.is_some_and(|checksum| tag == "*" || tag == tag_of(checksum))
}

fn tags(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}
