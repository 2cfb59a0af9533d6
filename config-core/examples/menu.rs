//! A whole options menu, with `println!` for its widgets.

use std::time::Duration;

use config_core::menu::{Control, Menu};
use config_core::{Config, Settings, UserData};

#[derive(Settings)]
#[settings(module = "view")]
struct View {
    /// How wide the camera sees.
    #[setting(read_write, persist, default = 70, range = 50..=120, step = 5, label = "menu-fov")]
    fov: u32,
    #[setting(read_write, persist, confirm, group = "display")]
    fullscreen: bool,
    #[setting(readonly, persist, default = true, group = "display")]
    anti_alias: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = Config::builder().module::<View>().user_data(UserData::temporary()?).load()?;
    let (mut menu, mut edit) = (Menu::new(), config.edit());

    // Each frame. Here the player touches every control once.
    for row in menu.rows(&edit) {
        println!("[{}] {} = {}  {}", row.group, row.label, row.value, row.help);
        match row.control {
            _ if row.lock.is_some() => println!("greyed out: {:?}", row.lock),
            Control::Switch => edit.set(&row.key, row.value != true)?,
            Control::Number { .. } => edit.set(&row.key, 90)?,
            _ => {}
        }
    }

    // The Apply button. For Cancel, drop the edit.
    if edit.needs_confirmation() {
        let mut trial = edit.try_for(Duration::from_secs(15))?;
        let left = trial.tick(Duration::from_secs(1)); // each frame; `None` once it has reverted
        println!("Keep this? {left:?}");
        trial.confirm()?;
    } else {
        edit.apply()?;
    }
    assert_eq!(config.get::<u32>("view.fov")?, 90);
    assert!(menu.rows(&edit)[2].pending.is_some()); // "after a restart"
    Ok(())
}
