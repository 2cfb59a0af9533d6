//! What the tests share.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use runtime_demo::player::Progress;
use runtime_demo::{Game, bundled_settings};

pub fn game(overrides: &[&str]) -> Game {
    let config = bundled_settings().overrides(overrides.iter().copied()).load().unwrap();
    Game::new(&config, Progress::default()).unwrap()
}

pub fn steps(game: &mut Game, count: u32) {
    (0..count).for_each(|_| game.step());
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The program, with `folder` as its working and data folder.
pub fn demo(folder: &Path, arguments: &str) -> Command {
    build_of_demo(env!("CARGO_BIN_EXE_runtime-demo"), folder, arguments)
}

pub fn build_of_demo(program: &str, folder: &Path, arguments: &str) -> Command {
    let mut demo = Command::new(program);
    demo.current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    demo.env("NO_PROXY", "*").args(["--data-dir", "."]).args(arguments.split_whitespace());
    demo
}

pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]);
    shell
}

/// The exit code, standard output and standard error.
pub fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

pub fn run_in(folder: &Path, arguments: &str) -> (i32, String, String) {
    outcome(&mut demo(folder, arguments))
}

/// A program that runs until this is dropped.
pub struct Running {
    pub child: Child,
    log: tempfile::NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let stream = || File::options().append(true).open(log.path()).unwrap();
        Self { child: command.stdout(stream()).stderr(stream()).spawn().unwrap(), log }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    /// Waits for a line with `words`, and gives the rest of it.
    #[track_caller]
    pub fn after(&self, words: &str) -> String {
        let rest = || Some(self.log().split_once(words)?.1.split_once('\n')?.0.to_owned());
        eventually(rest).unwrap_or_else(|| panic!("no {words:?} in {}", self.log()))
    }

    /// Sends lines to the game's console, and gives the answers.
    pub fn ask(&self, lines: &str) -> String {
        let mut stream = TcpStream::connect(self.after("console on ")).unwrap();
        writeln!(stream, "{lines}").unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        let mut answers = String::new();
        stream.read_to_string(&mut answers).unwrap();
        let (_greeting, answers) = answers.split_once("> ").unwrap();
        answers.trim_end_matches("> ").trim_end().replace("\r\n", "\n")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(60) {
        if let Some(found) = check() {
            return Some(found);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    None
}

#[track_caller]
pub fn wait_until(mut check: impl FnMut() -> bool) {
    eventually(|| check().then_some(())).expect("it did not happen within a minute");
}

#[track_caller]
pub fn assert_has(text: impl Display, words: &str) {
    let text = format!("{text:#}");
    assert!(text.contains(words), "{words:?} is not in:\n{text}");
}

pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

/// The text of each fenced block of a manual page that is marked as `language`.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap().replace('\r', "");
    let fenced = text.split("```").skip(1).step_by(2);
    let found = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let found: Vec<_> = found.map(String::from).collect();
    assert!(!found.is_empty());
    found
}

/// The commands of a transcript, each with what it prints.
pub fn exchanges(transcript: &str, prompt: &str) -> Vec<(String, String)> {
    let split = |part: &str| {
        let (command, printed) = part.split_once('\n').unwrap_or((part, ""));
        (command.to_owned(), printed.trim_end().to_owned())
    };
    format!("\n{transcript}").split(&format!("\n{prompt}")).skip(1).map(split).collect()
}

pub fn samples(wav: &Path) -> Vec<i16> {
    hound::WavReader::open(wav).unwrap().samples().map(Result::unwrap).collect()
}

/// The root of the mean square.
pub fn level(samples: &[i16]) -> f64 {
    (samples.iter().map(|s| f64::from(*s).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
}
