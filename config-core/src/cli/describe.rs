//! The `settings` commands that need only the declarations.

use std::fs;
use std::path::{Path, PathBuf};

use super::streams::{Outcome, Streams};
use super::{Game, release};
use crate::atomic_file;
use crate::schema::{Draft, Format, Schemas};

#[derive(clap::Subcommand, Clone, Debug)]
pub(super) enum Describe {
    /// Writes settings.schema.json and features.schema.json
    Schema {
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Writes nothing, and fails if the files are out of date
        #[arg(long)]
        check: bool,
        /// The version of JSON Schema
        #[arg(long, value_enum, default_value_t)]
        draft: Draft,
    },
    /// Prints a commented settings file with every setting
    Template {
        /// The syntax
        #[arg(long, value_enum, default_value = "json")]
        format: Format,
    },
    /// Prints a Markdown page on every setting
    Reference,
    /// Writes the file to commit for a release
    Release {
        /// A `.json` file, such as releases/1.0.json
        file: PathBuf,
    },
    /// Reports what would break for the players of earlier releases
    Breaking {
        /// The files that `settings release` wrote
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

impl Describe {
    pub fn run(self, game: &Game, streams: &mut Streams) -> Outcome {
        let schemas = game.builder.schemas()?.user_data_options(&game.opening);
        let text = match self {
            Self::Schema { out, check, draft } => {
                let flag = if draft == Draft::Draft7 { " --draft 7" } else { "" };
                let mend = format!("{} settings schema --out {}{flag}", game.name, out.display());
                return write_schemas(&schemas.draft(draft), &out, check.then_some(&mend));
            }
            Self::Template { format } => schemas.template(format),
            Self::Reference => schemas.reference(),
            Self::Release { file } => return release::write(&schemas, &file),
            Self::Breaking { files } => return release::check(&schemas, &files, streams),
        };
        Ok(streams.out.write_all(text.as_bytes())?)
    }
}

/// With `mend`, it only checks, and a failure names that command.
fn write_schemas(schemas: &Schemas, folder: &Path, mend: Option<&String>) -> Outcome {
    for (name, schema) in [("settings", schemas.settings()), ("features", schemas.features())] {
        let (path, text) =
            (folder.join(format!("{name}.schema.json")), format!("{:#}\n", schema.as_value()));
        // Git may have changed the line ends.
        if fs::read_to_string(&path).is_ok_and(|old| old.lines().eq(text.lines())) {
            continue;
        }
        if let Some(mend) = mend {
            Err(format!("{} is out of date: run `{mend}`", path.display()))?;
        }
        let written =
            fs::create_dir_all(folder).and_then(|()| atomic_file::replace(&path, text.as_bytes()));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}
