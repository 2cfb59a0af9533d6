//! The `settings migrate` command.

use std::path::PathBuf;

use super::Game;
use super::streams::{Outcome, Streams};
use crate::declare::PRESETS;
use crate::declare::VERSION;
use crate::files::{SettingsFile, TextFile};
use crate::stack::versions::{changed_if_old, roots_of_file, version_in};
use crate::{Error, ProblemKind};

#[derive(clap::Args, Clone, Debug)]
pub(super) struct Migrate {
    /// A JSON or TOML settings file, or a file of choices
    file: PathBuf,
    /// The version of the tables that have no `$version` [default: 1 in a file of choices]
    #[arg(long, value_name = "VERSION", value_parser = clap::value_parser!(u32).range(1..))]
    from: Option<u32>,
}

impl Migrate {
    pub fn run(self, mut game: Game, streams: &mut Streams) -> Outcome {
        let (registry, name) = (game.builder.schemas()?.registry, self.file.display());
        let mut file = TextFile::open(&SettingsFile::new(&self.file, false), &registry.modules)?;
        if file.original.is_none() {
            Err(format!("there is no file {name}"))?;
        }
        let newest = registry.modules.iter().map(|module| module.version()).max().unwrap_or(1);
        if let Some(from) = self.from.filter(|from| *from > newest) {
            Err(format!("no module has a version {from}: the highest is {newest}"))?;
        }
        let has_choices = game.builder.places().has_file(&file.file.path);
        let from = self.from.or(has_choices.then_some(1));
        let roots = roots_of_file(&file.root, registry.is_reserved(PRESETS));
        for module in &registry.modules {
            let tables = || roots.iter().filter_map(|place| file.root.at(place));
            let keys = || module.settings.iter().flat_map(|setting| module.spellings(setting));
            let keys = || keys().chain([module.section()]);
            if !tables().any(|root| keys().any(|key| root.at(&key).is_some())) {
                continue;
            }
            let is_unstamped = |root: &&_| matches!(version_in(module, root), Ok(None));
            let is_in_doubt = from.is_none()
                && is_unstamped(&&file.root)
                && tables()
                    .filter(is_unstamped)
                    .any(|root| !changed_if_old(module, root).is_empty());
            if is_in_doubt {
                let (section, version) = (module.name(), module.version());
                writeln!(
                    streams.err,
                    "warning: `{section}` is left as it is, since it has no `{VERSION}`: add \
                     `--from 1` if {name} is old, or `--from {version}` if it is up to date"
                )?;
                continue;
            }
            file.upgrade(module, &roots, from.unwrap_or(u32::MAX).min(module.version()))?;
            file.move_former_keys(module, 0..module.settings.len(), &roots)?;
        }
        let bytes = file.new_bytes()?;
        if file.original.as_ref() == Some(&bytes) {
            return Ok(writeln!(streams.out, "{name} is unchanged.")?);
        }
        // Only a file that loads is written. It need not give what another layer will.
        *game.builder.places() = Default::default();
        match game.builder.for_tool().embedded(name.to_string(), &bytes).load() {
            Err(Error::Load(problems))
                if problems
                    .iter()
                    .all(|it| !it.is_error() || *it.kind() == ProblemKind::MissingValue) => {}
            Err(error) => {
                Err(format!("{name} is left as it is, since it would not load:\n{error}"))?
            }
            Ok(_) => {}
        }
        file.write(&bytes)?;
        Ok(writeln!(streams.out, "{name} is migrated.")?)
    }
}
