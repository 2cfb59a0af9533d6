//! A `Figment` goes in as a layer, and the loaded settings come out as a provider.

use config_core::figment::Figment;
use config_core::{Config, Settings};

#[derive(Settings)]
#[settings(module = "view")]
struct View {
    #[setting(readonly, default = true)]
    anti_alias: bool,
    #[setting(read_write, default = 1.0)]
    zoom: f32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let from_launcher = Figment::from(("view.zoom", 2.0));
    let config = Config::builder().module::<View>().provider(from_launcher).load()?;
    let for_tool = Figment::from(config.build_settings());
    assert_eq!(for_tool.extract_inner::<f32>("view.zoom")?, 2.0);
    Ok(())
}
