//! Committed files that the demo generates.

use crate::fixture::*;

#[test]
fn the_schemas_are_current() {
    let (code, _, errors) = run_in(repository(), "settings schema --out schemas --check");
    assert_eq!(code, 0, "{errors}");
}

#[test]
fn the_reference_is_current() {
    let page = std::fs::read_to_string(repository().join("docs/demo-settings.md")).unwrap();
    let is_current = run_in(repository(), "settings reference").1.lines().eq(page.lines());
    assert!(is_current, "run `cargo run -- settings reference > docs/demo-settings.md`");
}
