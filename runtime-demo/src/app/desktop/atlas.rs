//! The `atlas` command.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::animation::{self, Region, Sheet};
use crate::view;

#[derive(clap::Args)]
pub(super) struct Atlas {
    /// A Sparrow or Starling XML file
    file: PathBuf,
    /// Prints the regions as a JSON array
    #[arg(long)]
    json: bool,
}

impl Atlas {
    pub fn run(self, screenshot: Option<&Path>) -> Result<()> {
        let name = || self.file.display().to_string();
        let (mut bytes, limit) = (Vec::new(), animation::Atlas::MAX_SIZE as u64 + 1);
        File::open(&self.file)
            .and_then(|f| f.take(limit).read_to_end(&mut bytes))
            .with_context(name)?;
        let atlas = animation::Atlas::parse(&bytes).with_context(name)?;
        let mut out = BufWriter::new(stdout());
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&atlas.regions)?)?;
        } else {
            writeln!(out, "Regions: {}", atlas.regions.len())?;
            let width =
                atlas.regions.iter().map(|region| region.name.len().min(40)).max().unwrap_or(0);
            for region in &atlas.regions {
                writeln!(out, "  {:width$}  {}", region.name, describe(region))?;
            }
            let sequences = atlas.sequences();
            writeln!(out, "Sequences: {}", sequences.len())?;
            sequences
                .iter()
                .try_for_each(|(prefix, n)| writeln!(out, "  {prefix}*  {n} frames"))?;
        }
        out.flush()?;
        let Some(path) = screenshot else { return Ok(()) };
        let beside = |image: &str| fs::read(self.file.with_file_name(image)).ok();
        let sheet = Sheet::load(atlas, &name(), beside).with_context(name)?;
        view::save(&view::contact_sheet(&sheet)?, path)
    }
}

fn describe(region: &Region) -> String {
    let [width, height] = region.size();
    let mut parts = vec![format!("{width} × {height} at {}, {}", region.x, region.y)];
    parts.extend(region.frame.map(|_| "trimmed".into()));
    parts.extend(region.rotated.then(|| "rotated".into()));
    parts.extend(region.pivot.map(|[x, y]| format!("pivot {x}, {y}")));
    parts.join("; ")
}
