//! The README's comparison: each library on the same files, as its docs first show it.

use std::fs;

use anyhow::Result;
use confique::Config as _;
use figment::Figment;
use figment::providers::{Format, Toml};

#[derive(config_core::Settings, confique::Config, serde::Deserialize)]
#[settings(module = "view")]
struct View {
    #[setting(read_write)]
    zoom: f32,
    #[setting(read_write)]
    width: u32,
}

#[derive(confique::Config, serde::Deserialize)]
struct Root {
    #[config(nested)]
    view: View,
}

/// What config-core, figment, config-rs and confique say of the lines of `[view]`.
fn reports(lines: &str) -> [String; 4] {
    let folder = tempfile::tempdir().unwrap();
    let file = &*folder.path().join("s.toml");
    fs::write(file, format!("[view]\n{lines}")).unwrap();
    let shown = |root: Root| format!("zoom {}, width {}", root.view.zoom, root.view.width);
    let loads: [&dyn Fn() -> Result<String>; 4] = [
        &|| {
            let config = config_core::Config::builder().module::<View>().file(file).load()?;
            Ok(format!("{} {:?}", shown(Root { view: config.snapshot()? }), config.warnings()))
        },
        &|| Ok(shown(Figment::from(Toml::file(file)).extract()?)),
        &|| {
            let loaded = config::Config::builder().add_source(config::File::from(file)).build()?;
            Ok(shown(loaded.try_deserialize()?))
        },
        &|| Ok(shown(Root::builder().file(file).load()?)),
    ];
    loads.map(|load| load().unwrap_or_else(|error| format!("{error:#}")))
}

#[test]
fn two_wrong_values() {
    let reports = reports("zoom = 'FIRST'\nwidth = 'SECOND'");
    let count = |text: &String| ["FIRST", "SECOND"].iter().filter(|v| text.contains(*v)).count();
    assert_eq!(reports.each_ref().map(count), [2, 1, 1, 1], "{reports:#?}");
}

#[test]
fn the_line_of_a_wrong_value() {
    let reports = reports("zoom = 1\nwidth = 'wide'");
    let has_line = |text: &String| text.contains("s.toml:3") || text.contains("line 3");
    assert_eq!(reports.each_ref().map(has_line), [true, false, false, true], "{reports:#?}");
}

#[test]
fn a_misspelt_key() {
    let [ours, peers @ ..] = reports("zoom = 1\nwidth = 2\nwidht = 3");
    assert!(ours.contains("did you mean `width`?"), "{ours}");
    assert_eq!(peers, ["zoom 1, width 2"; 3]);
}

#[test]
fn a_number_too_large_for_its_type() {
    let [ours, peers @ ..] = reports("zoom = 1e300\nwidth = 2");
    assert!(ours.starts_with("error: `view.zoom`"), "{ours}");
    assert_eq!(peers, ["zoom inf, width 2"; 3]);
}
