//! Prints the items of a rustdoc JSON file, one to a line, sorted. `.ci/api` runs it.

use std::collections::BTreeSet;
use std::error::Error;

/// Auto traits that stable Rust cannot name, so no game can depend on them.
const UNSTABLE: [&str; 2] = ["core::marker::Freeze for", "core::marker::UnsafeUnpin for"];

fn main() -> Result<(), Box<dyn Error>> {
    let json = std::env::args().nth(1).ok_or("name a rustdoc JSON file")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let lines: Vec<String> = api.items().map(ToString::to_string).collect();
    let modules: Vec<&str> =
        lines.iter().filter_map(|line| line.strip_prefix("pub mod ")).collect();
    let stable = lines.iter().filter(|line| !UNSTABLE.iter().any(|name| line.contains(name)));
    let sorted: BTreeSet<String> = stable.map(|line| hide_private_paths(line, &modules)).collect();
    for line in sorted {
        println!("{line}");
    }
    Ok(())
}

/// A type that is not exported is printed with the module that defines it, which is free to move.
/// So `config_core::config::sealed::Target` becomes `config_core::_::Target`.
fn hide_private_paths(line: &str, public_modules: &[&str]) -> String {
    let mut hidden = line.to_owned();
    let words = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
    for path in words.filter(|word| word.starts_with("config_core::")) {
        let Some(capital) = path.find(char::is_uppercase) else { continue };
        let Some(module) = path[..capital].strip_suffix("::") else { continue };
        if !public_modules.contains(&module) {
            hidden = hidden.replace(path, &format!("config_core::_::{}", &path[capital..]));
        }
    }
    hidden
}
