//! The static tree that any web server can serve.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};

use super::blob::{self, Blob};
use super::folder::Folder;
use super::manifest::{FILE, Manifest};

/// Writes the assets in `source` to `out`, the manifest last, and gives their number.
pub fn publish(source: &Path, out: &Path) -> Result<usize> {
    let folder = Folder::open(source)?;
    if let Some(reason) = folder.left_out.first() {
        bail!("nothing was published, because {reason}");
    }
    let out = &std::path::absolute(out)?;
    let existing = out.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
    let is_inside = existing.starts_with(source.canonicalize()?);
    ensure!(!is_inside, "{} is inside the folder of assets", out.display());

    let (_lock, path) = (blob::lock(out)?, out.join(FILE));
    let old = path.exists().then(|| Manifest::parse(&fs::read(&path)?)).transpose();
    let old = old.with_context(|| format!("{} is not a manifest of ours", path.display()))?;
    for (name, blob) in &folder.manifest.0 {
        if Blob::of_file(&blob.path(out)).ok().as_ref() != Some(blob) {
            let stored = blob.store(File::open(folder.path(name)?)?, out, drop);
            stored.with_context(|| format!("cannot publish {name}"))?;
        }
    }
    if old.as_ref() != Some(&folder.manifest) {
        let mut staged = blob::stage(&out.join("blobs"))?;
        staged.write_all(&folder.manifest.to_json()?)?;
        // nginx tells versions apart by their size and whole seconds.
        if let Ok(before) = fs::metadata(&path).and_then(|old| old.modified()) {
            staged
                .as_file()
                .set_modified(SystemTime::now().max(before + Duration::from_secs(1)))?;
        }
        blob::commit(staged, &path)?;
        // A player, or a CDN's cache, may still be on the manifest before.
        blob::sweep(
            out,
            folder.manifest.0.values().chain(old.iter().flat_map(|old| old.0.values())),
        )?;
    }
    Ok(folder.manifest.0.len())
}
