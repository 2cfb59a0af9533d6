//! What stays on one machine: the device's choices in UserData, and `secret` ones.

use config_core::userdata::CloudImport;

use super::*;

#[derive(Settings)]
#[settings(module = "account")]
struct Account {
    #[setting(read_write, persist, secret)]
    token: String,
}

fn has_secret(bytes: &[u8]) -> bool {
    bytes.windows(7).any(|it| it == b"hunter2")
}

#[test]
fn a_cloud_save_neither_carries_them_nor_replaces_them() {
    let (desktop, laptop) = (Machine::new(), Machine::new());
    let start = |machine| KEEPINGS[0](machine, screen_game().module::<Account>()).load().unwrap();
    let config = start(&desktop);
    config.set("screen.rate", 144).unwrap();
    config.set("screen.fov", 70).unwrap();
    config.set("account.token", "hunter2").unwrap();
    start(&laptop).set("screen.resolution.width", 800).unwrap();

    let save = desktop.data.export_cloud().unwrap();
    assert!(!has_secret(&save));
    assert!(matches!(laptop.data.import_cloud(&save), Ok(CloudImport::Newer)));
    let (config, keys) = (start(&laptop), ["screen.rate", "screen.fov", "screen.resolution.width"]);
    assert_eq!(keys.map(|key| value(&config, key)), [60, 70, 800]);
    assert_eq!(config.api::<Account>().unwrap().token.get(), "");
}

#[test]
fn a_secret_is_in_one_file_which_only_its_owner_may_read() {
    let machine = Machine::new();
    let config =
        KEEPINGS[1](&machine, screen_game().module::<Account>().safe_start()).load().unwrap();
    config.set("screen.fov", 70).and_then(|()| config.flush()).unwrap();
    config.set("account.token", "hunter2").and_then(|()| config.flush()).unwrap();
    let mut found = files(machine.folder.path());
    found.retain(|_, bytes| has_secret(bytes));
    assert_eq!(Vec::from_iter(found.into_keys()), [PathBuf::from("player.toml")]);
    #[cfg(unix)]
    assert_eq!(rights_of_others(machine.path("player.toml")), 0);
}

#[cfg(unix)]
#[test]
fn a_store_for_secrets_is_closed_to_others() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("userdata");
    let game = Config::builder().module::<Account>().user_data(UserData::open(&path).unwrap());
    game.load().unwrap().set("account.token", "hunter2").unwrap();
    assert_eq!(rights_of_others(path), 0);
}

#[cfg(unix)]
fn rights_of_others(path: PathBuf) -> u32 {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).unwrap().permissions().mode() & 0o077
}

#[test]
fn a_secret_that_an_earlier_build_stored_openly_leaves_the_cloud_saves() {
    #[derive(Settings)]
    #[settings(module = "account")]
    struct Open {
        #[setting(read_write, persist)]
        token: String,
    }
    let machine = Machine::new();
    let start = |builder| KEEPINGS[0](&machine, builder).load().unwrap();
    start(Config::builder().module::<Open>()).set("account.token", "hunter2").unwrap();
    assert!(has_secret(&machine.data.export_cloud().unwrap()));
    let config = start(Config::builder().module::<Account>());
    assert_eq!(config.api::<Account>().unwrap().token.get(), "hunter2");
    assert!(!has_secret(&machine.data.export_cloud().unwrap()));
}
