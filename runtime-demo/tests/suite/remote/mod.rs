//! Remote assets: a studio's folder, its published tree, and a player's device.

mod faults;
mod mock;
mod nginx;
#[cfg(feature = "console")]
mod playing;
mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use config_core::remote::{Cache, Client, Publisher, Trust};
use runtime_demo::assets::Assets;
use runtime_demo::remote::{OverBundle, cache_in};

use crate::fixture::*;
use mock::Mock;

const LEVEL: &str = "fn layout() { #{ title: `Flat`, map: [`P.o.F`, `#####`] } }";

struct World(tempfile::TempDir);

impl World {
    fn new(files: &[(&str, &str)]) -> Self {
        let world = Self(tempfile::tempdir().unwrap());
        fs::create_dir(world.path("studio")).unwrap();
        world.publish(files);
        world
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn publish(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(name, text)| drop(write(&self.path("studio"), name, text)));
        publish(&self.path("studio"), &self.path("site"));
    }

    /// Writes the tree as a tool without our checks would.
    fn publish_unchecked(&self, files: &[(&str, &str)]) {
        let hidden = |name: &str| name.replace("tuning.json", "unchecked");
        files
            .iter()
            .for_each(|(name, text)| drop(write(&self.path("studio"), &hidden(name), text)));
        self.publish(&[]);
        let manifest = fs::read_to_string(self.path("site/manifest.json")).unwrap();
        write(&self.path("site"), "manifest.json", manifest.replace("unchecked", "tuning.json"));
    }

    fn cache(&self) -> Cache {
        cache_in(&self.path("assets"), Trust::unsigned())
    }

    fn serve(&self) -> Mock {
        Mock::start(self.path("site"))
    }

    fn run(&self, arguments: &str) -> (i32, String, String) {
        run_in(self.0.path(), arguments)
    }

    /// The summary, or the error.
    fn sync(&self, url: &str, timeout: Duration) -> String {
        let outcome = Client::new(url, timeout).unwrap().sync(&self.cache(), |_| ());
        outcome.map_or_else(|error| format!("{error:#}"), |summary| summary.to_string())
    }

    fn read(&self, name: &str) -> Option<String> {
        let bytes = OverBundle(self.cache().downloads()).read(name).ok()?;
        Some(String::from_utf8(bytes).unwrap())
    }

    fn blobs(&self) -> usize {
        fs::read_dir(self.path("assets/blobs")).unwrap().count()
    }
}

fn publish(studio: &Path, site: &Path) {
    Publisher::new(runtime_demo::NAME, runtime_demo::bundled_settings())
        .publish(studio, site)
        .unwrap();
}

const PATIENT: Duration = Duration::from_secs(30);

#[test]
fn only_what_changed_is_fetched_and_what_is_unused_goes() {
    let world = World::new(&[("a", "1"), ("twin", "1"), ("b", "2"), ("levels/1.rhai", "3")]);
    let server = world.serve();
    let sync = || (world.sync(&server.url, PATIENT), server.take_statuses());
    assert_eq!(sync(), ("4 downloaded, 0 unchanged, 0 removed".into(), vec![200; 4]));
    assert_eq!(sync(), ("0 downloaded, 4 unchanged, 0 removed".into(), vec![304]));
    fs::remove_file(world.path("studio/levels/1.rhai")).unwrap();
    world.publish(&[("b", "4")]);
    assert_eq!(sync(), ("1 downloaded, 2 unchanged, 1 removed".into(), vec![200; 2]));
    assert_eq!((world.read("b").unwrap(), world.blobs()), ("4".into(), 2));
    assert_has(world.read("levels/1.rhai").unwrap(), "Meadow");
}

#[test]
fn damage_falls_back_to_the_bundle_until_the_next_sync() {
    let world = World::new(&[("levels/1.rhai", LEVEL)]);
    let server = world.serve();
    let sync = || world.run(&format!("assets sync {}", server.url)).1;
    let resolve = || world.run("assets resolve levels/1.rhai").1.trim().to_owned();
    assert_eq!((resolve(), world.run("assets resolve audio/none.wav").0), ("bundled".into(), 1));
    assert_has(sync(), "1 downloaded");
    let path = PathBuf::from(resolve());
    assert!(path.is_absolute());

    // Rot keeps the size and the time. A sync reads no asset, so only a use finds it.
    let time = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, LEVEL.replace("Flat", "Flxt")).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    assert_has(sync(), "0 downloaded");
    assert_eq!(resolve(), "bundled");
    assert_has(sync(), "1 downloaded");

    fs::write(&path, LEVEL.replace("Flat", "Flxt")).unwrap();
    assert_has(sync(), "1 downloaded");
    assert_eq!(fs::read_to_string(resolve()).unwrap(), LEVEL);
}

#[test]
fn a_cache_that_was_made_for_another_bundle_does_not_shadow_this_one() {
    let world = World::new(&[("levels/1.rhai", LEVEL)]);
    world.sync(&world.serve().url, PATIENT);
    assert_eq!(world.read("levels/1.rhai").unwrap(), LEVEL);
    let set = fs::read_to_string(world.path("assets/set.json")).unwrap();
    write(&world.path("assets"), "set.json", set.replace("\"bundle\":\"", "\"bundle\":\"0"));
    assert_has(world.read("levels/1.rhai").unwrap(), "Meadow");
}

#[test]
fn publishing_refuses_to_lose_or_to_swallow_anything() {
    let world = World::new(&[("a", "1"), (".git/config", "hidden")]);
    assert_has(world.run("assets publish studio site").1, ": 1");
    assert_has(world.run("assets publish studio studio/site").2, "inside the folder of assets");
    write(&world.path("other"), "manifest.json", "{}");
    assert_has(world.run("assets publish studio other").2, "not a manifest of ours");
    fs::File::create(world.path("studio/huge")).unwrap().set_len((512 << 20) + 1).unwrap();
    assert_has(world.run("assets publish studio site").2, "over 512 MiB");
}

#[test]
fn the_history_lists_each_publish_and_names_a_damaged_file() {
    let world = World::new(&[("a", "1")]);
    world.run("assets publish studio site");
    write(&world.path("site"), ".history/2-1.json", "");
    let (_, listed, warned) = world.run("assets history site");
    assert_has(listed, "unsigned  assets: 1  changed: a");
    assert_has(warned, "2-1.json is damaged");
}

#[test]
fn an_extension_in_capitals_is_a_sound_too() {
    let world = World::new(&[]);
    write(&world.path("studio"), "audio/Coin.WAV", "noise");
    assert_has(world.run("assets publish studio site").2, "cannot decode audio/Coin.WAV");
}
