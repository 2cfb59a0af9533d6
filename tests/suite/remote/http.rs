//! The library's own HTTP client, against a server that answers with nonsense.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::*;

#[test]
fn no_answer_and_no_timeout_is_more_than_an_error() {
    let world = World::new();
    let ok = |rest: &str| format!("HTTP/1.1 200 OK\r\n{rest}");
    let answers = [
        String::new(),
        "\0\u{ff}SSH-2.0\r\n\r\n".into(),
        "HTTP/1.1 302 -\r\n\r\n".into(),
        "HTTP/1.1 302 -\r\nlocation: /again\r\n\r\n".into(),
        "HTTP/1.1 302 -\r\nlocation: é:[\r\n\r\n".into(),
        "HTTP/1.1 503 -\r\nretry-after: 18446744073709551615\r\n\r\n".into(),
        ok("content-length: 99999999999999999999\r\n\r\n"),
        ok("transfer-encoding: chunked\r\n\r\nffffffffffffffffff\r\n"),
        ok("content-encoding: gzip\r\netag: é\r\n\r\nplain"),
        ok(&"a: b\r\n".repeat(100_000)),
    ];
    std::thread::scope(|scope| {
        for (number, answer) in answers.into_iter().enumerate() {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = format!("http://{}", listener.local_addr().unwrap());
            std::thread::spawn(move || {
                for mut stream in listener.incoming().flatten() {
                    BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                    let _ = stream.write_all(answer.as_bytes());
                }
            });
            let cache = Cache::new(world.path(&number.to_string()), "game", Trust::unsigned());
            scope.spawn(move || {
                let error =
                    Client::new(&url, Duration::MAX).unwrap().sync(&cache, |_| ()).unwrap_err();
                // That is the message for a panic that was caught, which a game that aborts would not survive.
                assert!(!error.to_string().contains("the HTTP client failed"), "{number}");
            });
        }
    });
}
