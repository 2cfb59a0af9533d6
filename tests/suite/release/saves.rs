//! Registered save keys that change from one release to the next.

use config_core::UserData;
use config_core::userdata::{Key, MemoryStorage, Options};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;

trait Save: Serialize + DeserializeOwned + JsonSchema {}
impl<T: Serialize + DeserializeOwned + JsonSchema> Save for T {}

macro_rules! types {
    ($($item:item)*) => {$(#[derive(Serialize, Deserialize, JsonSchema)] $item)*};
}

types! {
    struct Hero { name: String, gold: u32 }
    struct Poor { name: String }
    struct Armed { name: String, gold: u32, sword: bool }
    struct MaybeArmed { name: String, gold: u64, #[serde(default)] sword: bool }
    struct Renamed { name: String, #[serde(default)] coins: u32 }
    struct Aliased { name: String, #[serde(alias = "gold")] coins: u32 }
}

fn of<T: Save>() -> Options {
    UserData::options().register(Key::<T>::new("save"))
}

fn found(old: Options, new: Options) -> Vec<Problem> {
    let schemas = |options| game().schemas().unwrap().user_data_options(options);
    schemas(&new).breaking(&schemas(&old).release()).unwrap()
}

/// Has a real store confirm that the example does not come back.
#[track_caller]
fn assert_lost<Old: Save, New: Save>() {
    let found = found(of::<Old>(), of::<New>());
    let [ProblemKind::LosesData { example, .. }] =
        found.iter().map(Problem::kind).collect::<Vec<_>>()[..]
    else {
        panic!("{found:?}")
    };
    let data = UserData::options().open_in(MemoryStorage::default()).unwrap();
    data.set("save", &serde_json::from_str::<Old>(&example.to_string()).unwrap()).unwrap();
    assert_ne!(data.get::<New>("save").ok().map(|read| json!(read)).as_ref(), Some(example));
}

#[test]
fn a_changed_shape_without_a_migration_loses_data() {
    assert_lost::<u32, u8>();
    assert_lost::<f32, u32>();
    assert_lost::<f64, f32>();
    assert_lost::<Vec<u8>, [u8; 2]>();
    assert_lost::<Hero, Armed>();
    assert_lost::<Hero, Poor>();
    assert_lost::<Vec<Hero>, Vec<Renamed>>();
    assert_eq!(classes(&found(of::<u8>(), UserData::options())), [("loses_data", "save")]);
}

#[test]
fn harmless_changes_give_no_finding() {
    assert_eq!(found(of::<Hero>(), of::<Hero>()), []);
    assert_eq!(found(of::<Hero>(), of::<MaybeArmed>()), []);
    assert_eq!(found(of::<Hero>(), of::<Aliased>()), []);
    assert_eq!(found(of::<u8>(), of::<Option<f32>>()), []);
    assert_eq!(found(of::<std::net::IpAddr>(), of::<std::net::IpAddr>()), []);
    assert_eq!(found(UserData::options(), of::<u8>()), []);
}

#[test]
fn a_migration_is_run_on_the_examples() {
    let in_slots = of::<String>().migration(1, |data| {
        for slot in data.slots()? {
            let mut slot = data.slot(&slot)?;
            let old: Option<u32> = slot.get("save")?;
            old.map(|old| slot.set("save", &old.to_string())).transpose()?;
        }
        Ok(())
    });
    assert_eq!(found(of::<u32>(), in_slots.clone()), []);
    assert_eq!(classes(&found(in_slots, of::<String>())), [("stops_start", "userdata")]);

    let idle = of::<String>().migration(1, |_| Ok(()));
    assert_eq!(classes(&found(of::<u32>(), idle)), [("loses_data", "save")]);
    let wrong = of::<String>().migration(1, |data| Ok(data.set("save", &true)?));
    assert_eq!(classes(&found(of::<u32>(), wrong)), [("loses_data", "save")]);
    let needy = of::<String>().migration(1, |_| Err("there is no level".into()));
    assert_eq!(classes(&found(of::<u32>(), needy)), [("cannot_tell", "save")]);
}
