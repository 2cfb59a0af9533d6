//! The sockets. Each client has a thread that reads and one that writes, so the game's thread only
//! ever touches queues. A client with too much unread output is not served until it reads.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use constant_time_eq::constant_time_eq;

use super::interpreter::Session;
use super::reply::Reply;
use super::telnet::{Decoder, Event, encode};

const MAX_CLIENTS: usize = 16;
const MAX_WAITING_LINES: usize = 32;
const MAX_UNREAD_BYTES: usize = 256 << 10;
const LINES_PER_POLL: usize = 128;
const TIME_PER_POLL: Duration = Duration::from_millis(2);
/// For sending the token, and for taking any output.
const PATIENCE: Duration = Duration::from_secs(30);
/// Closing over unread input would reset the connection, and lose the last answers.
const LINGER: Duration = Duration::from_secs(2);
const ACCEPT_PAUSE: Duration = Duration::from_millis(20);
const PROMPT: &str = "> ";

type Line = Result<String, &'static str>;

#[derive(Default)]
pub(super) struct Server {
    shared: Arc<Shared>,
    listeners: Vec<(Receiver<Client>, JoinHandle<()>)>,
    clients: Vec<Client>,
}

#[derive(Default)]
struct Shared {
    has_work: AtomicBool,
    has_stopped: AtomicBool,
    connections: AtomicUsize,
}

/// The game's end of a connection. Dropping it closes that, after the last answer.
struct Client {
    lines: Receiver<Line>,
    output: Sender<String>,
    unread: Arc<Unread>,
    session: Session,
}

/// The output that a client has yet to take.
#[derive(Default)]
struct Unread {
    bytes: AtomicUsize,
    /// It took none for [`PATIENCE`], so its waiting lines are dropped. A client that only hangs
    /// up, as a piped script may, still has its lines run.
    has_timed_out: AtomicBool,
}

/// Counts towards the limit until it is dropped.
struct Connection {
    stream: TcpStream,
    shared: Arc<Shared>,
}

impl Server {
    pub fn listen(
        &mut self,
        address: impl ToSocketAddrs,
        token: Option<Arc<str>>,
    ) -> io::Result<SocketAddr> {
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        if token
            .as_ref()
            .map_or(addresses.iter().any(|a| !a.ip().is_loopback()), |token| token.is_empty())
        {
            return Err(io::Error::new(
                ErrorKind::InvalidInput,
                "a console that is not on loopback needs a token",
            ));
        }
        let listener = TcpListener::bind(&addresses[..])?;
        listener.set_nonblocking(true)?;
        let (bound, shared, (arrive, arrivals)) =
            (listener.local_addr()?, self.shared.clone(), mpsc::channel());
        let thread = spawn(move || {
            while !shared.has_stopped.load(Acquire) {
                match listener.accept() {
                    // A failure here concerns that one client.
                    Ok((stream, _)) => drop(welcome(stream, &shared, token.clone(), &arrive)),
                    Err(_) => thread::sleep(ACCEPT_PAUSE),
                }
            }
        })?;
        self.listeners.push((arrivals, thread));
        Ok(bound)
    }

    /// Takes one line from each client in turn.
    pub fn serve(&mut self, mut run: impl FnMut(&mut Session, &str) -> Reply) {
        if !self.shared.has_work.load(Acquire) {
            return;
        }
        self.shared.has_work.swap(false, AcqRel);
        self.clients.extend(self.listeners.iter().flat_map(|(arrivals, _)| arrivals.try_iter()));
        let (start, mut served, mut idle) = (Instant::now(), 0, 0);
        while idle < self.clients.len() {
            if served == LINES_PER_POLL || served > 0 && start.elapsed() > TIME_PER_POLL {
                return self.shared.has_work.store(true, Release);
            }
            let mut client = self.clients.remove(0);
            match client.next_line() {
                Ok(line) => {
                    let reply = line.map_or_else(
                        |why| Reply::new(Err(why.into())),
                        |l| run(&mut client.session, &l),
                    );
                    client.send(
                        encode(&reply.text) + if client.session.has_quit { "" } else { PROMPT },
                    );
                    (served, idle) = (served + 1, 0);
                }
                Err(TryRecvError::Empty) => idle += 1,
                Err(TryRecvError::Disconnected) => continue,
            }
            self.clients.extend((!client.session.has_quit).then_some(client));
        }
    }

    pub fn sessions(&mut self) -> impl Iterator<Item = &mut Session> {
        self.clients.iter_mut().map(|client| &mut client.session)
    }

    pub fn send_notices(&mut self) {
        for client in
            self.clients.iter_mut().filter(|c| !c.session.notices.is_empty() && c.has_room())
        {
            let notices: String =
                client.session.notices.drain(..).map(|notice| encode(&notice)).collect();
            client.send(notices + PROMPT);
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.has_stopped.store(true, Release);
        // So that the port is free when this returns.
        self.listeners.drain(..).for_each(|(_, thread)| drop(thread.join()));
    }
}

impl Client {
    fn next_line(&self) -> Result<Line, TryRecvError> {
        // Read first: a timeout sets its flag and then frees the room.
        let has_room = self.has_room();
        if self.unread.has_timed_out.load(Acquire) {
            return Err(TryRecvError::Disconnected);
        }
        if has_room { self.lines.try_recv() } else { Err(TryRecvError::Empty) }
    }

