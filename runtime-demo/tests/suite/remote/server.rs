//! `assets serve`, and its guards.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

struct Server {
    _running: Running,
    address: String,
    token: String,
}

impl Server {
    fn start(world: &World) -> Self {
        let line = "assets serve studio --listen 127.0.0.1:0 --host studio-pc";
        let running = Running::start(&mut demo(world.0.path(), line));
        let page = running.after("page on http://");
        let (address, token) = page.split_once("/?token=").unwrap();
        Self { _running: running, address: address.into(), token: token.into() }
    }

    /// Sends `head` with any header that it lacks, and gives the status.
    fn status(&self, head: &str, body: &str) -> u16 {
        let (line, given) = head.split_once('\n').unwrap_or((head, ""));
        let usual = [
            format!("host: {}", self.address),
            format!("authorization: Bearer {}", self.token),
            format!("content-length: {}", body.len()),
        ];
        let lacking =
            usual.iter().map(|header| &**header).filter(|header| !given.contains(&header[..5]));
        let headers = lacking.chain(given.lines()).collect::<Vec<_>>().join("\r\n");
        let (mut stream, mut start) = (TcpStream::connect(&self.address).unwrap(), [0; 12]);
        stream.write_all(format!("{line} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_exact(&mut start).unwrap();
        String::from_utf8_lossy(&start[9..]).parse().unwrap()
    }
}

#[test]
fn changes_by_request_and_by_hand_reach_the_client() {
    let world = World::new(&[("a", "1")]);
    let server = Server::start(&world);
    let sync = || world.sync(&format!("http://{}/?token=pasted", server.address), PATIENT);
    assert_eq!(server.status("PUT /files/new/caf%C3%A9%20b", "2"), 204);
    assert_has(sync(), "2 downloaded");
    assert_eq!(world.read("new/café b").unwrap(), "2");
    write(&world.path("studio"), "a", "3");
    assert_eq!(server.status("DELETE /files/new/caf%C3%A9%20b", ""), 204);
    assert_eq!(sync(), "1 downloaded, 0 unchanged, 1 removed");
    assert_eq!(world.read("a").unwrap(), "3");
}

#[test]
fn a_refused_request_changes_nothing() {
    let world = World::new(&[("a", "1")]);
    let server = Server::start(&world);
    for (head, status) in [
        ("PUT /files/a\nauthorization: Bearer guess", 403),
        ("DELETE /files/a\nauthorization: ", 403),
        ("PUT /files/a\norigin: http://other.example", 403),
        ("PUT /files/a\nhost: other.example", 403),
        ("GET /manifest.json\nhost: other.example", 403),
        ("GET /manifest.json\nhost: studio-pc:8700", 200),
        ("PUT /files/../escaped", 400),
        ("PUT /files/..%2Fescaped", 400),
        ("DELETE /files/..%2Fsite%2Fmanifest.json", 400),
        ("GET /blobs/..%2Fsite%2Fmanifest.json", 404),
        ("PUT /files/a\ncontent-length: 536870913", 413),
        ("PUT /files/a\nif-match: \"older\"", 412),
        ("PUT /files/a/b", 409),
    ] {
        assert_eq!(server.status(head, "2"), status, "{head}");
    }
    assert_eq!(fs::read_dir(world.path("studio")).unwrap().count(), 1);
    assert_eq!(fs::read(world.path("studio/a")).unwrap(), b"1");
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_out_of_the_folder() {
    let world = World::new(&[]);
    std::os::unix::fs::symlink(world.path("site"), world.path("studio/link")).unwrap();
    let server = Server::start(&world);
    assert_eq!(server.status("PUT /files/link/a", "2"), 400);
    assert_has(world.sync(&format!("http://{}", server.address), PATIENT), "0 downloaded");
}

#[test]
#[ignore = "needs GNU time, and half a gigabyte of disk"]
fn a_large_asset_streams() {
    let world = World::new(&[]);
    fs::File::create(world.path("studio/large")).unwrap().set_len(256 << 20).unwrap();
    let server = Server::start(&world);
    let sync = demo(
        world.0.path(),
        &format!("--set assets.timeout=60 assets sync http://{}", server.address),
    );
    let mut timed = std::process::Command::new("time");
    timed
        .current_dir(world.0.path())
        .args(["-f", "%M"])
        .arg(sync.get_program())
        .args(sync.get_args());
    let (_, summary, kibibytes) = outcome(&mut timed);
    assert_has(summary, "1 downloaded");
    assert!(kibibytes.trim().parse::<u32>().unwrap() < 64 << 10, "{kibibytes}");
}
