//! `cargo build` of a library that declares 1,000 settings, with its dependencies already built.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use config_core_bench::race::{race, timed};
use config_core_bench::workload::{SMALL, declaration, modules};

const ROUNDS: usize = 5;

pub fn run() -> Result<()> {
    let root = env::current_exe()?.with_file_name("rebuild");
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../config-core");
    let ours = format!("config-core = {{ path = {library:?} }}");
    let serde = r#"serde = { version = "1", features = ["derive"] }"#;
    for (work, incremental) in
        [("Rebuild 1,000 settings", false), ("The same, incrementally", true)]
    {
        let mut ours =
            builder(&root.join("ours"), &ours, incremental, |module| declaration(module, true))?;
        let mut serde = builder(&root.join("serde"), serde, incremental, |module| {
            format!(
                "#[derive(serde::Serialize, serde::Deserialize)]\n{}",
                declaration(module, false)
            )
        })?;
        let [ours, peer] =
            race(ROUNDS, [("ours", &mut ours), ("serde's two derives", &mut serde)])?;
        ours.beside(&peer, work, Some(1.0));
    }
    Ok(())
}

/// Makes a package. Each call of the result renames one of its fields, and builds it.
fn builder(
    folder: &Path,
    dependency: &str,
    incremental: bool,
    declare: fn(usize) -> String,
) -> Result<impl FnMut() -> Result<f64> + use<>> {
    let manifest = format!(
        "package = {{ name = 'engine', edition = '2024' }}\nlib.path = 'lib.rs'\n\
         profile.dev.incremental = {incremental}\n[workspace]\n[dependencies]\n{dependency}\n"
    );
    fs::create_dir_all(folder)?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let source: String = modules(SMALL).map(declare).collect();
    let (folder, mut edits) = (folder.to_owned(), 0);
    Ok(move || {
        edits += 1;
        fs::write(folder.join("lib.rs"), source.replacen("gain0", &format!("edit{edits}"), 1))?;
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--quiet", "--target-dir", "target"]).current_dir(&folder);
        Ok(timed(|| super::run(cargo.env_remove("CARGO_INCREMENTAL")))?.0)
    })
}
