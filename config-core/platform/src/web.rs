//! A web page, which has no variables and no files.

use std::ffi::OsString;

use super::Platform;

pub struct Web;

impl Platform for Web {
    const NAME: &str = "web";
    const HAS_FILES: bool = false;

    fn variables() -> Vec<(OsString, OsString)> {
        Vec::new()
    }
}
