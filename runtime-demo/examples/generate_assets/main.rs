//! Makes the sprites and sounds in `assets/`. The music needs `oggenc`, from vorbis-tools.
//!
//! ```sh
//! cargo run --example generate_assets
//! ```

mod art;
mod sound;

use std::path::Path;

fn main() -> anyhow::Result<()> {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    art::write(&assets.join("sprites"))?;
    sound::write(&assets.join("audio"))
}
