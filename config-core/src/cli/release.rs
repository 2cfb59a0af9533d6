//! The `settings release` and `settings breaking` commands.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use super::streams::{Outcome, Streams};
use crate::format::{decode, read_file};
use crate::schema::Schemas;
use crate::{Problem, atomic_file};

pub(super) fn write(schemas: &Schemas, file: &Path) -> Outcome {
    let name = file.display();
    let text = schemas.release();
    // An earlier release's file cannot be made again, and may have waivers.
    let has_content = fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() > 0);
    if has_content && !read_file(file).is_ok_and(|old| old == text.as_bytes()) {
        Err(format!(
            "{name} is there already, with other content: choose another name, or delete it"
        ))?;
    }
    let written = fs::create_dir_all(file.with_file_name(""))
        .and_then(|()| atomic_file::replace(file, text.as_bytes()));
    Ok(written.map_err(|error| format!("cannot write {name}: {error}"))?)
}

pub(super) fn check(schemas: &Schemas, files: &[PathBuf], streams: &mut Streams) -> Outcome {
    let (mut errors, mut warnings) = (0, 0);
    for file in files {
        for finding in findings(schemas, file)? {
            let count = if finding.is_error() { &mut errors } else { &mut warnings };
            *count += 1;
            let finding = Problem { source: Some(file.display().to_string()), ..finding };
            writeln!(streams.out, "{finding}\n")?;
        }
    }
    match (errors, warnings) {
        (0, 0) => writeln!(streams.out, "Nothing breaks.")?,
        (0, _) => writeln!(streams.out, "Nothing is known to break. Warnings: {warnings}.")?,
        _ => Err(format!("players of an earlier release would be harmed. Errors: {errors}."))?,
    }
    Ok(())
}

fn findings(schemas: &Schemas, file: &Path) -> Result<Vec<Problem>, Box<dyn Error>> {
    let name = file.display();
    let bytes = read_file(file).map_err(|error| format!("cannot read {name}: {error}"))?;
    let text = decode(&bytes).map_err(|why| format!("{name}: {why}"))?;
    Ok(schemas.breaking(&text).map_err(|error| format!("{name}: {error:#}"))?)
}
