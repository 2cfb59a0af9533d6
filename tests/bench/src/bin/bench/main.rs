//! Runs config-core and its peers on the same work. Name groups to run only those.

mod cost;
mod fresh;
mod live;
mod load;
mod mix;
mod rebuild;
mod store;
mod write;

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use config_core_bench::workload::IS_CHECK;
use config_core_bench::{files, race};

type Group = (&'static str, fn() -> Result<()>);

const GROUPS: [Group; 10] = [
    ("live", live::run),
    ("write", write::run),
    ("load", load::run),
    ("mix", mix::run),
    ("fresh", fresh::run),
    ("memory", || count_memory("memory")),
    ("cost", cost::run),
    ("store", store::run),
    ("rebuild", rebuild::run),
    ("cold", rebuild::cold),
];

fn main() -> Result<()> {
    let (wanted, names): (Vec<_>, _) =
        (env::args().skip(1).collect(), GROUPS.map(|(name, _)| name));
    if let [flag, contender, file] = &wanted[..]
        && flag == fresh::CHILD
    {
        return fresh::load_once(contender, file.as_ref());
    }
    ensure!(wanted.iter().all(|name| names.contains(&&**name)), "the groups are {names:?}");
    // The peers read the real environment, which safe code can set only for a child.
    let variables = files::variables();
    if env::var_os(&variables[0].0).is_none() {
        return run(Command::new(env::current_exe()?).args(wanted).envs(variables));
    }
    if IS_CHECK {
        println!(
            "This debug build only checks the values, at a small size. For ratios, add `--release`."
        );
    }
    race::header();
    let is_wanted = |(name, _): &Group| wanted.is_empty() || wanted.iter().any(|one| one == name);
    GROUPS.into_iter().filter(is_wanted).try_for_each(|(_, group)| group())
}

/// Prints a group's rows from the binary that counts allocations.
fn count_memory(group: &str) -> Result<()> {
    let arguments = [
        "run",
        "--quiet",
        "--profile",
        if IS_CHECK { "dev" } else { "release" },
        "--bin",
        "memory",
        "--manifest-path",
    ];
    run(Command::new("cargo").args(arguments).args([env!("CARGO_MANIFEST_PATH"), "--", group]))
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "{:?} failed", command.get_program());
    Ok(())
}
