//! The editor's guards. The page itself is tested in a browser.

use std::io::{Read, Write};
use std::net::TcpStream;

use config_core::editor::Editor;
use config_core::{Config, Settings};

use crate::fixture::*;

#[derive(Settings)]
#[settings(module = "pool", validate = fits)]
struct Pool {
    #[setting(readonly, default = 4)]
    size: u32,
    #[setting(read_write, default = 2)]
    used: u32,
    #[setting(read_write, secret)]
    key: String,
    #[setting(read_write, hidden)]
    trace: bool,
}

fn fits(pool: &Pool) -> Result<(), &'static str> {
    if pool.used <= pool.size { Ok(()) } else { Err("more is used than there is") }
}

#[test]
fn only_the_printed_address_and_only_valid_values_get_through() {
    let config = Config::builder().module::<Pool>().load().unwrap();
    let server = Editor::new(&config).listen("127.0.0.1:0").unwrap();
    let (address, (_, query)) = (server.address(), server.url().split_once('?').unwrap());
    let send = |target: &str, headers: &str, body: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        let usual = format!(
            "connection: close\r\ncontent-type: application/json\r\ncontent-length: {}",
            body.len()
        );
        stream
            .write_all(
                format!("{target} HTTP/1.1\r\n{headers}\r\n{usual}\r\n\r\n{body}").as_bytes(),
            )
            .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    };
    let set =
        |key: &str, value: &str| format!(r#"{{"set": {{"key": "pool.{key}", "value": {value}}}}}"#);
    let (api, host) = (&*format!("POST /api?{query}"), &*format!("host: {address}"));
    for (target, headers, body, words) in [
        ("GET /", host, String::new(), " 403 "),
        ("POST /api", host, set("used", "3"), " 403 "),
        ("POST /api?token=0", host, set("used", "3"), " 403 "),
        (api, "host: other.example", set("used", "3"), " 403 "),
        (api, &format!("{host}\r\norigin: http://other.example"), set("used", "3"), " 403 "),
        (api, host, set("key", "\"a\""), "unknown key"),
        (api, host, set("trace", "true"), "unknown key"),
        (api, host, set("size", "1"), "more is used"),
        (api, host, set("used", &"[".repeat(1000)), " 400 "),
        (api, host, set("size", "2"), " 200 "),
        (api, host, set("used", "3"), "more is used"),
    ] {
        assert_has(send(target, headers, &body), words);
    }
    let pool = config.snapshot::<Pool>().unwrap();
    assert_eq!((pool.size, pool.used, &*pool.key, pool.trace), (4, 2, "", false));
    drop(server);
    assert!(TcpStream::connect(address).is_err());
}

#[test]
fn it_binds_nothing_but_loopback() {
    let refusal = Editor::new(&Config::builder().load().unwrap()).listen("0.0.0.0:0").unwrap_err();
    assert_has(refusal, "loopback only");
}
