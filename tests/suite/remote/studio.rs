//! The studio's server, over loopback.

use std::io::{Read, Write};
use std::net::TcpStream;

use config_core::remote::{Studio, StudioServer};

use super::*;

fn serve(world: &World) -> StudioServer {
    Studio::new(world.path("studio"), world.publisher()).listen("127.0.0.1:0").unwrap()
}

fn ask(server: &StudioServer, request: &str, header: &str) -> String {
    let (address, token) = (server.address(), server.url().split('=').nth(1).unwrap());
    let mut stream = TcpStream::connect(address).unwrap();
    let usual = format!("host: {address}\r\nauthorization: Bearer {token}\r\nconnection: close");
    stream
        .write_all(format!("{request} HTTP/1.1\r\n{usual}\r\n{header}\r\n\r\n").as_bytes())
        .unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn a_game_that_trusts_the_key_takes_each_change() {
    let world = World::new();
    let server = serve(&world);
    let client = Client::new(&format!("http://{}", server.address()), PATIENT).unwrap();
    for text in ["a", "b", "a"] {
        world.write("studio/news", text);
        client.sync(&world.cache(), |_| ()).unwrap();
        assert_eq!(world.downloaded("news").unwrap(), text);
    }
}

#[test]
fn conditions_are_those_of_rfc_9110() {
    let world = World::new();
    world.write("studio/a", "");
    let server = serve(&world);
    let answer = ask(&server, "GET /manifest.json", "x: y");
    let tag = answer.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    let cases = [
        ("GET /manifest.json", format!("if-none-match: W/{tag}"), "304"),
        ("GET /manifest.json", format!("if-none-match: \"x\", {tag}"), "304"),
        ("GET /manifest.json", "if-none-match: \"x\"".into(), "200"),
        ("PUT /files/a", "if-match: *".into(), "204"),
        ("PUT /files/b", "if-match: *".into(), "412"),
        ("PUT /files/a", "if-none-match: *".into(), "412"),
        ("PUT /files/A", "if-none-match: \"x\"".into(), "409"),
        ("PUT /files/con.wav", "if-none-match: *".into(), "400"),
        ("DELETE /files/a", "if-match: \"x\"".into(), "412"),
    ];
    for (request, header, status) in cases {
        assert_eq!(&ask(&server, request, &header)[9..12], status, "{request} with {header}");
    }
}

#[test]
fn idle_connections_lock_nobody_out() {
    let world = World::new();
    let studio = serve(&world);
    let config = shop().load().unwrap();
    let editor = config_core::editor::Editor::new(&config).listen("127.0.0.1:0").unwrap();
    for address in [studio.address(), editor.address()] {
        let connect = || {
            let stream = TcpStream::connect(address).unwrap();
            stream.set_read_timeout(Some(PATIENT)).unwrap();
            stream
        };
        // The server holds 200. So this side has 201 open at most, while 1,100 come and wait.
        let mut idle: std::collections::VecDeque<_> = (0..200).map(|_| connect()).collect();
        for _ in 200..1100 {
            idle.push_back(connect());
            assert!(matches!(idle.pop_front().unwrap().read(&mut [0]), Ok(0)));
        }
        let (mut stream, mut start) = (connect(), [0; 8]);
        stream
            .write_all(b"GET / HTTP/1.1\r\n\r\n")
            .and_then(|()| stream.read_exact(&mut start))
            .unwrap();
        assert_eq!(&start, b"HTTP/1.1");
    }
}
