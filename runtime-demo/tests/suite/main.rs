//! The demo, through its library and as a program. Ignored tests need system packages.

mod animation;
mod atlas;
mod choices;
mod command_line;
mod effects;
mod fixture;
mod generated;
mod mods;
mod options;
#[cfg(feature = "studio")]
mod remote;
mod saves;
mod scripts;
#[cfg(all(feature = "console", target_os = "linux"))]
mod system;
#[cfg(feature = "console")]
mod tuning;
