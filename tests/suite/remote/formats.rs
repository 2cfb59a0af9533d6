//! Trees and caches as each version of the format has left them.

use config_core::remote::history;

use super::*;
use crate::fixture::{files, folder_of};

fn stored(name: &str) -> World {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("stores").join(name);
    World { root: folder_of(&files(&folder)), key: new_key() }
}

#[test]
fn an_unsigned_cache_and_tree_of_version_1_go_on_working() {
    let world = stored("remote-1");
    let set: serde_json::Value = serde_json::from_str(&world.text("device/set.json")).unwrap();
    let cache = Cache::new(world.path("device"), "game", Trust::unsigned())
        .bundle(set["bundle"].as_str().unwrap());
    assert_eq!(value(&shop().remote(&cache).load().unwrap(), "shop.price"), 7);
    assert!(!world.client().sync(&cache, |_| ()).unwrap().has_changes());

    let publisher = Publisher::new("game", shop());
    world.publish_with(&publisher, "news", "later").unwrap();
    publisher.rollback(world.path("site"), 1).unwrap();
    assert!(!world.client().sync(&cache, |_| ()).unwrap().has_changes());
    assert_eq!(cache.downloads().read("news").unwrap(), b"first");
}

#[test]
fn a_signed_cache_and_tree_of_version_1_go_on_working() {
    let world = stored("remote-1-signed");
    let cache =
        Cache::new(world.path("device"), "game", Trust::keys([world.text("public-key")]).unwrap());
    let price = || value(&shop().remote(&cache).load().unwrap(), "shop.price");
    // The tuning in use, with 13, was taken back for the one with 7. One with 8 is staged.
    assert_eq!(
        (price(), cache.downloads().read("tuning.json").unwrap()),
        (7.into(), super::price(13).into())
    );
    assert!(cache.activate().unwrap());
    assert_eq!(price(), 8);
    assert!(!world.client().sync(&cache, |_| ()).unwrap().has_changes());
    assert_eq!(history(world.path("site")).unwrap().len(), 3);
}
