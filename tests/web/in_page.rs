//! The library's calls, for the tests in `tests/browser` to make from a page.

mod remote;

use std::time::{Duration, UNIX_EPOCH};

use config_core::menu::Menu;
use config_core::userdata::{BrowserStorage, Conformance, SlotInfo};
use config_core::{Config, Settings, UserData};
use js_sys::Function;
use wasm_bindgen::prelude::*;

type Outcome<T> = Result<T, JsError>;

fn main() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

#[derive(Settings)]
#[settings(module = "view", read_write, persist)]
struct View {
    #[setting(default = 1.0, range = 0.5..=4.0)]
    zoom: f32,
    #[setting(persist(device), confirm, default = 100)]
    scale: u32,
    #[setting(default = 70)]
    fov: u32,
}

/// `set_full(bool)` makes the browser's writes fail, or mends that.
#[wasm_bindgen]
pub async fn conformance(has_indexed_db: bool, set_full: Function) -> Outcome<()> {
    let (open, largest): (fn(&str) -> BrowserStorage, _) = if has_indexed_db {
        (BrowserStorage::with_indexed_db, 6 << 20)
    } else {
        (BrowserStorage::new, 3 << 20)
    };
    let suite = Conformance::new(open).largest_value(largest);
    let suite = suite.with_failure_switch(|_, is_full| {
        set_full.call1(&JsValue::NULL, &is_full.into()).unwrap_throw();
    });
    Ok(if has_indexed_db { suite.run_async().await } else { suite.run() }?)
}

/// An open store.
#[wasm_bindgen]
pub struct Store(UserData);

#[expect(missing_docs, reason = "each is the method of UserData by that name")]
#[wasm_bindgen]
impl Store {
    pub fn for_app(name: &str) -> Outcome<Store> {
        Ok(Self(UserData::for_app(name)?))
    }

    pub async fn for_app_async(name: &str) -> Outcome<Store> {
        Ok(Self(UserData::for_app_async(name).await?))
    }

    pub async fn read_only(name: &str) -> Outcome<Store> {
        Ok(Self(UserData::options().read_only().for_app_async(name).await?))
    }

    /// A later build, whose migration fails on a slot with gold that is no number.
    pub async fn beta(name: &str) -> Outcome<Store> {
        let options = UserData::options().migration(1, |data| {
            for name in data.slots()? {
                let mut slot = data.slot(&name)?;
                let gold: u32 = slot.get::<String>("gold")?.unwrap_or_default().parse()?;
                slot.set("gold", &(gold * 10).to_string())?;
            }
            Ok(())
        });
        Ok(Self(options.for_app_async(name).await?))
    }

    pub fn slot(&self, name: &str) -> Outcome<Store> {
        Ok(Self(self.0.slot(name)?))
    }

    /// Each with its name, whether its date is of today, and its problem.
    pub fn slot_list(&self) -> Outcome<Vec<String>> {
        let yesterday = UNIX_EPOCH + Duration::from_secs_f64(js_sys::Date::now() / 1e3 - 86_400.0);
        let line = |slot: SlotInfo| {
            let date = if slot.saved_at > Some(yesterday) { "today" } else { "long ago" };
            format!("{}, {date}, {}", slot.name, slot.problem.unwrap_or_default())
        };
        Ok(self.0.slot_list()?.into_iter().map(line).collect())
    }

    pub fn rename_slot(&self, from: &str, to: &str) -> Outcome<()> {
        Ok(self.0.rename_slot(from, to)?)
    }

    pub fn delete_slot(&self, name: &str) -> Outcome<bool> {
        Ok(self.0.delete_slot(name)?)
    }

    pub fn export_cloud(&self) -> Outcome<Vec<u8>> {
        Ok(self.0.export_cloud()?)
    }

    pub fn import_cloud(&self, save: &[u8]) -> Outcome<String> {
        Ok(format!("{:?}", self.0.import_cloud(save)?))
    }

    pub fn without_thread(name: &str) -> Outcome<Store> {
        Ok(Self(UserData::options().without_thread().for_app(name)?))
    }

    pub fn get(&self, key: &str) -> Outcome<Option<String>> {
        Ok(self.0.get(key)?)
    }

    pub fn set(&self, key: &str, value: &str) -> Outcome<()> {
        Ok(self.0.set(key, value)?)
    }

    pub fn remove(&self, key: &str) -> Outcome<bool> {
        Ok(self.0.remove(key)?)
    }

    pub fn flush(&self) -> Outcome<()> {
        Ok(self.0.flush()?)
    }

    pub async fn flush_async(&self) -> Outcome<()> {
        Ok(self.0.flush_async().await?)
    }

    pub fn save_problem(&self) -> Option<String> {
        self.0.save_problem()
    }

    pub fn export_json(&self) -> Outcome<String> {
        Ok(self.0.export_json()?)
    }

    pub fn import_json(&self, export: &str) -> Outcome<()> {
        Ok(self.0.import_json(export)?)
    }

    /// Starts a game that was written for a desktop, and changes the scale in its menu. Gives the
    /// menu's rows from before, and then the warnings.
    pub fn play(&self, query: &str) -> Outcome<Vec<String>> {
        let config = Config::builder()
            .module::<View>()
            .embedded("bundled.toml", "when.web.view.fov = 90\nwhen.linux.view.fov = 50")
            .optional_file("settings.toml")
            .env("GAME")
            .url_query(query, ["view.zoom"])
            .user_data(self.0.clone())
            .player_file("player.toml")
            .device_file("device.toml")
            .safe_start()
            .load()?;
        let (mut menu, mut edit) = (Menu::new(), config.edit());
        let rows = menu
            .rows(&edit)
            .iter()
            .map(|row| format!("{} = {} ({})", row.key, row.value, row.origin));
        let seen = rows.chain(config.warnings().iter().map(ToString::to_string)).collect();
        edit.set(&config.api::<View>()?.scale, 50)?;
        let mut trial = edit.try_for(Duration::from_secs(15))?;
        trial.tick(Duration::from_secs(1));
        trial.confirm()?;
        Ok(seen)
    }
}
