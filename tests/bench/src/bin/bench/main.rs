//! Runs config-core and its peers on the same work. Name groups to run only those.

mod live;
mod load;
mod rebuild;
mod store;

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use config_core_bench::{files, race};

type Group = (&'static str, fn() -> Result<()>);

const GROUPS: [Group; 5] = [
    ("live", live::run),
    ("load", load::run),
    ("memory", memory),
    ("store", store::run),
    ("rebuild", rebuild::run),
];

fn main() -> Result<()> {
    let (wanted, names): (Vec<_>, _) =
        (env::args().skip(1).collect(), GROUPS.map(|(name, _)| name));
    ensure!(wanted.iter().all(|name| names.contains(&&**name)), "the groups are {names:?}");
    // The peers read the real environment, which safe code can set only for a child.
    let variables = files::variables();
    if env::var_os(&variables[0].0).is_none() {
        return run(Command::new(env::current_exe()?).args(wanted).envs(variables));
    }
    race::header();
    let is_wanted = |(name, _): &Group| wanted.is_empty() || wanted.iter().any(|one| one == name);
    GROUPS.into_iter().filter(is_wanted).try_for_each(|(_, group)| group())
}

fn memory() -> Result<()> {
    let arguments = ["run", "--quiet", "--release", "--bin", "memory", "--manifest-path"];
    run(Command::new("cargo").args(arguments).arg(env!("CARGO_MANIFEST_PATH")))
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "{:?} failed", command.get_program());
    Ok(())
}
