//! With other people's programs: minisign, and nginx behind the example.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use super::*;
use crate::fixture::wait_for;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn shell(world: &World, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(world.root.path());
    command
}

#[test]
#[ignore = "needs minisign"]
fn minisign_verifies_what_we_sign_with_its_keys() {
    for (make, password) in [("minisign -G -W", ""), ("printf 'pw\\npw\\n' | minisign -G", "pw")] {
        let mut world = World::new();
        let succeeds =
            |world: &World, line: &str| shell(world, line).output().unwrap().status.success();
        assert!(succeeds(&world, &format!("{make} -p public -s secret")));
        world.key = SecretKey::from_text(&world.text("secret"), password).unwrap();
        world.publish("news", "signed");
        let cache =
            Cache::new(world.path("device"), "game", Trust::keys([world.text("public")]).unwrap());
        world.client().sync(&cache, |_| ()).unwrap();

        let manifest: serde_json::Value =
            serde_json::from_str(&world.text("site/manifest.json")).unwrap();
        world.write("payload.minisig", manifest["signature"].as_str().unwrap());
        let verify = "minisign -V -p public -m payload";
        assert!(succeeds(&world, &format!("tail -n +2 site/manifest.json > payload && {verify}")));
        assert!(!succeeds(&world, &format!("echo >> payload && {verify}")));
    }
}

#[test]
#[ignore = "needs nginx, and runs Cargo"]
fn the_example_takes_signed_tuning_and_an_asset_from_nginx() {
    #[derive(Settings)]
    #[settings(module = "shop")]
    #[allow(dead_code)]
    struct Swords {
        #[setting(read_write, remote)]
        sword_price: u32,
    }
    let world = World::new();
    let publisher = Publisher::new("my-game", Config::builder().module::<Swords>())
        .sign_with(world.key.clone());
    world.write("studio/news.txt", "A sale!");
    world.publish_with(&publisher, "tuning.json", r#"{"shop": {"sword_price": 25}}"#).unwrap();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let server =
        format!("server {{ listen {address}; root site; access_log off; gzip on; gzip_types *; }}");
    world.write(
        "nginx.conf",
        format!("daemon off; master_process off; pid pid; events {{}} http {{ {server} }}"),
    );
    let nginx =
        Running(shell(&world, "exec nginx -e stderr -p \"$PWD\" -c nginx.conf").spawn().unwrap());
    wait_for(|| TcpStream::connect(address).ok());

    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--workspace", "--example", "remote"]);
    assert!(build.status().unwrap().success());
    let example = std::env::current_exe().unwrap().with_file_name("../examples/remote");
    // A proxy is not for this machine. This one would never answer.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("http://{}", silent.local_addr().unwrap());
    let play = || {
        let mut command = Command::new(&example);
        command
            .args([&format!("http://{address}"), world.key.public_key()])
            .arg(world.path("device"));
        command.envs(["HTTPS_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &proxy)));
        String::from_utf8(
            command.env_remove("no_proxy").env_remove("NO_PROXY").output().unwrap().stdout,
        )
        .unwrap()
    };
    assert_eq!(play(), "A sale! A sword costs 25.\n");
    drop(nginx);
    assert_eq!(play(), "A sale! A sword costs 25.\n");
}
