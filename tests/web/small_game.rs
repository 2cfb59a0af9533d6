//! The least of a game, with its settings from nothing, from figment or from config-core. The Cargo
//! features choose. It exits with 0 if it has read them right.

use std::hint::black_box;
use std::process::ExitCode;

const FILES: [(&str, &str); 2] =
    [("a.json", r#"{"view": {"zoom": 2, "title": "Pip"}}"#), ("b.toml", "view.anti_alias = false")];

fn main() -> ExitCode {
    let described = describe(black_box(FILES)).unwrap_or_else(|error| error.to_string());
    ExitCode::from(u8::from(black_box(described) != "Pip 2 false"))
}

type Described = Result<String, Box<dyn std::error::Error>>;

#[cfg(not(any(feature = "figment", feature = "config-core")))]
fn describe(_: [(&str, &str); 2]) -> Described {
    Ok(format!("{} {} {}", black_box("Pip"), black_box(2.0_f32), black_box(false)))
}

#[cfg(all(feature = "figment", not(feature = "config-core")))]
fn describe([(_, json), (_, toml)]: [(&str, &str); 2]) -> Described {
    use figment::providers::{Format, Json, Toml};

    #[derive(serde::Deserialize)]
    struct View {
        title: String,
        zoom: f32,
        anti_alias: bool,
    }

    let layers = figment::Figment::from(Json::string(json)).merge(Toml::string(toml));
    let View { title, zoom, anti_alias } = layers.extract_inner("view")?;
    Ok(format!("{title} {zoom} {anti_alias}"))
}

#[cfg(feature = "config-core")]
fn describe(files: [(&str, &str); 2]) -> Described {
    #[derive(config_core::Settings)]
    #[settings(module = "view")]
    struct View {
        #[setting(readonly)]
        title: String,
        #[setting(read_write, persist, default = 1.0, range = 0.5..=4.0)]
        zoom: f32,
        #[setting(readonly, default = true)]
        anti_alias: bool,
    }

    let builder = config_core::Config::builder().module::<View>().env("GAME");
    #[cfg(feature = "page")]
    let builder = builder.user_data(config_core::UserData::for_app("small-game")?);
    let config =
        files.into_iter().fold(builder, |all, (name, text)| all.embedded(name, text)).load()?;
    let view = config.api::<View>()?;
    #[cfg(feature = "page")]
    view.zoom.set(2.0)?;
    Ok(format!("{} {} {}", view.title.get(), view.zoom.get(), view.anti_alias.get()))
}
