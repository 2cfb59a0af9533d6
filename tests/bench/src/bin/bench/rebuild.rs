//! `cargo build` of a library that declares 1,000 settings, with its dependencies already built, and of
//! the README's example from nothing.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use config_core_bench::files::scratch;
use config_core_bench::race::{race, timed};
use config_core_bench::workload::{SMALL, declaration, modules};

const ROUNDS: usize = 5;
/// Each takes about a minute.
const COLD_ROUNDS: usize = 3;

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
        ours.beside(&peer, work, Some(0.4).filter(|_| !incremental));
    }
    Ok(())
}

/// The same two settings, from a JSON file and variables.
const WITH_FIGMENT: &str = r#"
use figment::providers::{Env, Format, Json};
#[derive(serde::Deserialize)]
#[serde(default)]
struct View { anti_alias: bool, zoom: f32 }
impl Default for View { fn default() -> Self { Self { anti_alias: true, zoom: 1.0 } } }
fn main() -> Result<(), figment::Error> {
    let view: View = figment::Figment::from(Json::file("settings.json")).merge(Env::prefixed("GAME_")).focus("view").extract()?;
    println!("anti-alias {}, zoom {}", view.anti_alias, view.zoom);
    Ok(())
}"#;

const WITH_DECLARE: &str = r#"
#[derive(config_core_declare::Settings)]
#[settings(module = "view")]
struct View { #[setting(readonly, default = true)] anti_alias: bool, #[setting(read_write, default = 1.0)] zoom: f32 }
fn main() {
    println!("{:?}", config_core_declare::Modules::new().with::<View>());
}"#;

pub fn cold() -> Result<()> {
    let bench = Path::new(env!("CARGO_MANIFEST_DIR"));
    let build = |dependencies: &str, source: &str| {
        let folder = scratch()?;
        let manifest = "package = { name = 'game', edition = '2024' }\nbin = [{ name = 'game', path = 'main.rs' }]";
        fs::write(
            folder.path().join("Cargo.toml"),
            // Cargo builds a dependency from git or a registry so, and only one given by its path incrementally.
            format!(
                "{manifest}\nprofile.dev.incremental = false\n[workspace]\n[dependencies]\n{dependencies}"
            ),
        )?;
        fs::write(folder.path().join("main.rs"), source)?;
        fs::copy(bench.join("Cargo.lock"), folder.path().join("Cargo.lock"))?;
        let mut cargo = Command::new("cargo");
        cargo
            .args(["build", "--quiet", "--offline", "--target-dir", "target"])
            .current_dir(&folder);
        Ok(timed(|| super::run(&mut cargo))?.0)
    };
    let figment = "figment = { version = '0.10', features = ['env', 'json'] }\nserde = { version = '1', features = ['derive'] }";
    let library = bench.join("../../config-core");
    let whole = format!("config-core.path = {library:?}");
    let declare = format!("config-core-declare.path = {:?}", library.join("declare"));
    let readme = include_str!("../../../../../config-core/examples/smallest.rs");
    let [game, module, peer] = race(
        COLD_ROUNDS,
        [
            ("the README's example", &mut || build(&whole, readme)),
            ("a module", &mut || build(&declare, WITH_DECLARE)),
            ("figment and serde", &mut || build(figment, WITH_FIGMENT)),
        ],
    )?;
    game.beside(&peer, "Cold build of the README's example", Some(2.0));
    module.beside(&peer, "Cold build of a module that only declares", Some(1.0));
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
