//! The names that a folder of assets can have on every system, so that anybody can check it out.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::remote::manifest::check_name;

/// Refuses what Windows cannot hold.
pub(in crate::remote) fn check_portable(name: &str) -> Result<(), String> {
    check_name(name)?;
    for part in name.split('/') {
        let stem = part.split('.').next().unwrap_or_default().trim_end().to_uppercase();
        let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
        let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
            || port.is_some_and(|number| {
                number.chars().count() == 1 && "0123456789¹²³".contains(number)
            });
        let fault = match part {
            _ if is_device => format!("{stem} is a device there"),
            _ if part.ends_with(['.', ' ']) => "no part may end in a dot or a space".into(),
            _ if part.contains(['<', '>', '"', '|', '?', '*']) => {
                "no part may hold < > \" | ? or *".into()
            }
            _ => continue,
        };
        return Err(format!("Windows cannot hold the name {name:?}: {fault}"));
    }
    Ok(())
}

/// The files and folders so far, as Windows and macOS tell them apart.
#[derive(Default)]
pub(in crate::remote) struct Spellings(HashMap<String, String>);

impl Spellings {
    /// Refuses `JUMP.WAV` beside `jump.wav`, and `Audio/a` beside `audio/b`.
    pub fn add(&mut self, name: &str) -> Result<(), String> {
        let ends = name.match_indices('/').map(|(end, _)| end).chain([name.len()]);
        for path in ends.map(|end| &name[..end]) {
            let first =
                self.0.entry(path.to_lowercase().nfc().collect()).or_insert_with(|| path.into());
            if first != path {
                return Err(format!("Windows or macOS cannot hold {path:?} beside {first:?}"));
            }
        }
        Ok(())
    }
}
