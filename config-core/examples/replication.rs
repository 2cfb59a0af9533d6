//! A server and two clients over loopback. The clients follow the server's `replicated` settings
//! while they are joined, and have their own again afterwards.
//!
//! This keeps honest clients in step. It is not anti-cheat.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;

use config_core::{Config, Replicated, Settings};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Settings)]
#[settings(module = "world")]
struct World {
    /// The same for all the players.
    #[setting(read_write, replicated, default = -9.8)]
    gravity: f32,
    /// Each player's own.
    #[setting(read_write, default = 70)]
    field_of_view: u32,
}

fn main() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let clients = [("first", 60), ("second", 100)]
        .map(|(name, field_of_view)| thread::spawn(move || client(name, field_of_view, address)));

    let server = Config::builder().module::<World>().load()?;
    let mut players = [listener.accept()?.0, listener.accept()?.0];
    for gravity in [-1.6, -24.8] {
        server.set("world.gravity", gravity)?;
        let message = serde_json::to_string(&server.replicated())?;
        players.iter_mut().try_for_each(|player| writeln!(player, "{message}"))?;
    }
    drop(players);
    clients.into_iter().try_for_each(|client| client.join().map_err(|_| "a client panicked")?)
}

fn client(name: &str, field_of_view: u32, server: SocketAddr) -> Result<()> {
    let config = Config::builder().module::<World>().load()?;
    let world = config.api::<World>()?;
    world.field_of_view.set(field_of_view)?;
    let show = |when: &str| {
        let (gravity, view) = (world.gravity.get(), world.field_of_view.get());
        println!("{name} client, {when}: gravity {gravity}, field of view {view}");
    };
    let mut messages = BufReader::new(TcpStream::connect(server)?)
        .lines()
        .map(|line| -> Result<Replicated> { Ok(serde_json::from_str(&line?)?) });

    let following = config.follow("server", &messages.next().ok_or("the server left")??)?;
    show("joined");
    if let Err(refusal) = world.gravity.set(0.0) {
        println!("{name} client: {refusal}");
    }
    for message in messages {
        following.replace(&message?)?;
        show("after a change");
    }
    drop(following);
    show("alone again");
    Ok(())
}
