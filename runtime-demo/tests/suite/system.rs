//! The game with a real display, sound server and telnet.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::fixture::*;

/// A display of its own, and its name.
fn display() -> (Running, String) {
    let server = Running::start(&mut shell(
        "printf 'at :'; exec Xvfb -displayfd 1 -screen 0 1280x1024x24 2>/dev/null",
    ));
    let name = server.after("at ");
    (server, name)
}

#[test]
#[ignore = "needs Xvfb, xdotool, xwd and ImageMagick"]
fn the_window_takes_keys_resizes_and_follows_the_console() {
    let (folder, (_server, name)) = (tempfile::tempdir().unwrap(), display());
    let mut command = demo(folder.path(), "--console 127.0.0.1:0");
    let game = Running::start(command.env("DISPLAY", &name).env("PULSE_SERVER", "unix:none"));
    let x = |line: &str| outcome(shell(line).env("DISPLAY", &name)).1;
    let window = x("timeout 60 xdotool search --sync --onlyvisible --name runtime-demo");
    let window = window.trim();
    x(&format!("xdotool windowfocus --sync {window} keydown Right"));
    wait_until(|| game.ask("eval x > 6") == "true");

    x(&format!("xdotool keyup Right windowsize --sync {window} 600 600"));
    let top =
        format!("xwd -id {window} | convert xwd:- -format '%wx%h %[fx:p{{300,9}}.b>0]' info:");
    wait_until(|| x(&top) == "600x600 0");
    game.ask("view.fit = no_border");
    wait_until(|| x(&top) == "600x600 1");

    x("xdotool key Escape Down Down Down Down Down Left");
    wait_until(|| game.ask("audio.master_volume").contains("= 0.75"));
    assert_eq!(game.log().matches("no sound device").count(), 1);
}

#[test]
#[ignore = "needs Xvfb and PulseAudio"]
fn a_null_sink_hears_the_game_until_it_is_muted() {
    let (folder, (_server, name)) = (tempfile::tempdir().unwrap(), display());
    let home = folder.path();
    let socket = format!("unix:{}/socket", home.display());
    let start = |command: &mut Command| {
        command.current_dir(home).env("HOME", home).env("XDG_RUNTIME_DIR", home);
        Running::start(command.env("DISPLAY", &name).env("PULSE_SERVER", &socket))
    };
    let _pulse = start(&mut shell(
        "exec pulseaudio -n --exit-idle-time=-1 -L module-null-sink \
         -L \"module-native-protocol-unix auth-anonymous=1 socket=$HOME/socket\"",
    ));
    wait_until(|| home.join("socket").exists());
    let _recorder =
        start(&mut shell("exec parec -d null.monitor --format=s16le --latency-msec=50 >heard"));
    let game = start(&mut demo(home, "--console 127.0.0.1:0"));
    let last_second = || {
        let bytes = std::fs::read(home.join("heard")).unwrap_or_default();
        let samples = bytes.as_chunks().0.iter().rev().take(88_200);
        level(&samples.map(|pair| i16::from_le_bytes(*pair)).collect::<Vec<_>>())
    };
    wait_until(|| last_second() > 300.0);

    // A device that is not there stays chosen. The sound goes to it when it comes, and back when it goes.
    let pactl = |line: &str| {
        assert!(start(&mut shell(&format!("exec pactl {line}"))).child.wait().unwrap().success())
    };
    game.ask("audio.device = headset");
    pactl("load-module module-null-sink sink_name=headset");
    wait_until(|| last_second() == 0.0);
    pactl("unload-module 2");
    wait_until(|| last_second() > 300.0);
    assert_has(game.ask("audio.device"), "headset");

    game.ask("audio.master_volume = 0");
    wait_until(|| last_second() == 0.0);
}

#[test]
#[ignore = "needs telnet"]
fn telnet_tunes_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let game = Running::start(&mut demo(folder.path(), "--headless --console 127.0.0.1:0"));
    // With a minus before the port, telnet opens by negotiating.
    let line = format!("exec telnet -- {}", game.after("console on ").replace(':', " -"));
    let mut telnet = Running::start(shell(&line).stdin(Stdio::piped()));
    write!(telnet.child.stdin.as_mut().unwrap(), "physics.gravity = -8\nquit\n").unwrap();
    telnet.after("Connection closed");
    assert_has(telnet.log(), "> physics.gravity = -8");
    assert_has(game.ask("diff"), "-8");
}
