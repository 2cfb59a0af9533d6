//! A static web server that can be made to misbehave.

use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

pub struct Answer {
    pub path: String,
    pub status: u16,
    pub body: Vec<u8>,
    /// The `Content-Length`, if it is not the body's.
    pub declared: Option<usize>,
    /// Whether the connection then stays open and silent.
    pub stalls: bool,
}

type Fault = Box<dyn FnMut(&mut Answer) + Send>;

#[derive(Default)]
struct State {
    statuses: Vec<u16>,
    fault: Option<Fault>,
    tags: RandomState,
}

impl Mock {
    pub fn start(root: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, state) = (format!("http://{}", listener.local_addr().unwrap()), Arc::default());
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (root, state) = (root.clone(), Arc::clone(&shared));
                std::thread::spawn(move || answer(stream, root, &state));
            }
        });
        Self { url, state }
    }

    pub fn misbehave(&self, fault: impl FnMut(&mut Answer) + Send + 'static) {
        self.state.lock().unwrap().fault = Some(Box::new(fault));
    }

    pub fn take_statuses(&self) -> Vec<u16> {
        std::mem::take(&mut self.state.lock().unwrap().statuses)
    }
}

fn answer(mut stream: TcpStream, root: PathBuf, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first()?.split(' ').nth(1)?[1..].to_owned();
    let mut state = state.lock().unwrap();
    let found = std::fs::read(root.join(&path)).ok();
    let tag = format!("\"{}\"", state.tags.hash_one(&found));
    let (status, body) = match found {
        _ if head.contains(&format!("if-none-match: {tag}")) => (304, Vec::new()),
        Some(body) => (200, body),
        None => (404, Vec::new()),
    };
    let mut answer = Answer { path, status, body, declared: None, stalls: false };
    state.fault.iter_mut().for_each(|fault| fault(&mut answer));
    state.statuses.push(answer.status);
    drop(state);
    let (status, length) = (answer.status, answer.declared.unwrap_or(answer.body.len()));
    let head = format!(
        "HTTP/1.1 {status} -\r\netag: {tag}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), &answer.body].concat()).ok()?;
    answer.stalls.then(|| drop(stream.read(&mut [0])))
}
