//! The console over real sockets.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::thread;

use config_core::console::Console;

use crate::console::{State, console};
use crate::fixture::*;

struct Game(Console<State>, State, SocketAddr);

impl Game {
    fn new(token: Option<&str>) -> Self {
        let mut console = console(&game().load().unwrap());
        let address = match token {
            Some(token) => console.listen_with_token("127.0.0.1:0", token),
            None => console.listen("127.0.0.1:0"),
        };
        Self(console, State::default(), address.unwrap())
    }

    /// Sends each piece in a packet of its own, and gives all that comes back before the close.
    fn talk(&mut self, pieces: &[&[u8]]) -> String {
        let mut stream = TcpStream::connect(self.2).unwrap();
        stream.set_nodelay(true).unwrap();
        let mut answers = stream.try_clone().unwrap();
        thread::scope(|scope| {
            scope.spawn(move || {
                // The server may hang up first.
                let _ = pieces.iter().try_for_each(|piece| stream.write_all(piece));
                let _ = stream.shutdown(Shutdown::Write);
            });
            let reader = scope.spawn(move || {
                let mut bytes = Vec::new();
                let _ = answers.read_to_end(&mut bytes);
                String::from_utf8_lossy(&bytes).into_owned()
            });
            wait_for(|| {
                self.0.poll(&mut self.1);
                reader.is_finished().then_some(())
            });
            reader.join().unwrap()
        })
    }
}

#[test]
fn negotiation_is_stripped_and_any_line_end_will_do() {
    let mut game = Game::new(None);
    let help = game.talk(&[b"\xff", b"\xfb\x1f", b"\xff\xfa\x1f\0P\xff\xff\n\xff\xf0help\r\n"]);
    assert_has(&help, "Takes the last change back.\r\n");
    assert_eq!(help.matches('\n').count(), help.matches("\r\n").count());
    let answers = game.talk(&[b"gold+=1\r\0gold+=1\rgold+=1\ngold+=1\r", "\ngolé\x08d".as_bytes()]);
    assert!(answers.ends_with("> gold = 3\r\n> gold = 4\r\n> gold = 4\r\n> "), "{answers}");
    assert_has(game.talk(&[br#"say "\u001b[2J""#]), "\u{fffd}[2J");
}

#[test]
fn piped_input_gets_every_answer() {
    let mut game = Game::new(None);
    let script = "gold += 1\n".repeat(2000) + "quit\n" + &"gold = 0\n".repeat(9000);
    assert!(game.talk(&[script.as_bytes()]).ends_with("gold = 2000\r\n> bye\r\n"));
    let answers = game.talk(&[&[b'x'; 200_000], b"\n\xe9\ngold\n"]);
    assert!(
        answers.ends_with("64 KiB\r\n> error: the line is not UTF-8 text\r\n> gold = 2000\r\n> "),
        "{answers}"
    );
}

#[test]
fn browsers_and_wrong_tokens_run_nothing() {
    let mut game = Game::new(None);
    let long = format!("POST /{} HTTP/1.1", "x".repeat(100_000));
    for start in ["POST / HTTP/1.1", &long, "\x16\x03\x01"] {
        game.talk(&[start.as_bytes(), b"\r\n\r\ngold = 1\n"]);
    }
    assert_eq!(game.1.gold, 0);
    assert_has(game.0.listen("0.0.0.0:0").unwrap_err(), "needs a token");

    let mut game = Game::new(Some("sesame"));
    game.talk(&[b"gold = 5\nsesame\ngold = 5\n"]);
    assert_has(game.talk(&[b"sesame\r\ngold += 1\n"]), "gold = 1");
}

#[test]
fn random_bytes_leave_the_server_working() {
    let (mut game, mut random) = (Game::new(None), fastrand::Rng::with_seed(5));
    for _ in 0..10 {
        let noise: Vec<_> = (0..20_000).map(|_| random.u8(..)).collect();
        assert!(!game.talk(&[&noise]).contains("panicked"));
        assert_has(game.talk(&[b"gold\n"]), "gold = 0");
    }
}

#[test]
fn floods_are_served_in_bounded_steps_and_memory() {
    let Game(mut console, mut state, address) = Game::new(None);
    for index in 0..16 {
        let mut stream = TcpStream::connect(address).unwrap();
        stream.read_exact(&mut [0]).unwrap();
        let line = if index == 0 { "say 0123456789 60000\n" } else { "gold += 1\n" };
        if index > 0 {
            let mut answers = stream.try_clone().unwrap();
            thread::spawn(move || std::io::copy(&mut answers, &mut std::io::sink()));
        }
        thread::spawn(move || while stream.write_all(line.repeat(100).as_bytes()).is_ok() {});
    }
    let mut refusal = String::new();
    TcpStream::connect(address).unwrap().read_to_string(&mut refusal).unwrap();
    assert_has(refusal, "16 clients");

    // The deaf client's answers are the only large ones, so they stop once its buffers are full.
    let mut allocated = |until| {
        let poll = || {
            let before = state.gold;
            console.poll(&mut state);
            assert!(state.gold - before <= 128);
            (state.gold > until).then_some(())
        };
        allocation_counter::measure(|| wait_for(poll)).bytes_total
    };
    allocated(10_000);
    assert!(allocated(20_000) < 30 << 20);
}