    fn has_room(&self) -> bool {
        self.unread.bytes.load(Acquire) < MAX_UNREAD_BYTES
    }

    fn send(&self, text: String) {
        self.unread.bytes.fetch_add(text.len(), AcqRel);
        let _ = self.output.send(text);
    }
}

fn welcome(
    mut stream: TcpStream,
    shared: &Arc<Shared>,
    token: Option<Arc<str>>,
    arrive: &Sender<Client>,
) -> io::Result<()> {
    if shared.connections.load(Acquire) >= MAX_CLIENTS {
        return stream.write_all(
            encode(&format!("error: the console has its limit of {MAX_CLIENTS} clients"))
                .as_bytes(),
        );
    }
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(PATIENCE))?;
    shared.connections.fetch_add(1, AcqRel);
    let connection = Arc::new(Connection { stream, shared: shared.clone() });
    let ((send_line, lines), (output, texts)) =
        (mpsc::sync_channel(MAX_WAITING_LINES), mpsc::channel());
    let (unread, (reading, read_ended)) = (Arc::<Unread>::default(), mpsc::channel::<()>());
    let reader = connection.clone();
    spawn(move || {
        let _ = reader.read(token.as_deref(), send_line);
        reader.shared.has_work.store(true, Release);
        drop(reading);
    })?;
    let _ =
        arrive.send(Client { lines, output, unread: unread.clone(), session: Session::default() });
    shared.has_work.store(true, Release);
    let writer = spawn(move || {
        connection.write(texts, &unread);
        let _ = read_ended.recv_timeout(LINGER);
        let _ = connection.stream.shutdown(Shutdown::Both);
    });
    writer.map(drop)
}

impl Connection {
    fn read(&self, mut token: Option<&str>, lines: SyncSender<Line>) -> io::Result<()> {
        let (mut stream, mut decoder, start) = (&self.stream, Decoder::default(), Instant::now());
        let greeting = encode("Type `help` for the commands.") + PROMPT;
        stream.write_all(if token.is_some() { b"token: " } else { greeting.as_bytes() })?;
        stream.set_read_timeout(token.map(|_| PATIENCE))?;
        for byte in BufReader::new(stream).bytes().map(Some).chain([None]) {
            let event = match byte.transpose()? {
                _ if token.is_some() && start.elapsed() > PATIENCE => break,
                Some(byte) => decoder.push(byte),
                None => decoder.finish(),
            };
            match (event, token) {
                (None, _) => {}
                (Some(Event::Browser), _) => break,
                (Some(Event::Answer(bytes)), _) => stream.write_all(&bytes)?,
                (Some(Event::Line(line)), Some(expected)) => {
                    if !line.is_ok_and(|line| {
                        constant_time_eq(line.trim().as_bytes(), expected.as_bytes())
                    }) {
                        return stream.write_all(encode("error: wrong token").as_bytes());
                    }
                    token = None;
                    stream.set_read_timeout(None)?;
                    stream.write_all(greeting.as_bytes())?;
                }
                // After a `quit` nobody receives, and the rest is read only to be dropped.
                (Some(Event::Line(line)), None) => {
                    let _ = lines.send(line);
                    self.shared.has_work.store(true, Release);
                }
            }
        }
        Ok(())
    }

    fn write(&self, texts: Receiver<String>, unread: &Unread) {
        for text in texts {
            if let Err(error) = (&self.stream).write_all(text.as_bytes()) {
                // A timeout is `WouldBlock` on Unix, and `TimedOut` on Windows.
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) {
                    unread.has_timed_out.store(true, Release);
                }
                let _ = self.stream.shutdown(Shutdown::Both);
            }
            if unread.bytes.fetch_sub(text.len(), AcqRel) >= MAX_UNREAD_BYTES {
                self.shared.has_work.store(true, Release);
            }
        }
        let _ = self.stream.shutdown(Shutdown::Write);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.shared.connections.fetch_sub(1, AcqRel);
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("console".into()).spawn(work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_that_takes_no_output_has_no_more_lines_run() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut deaf = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (stream, _) = listener.accept().unwrap();
        let (mut server, (arrive, arrivals)) = (Server::default(), mpsc::channel());
        welcome(stream.try_clone().unwrap(), &server.shared, None, &arrive).unwrap();
        // In place of `PATIENCE`.
        stream.set_write_timeout(Some(Duration::from_millis(50))).unwrap();
        server.clients.push(arrivals.recv().unwrap());
        deaf.write_all(b"first\nsecond\nthird\n").unwrap();

        let more_than_a_socket_holds = "x".repeat(16 << 20);
        let (mut ran, start) = (Vec::new(), Instant::now());
        while !server.clients.is_empty() {
            server.serve(|_, line| {
                ran.push(line.to_owned());
                Reply::new(Ok(more_than_a_socket_holds.clone()))
            });
            assert!(start.elapsed() < Duration::from_secs(60), "the client was never dropped");
            thread::sleep(Duration::from_millis(2));
        }
        assert_eq!(ran, ["first"]);
    }
}
