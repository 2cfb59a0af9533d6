//! Remote content: a studio's folder, its published tree, and a player's device.

mod clocks;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod disks;
mod downloads;
mod formats;
mod http;
mod publishing;
mod signatures;
mod studio;
#[cfg(unix)]
mod tools;
mod tuning;

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use config_core::remote::{
    Cache, Client, Error, Publisher, Request, Response, SecretKey, Summary, Trust,
};
use config_core::{Builder, Config, Settings};

use crate::fixture::{assert_has, lines, value};

const PATIENT: Duration = Duration::from_secs(30);

#[derive(Settings)]
#[settings(module = "shop", validate = ordered)]
struct Shop {
    #[setting(read_write, remote, default = 100, range = 1..=1000)]
    price: u32,
    #[setting(read_write, remote, default = 1)]
    refund: u32,
    #[setting(readonly, remote, default = 4)]
    shelves: u32,
    #[setting(read_write, default = "pay.test")]
    till: String,
}

fn ordered(shop: &Shop) -> Result<(), &'static str> {
    if shop.refund <= shop.price { Ok(()) } else { Err("a refund must not exceed the price") }
}

fn shop() -> Builder {
    Config::builder().module::<Shop>()
}

fn new_key() -> SecretKey {
    let pair = minisign::KeyPair::generate_unencrypted_keypair().unwrap();
    SecretKey::from_text(&pair.sk.to_box(None).unwrap().into_string(), "").unwrap()
}

struct World {
    root: tempfile::TempDir,
    key: SecretKey,
}

impl World {
    fn new() -> Self {
        let world = Self { root: tempfile::tempdir().unwrap(), key: new_key() };
        fs::create_dir(world.path("studio")).unwrap();
        world
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn publisher(&self) -> Publisher {
        Publisher::new("game", shop()).sign_with(self.key.clone())
    }

    fn publish_with(
        &self,
        publisher: &Publisher,
        name: &str,
        text: &str,
    ) -> Result<Vec<String>, Error> {
        self.write(&format!("studio/{name}"), text);
        publisher.publish(self.path("studio"), self.path("site")).map(|it| it.warnings)
    }

    #[track_caller]
    fn publish(&self, name: &str, text: &str) {
        self.publish_with(&self.publisher(), name, text).unwrap();
    }

    /// As a newly started game has it.
    fn cache(&self) -> Cache {
        Cache::new(self.path("device"), "game", Trust::keys([self.key.public_key()]).unwrap())
    }

    /// A static host, without the network.
    fn host(&self) -> impl Fn(&Request) -> io::Result<Response> + use<> {
        let site = self.path("site");
        move |request| {
            let path = request.url.trim_start_matches("host/").split('?').next().unwrap();
            let file = File::open(site.join(path));
            Ok(file.map_or(Response::new(404, io::empty()), |file| Response::new(200, file)))
        }
    }

    fn client(&self) -> Client {
        Client::with_transport("host", PATIENT, self.host())
    }

    fn sync(&self) -> Result<Summary, Error> {
        self.client().sync(&self.cache(), |_| ())
    }

    #[track_caller]
    fn deliver(&self, name: &str, text: &str) {
        self.publish(name, text);
        self.sync().unwrap();
    }

    fn downloaded(&self, name: &str) -> Option<String> {
        self.cache().downloads().read(name).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn start(&self) -> Config {
        shop().remote(&self.cache()).load().unwrap()
    }
}

fn price(price: u32) -> String {
    format!(r#"{{"shop": {{"price": {price}}}}}"#)
}

/// A cache in `folder` that has downloaded `tuning`, whose section `g` nobody has checked.
pub fn cache_with(tuning: &serde_json::Value, folder: &std::path::Path) -> Cache {
    let (world, cache) = (World::new(), Cache::new(folder, "game", Trust::unsigned()));
    let publisher = Publisher::new("game", Config::builder().passthrough("g"));
    world.publish_with(&publisher, "tuning.json", &tuning.to_string()).unwrap();
    world.client().sync(&cache, |_| ()).unwrap();
    cache
}
