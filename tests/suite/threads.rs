//! The game's own functions run in the middle of a write, and may call back.

use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use config_core::{Config, Settings};

use crate::fixture::{Net, assert_has};

static CONFIG: OnceLock<Config> = OnceLock::new();

#[derive(Settings)]
#[settings(module = "g")]
struct Curious {
    #[setting(read_write, validate = looks_around)]
    reads: u16,
    #[setting(read_write, validate = meddles)]
    writes: u16,
}

fn looks_around(number: &u16) -> Result<(), &'static str> {
    let Some(config) = CONFIG.get() else { return Ok(()) };
    config.explain("net.port").unwrap();
    config.warnings();
    if *number < config.api::<Net>().unwrap().port.get() { Ok(()) } else { Err("too high") }
}

fn meddles(_: &u16) -> Result<(), config_core::Error> {
    CONFIG.get().map_or(Ok(()), |config| config.set("net.port", 1))
}

/// Fails, where a deadlock would hang the suite.
pub fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(Duration::from_secs(60)).expect("it should return")
}

#[test]
fn a_validate_function_may_read_and_may_not_write() {
    let config = Config::builder().module::<Curious>().module::<Net>().load().unwrap();
    let config = CONFIG.get_or_init(|| config);
    in_time(|| config.set("g.reads", 79)).unwrap();
    assert_has(in_time(|| config.set("g.reads", 80)).unwrap_err(), "too high");
    assert_has(in_time(|| config.set("g.writes", 1)).unwrap_err(), "from inside a `validate`");
    assert_eq!(config.get::<u16>("net.port").unwrap(), 80);
}
