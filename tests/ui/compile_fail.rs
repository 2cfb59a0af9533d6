//! Each misuse gives one error, on the user's own token. `TRYBUILD=overwrite` renews the texts.

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
