//! Bytes to lines and back, for telnet and for raw clients alike.

use std::mem::{replace, take};

use super::syntax::{MAX_LINE, TOO_LONG};

const IAC: u8 = 255;
const DO: u8 = 253;
const WONT: u8 = 252;
const SUBNEGOTIATION: u8 = 250;
const SUBNEGOTIATION_END: u8 = 240;
const INTERRUPT: u8 = 244;
const TIMING_MARK: u8 = 6;
const TLS_HANDSHAKE: u8 = 0x16;
const METHODS: [&str; 9] =
    ["GET ", "POST ", "PUT ", "HEAD ", "OPTIONS ", "DELETE ", "PATCH ", "CONNECT ", "TRACE "];

pub(super) enum Event {
    /// A line, or why it cannot be run.
    Line(Result<String, &'static str>),
    /// The one answer that a telnet client waits for: after Ctrl-C it shows nothing until then.
    Answer([u8; 3]),
    /// The peer is a browser, which any web page can aim at a local port.
    Browser,
}

#[derive(Default)]
pub(super) struct Decoder {
    state: Expecting,
    line: Vec<u8>,
    after_return: bool,
    is_skipping: bool,
    had_a_line: bool,
}

#[derive(Clone, Copy, Default)]
enum Expecting {
    #[default]
    Text,
    Command,
    Option(u8),
    Subnegotiation,
    SubnegotiationCommand,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Event> {
        let was = self.state;
        self.state = match (was, byte) {
            (Expecting::Text, IAC) => Expecting::Command,
            (Expecting::Command, SUBNEGOTIATION) => Expecting::Subnegotiation,
            (Expecting::Command, 251..=254) => Expecting::Option(byte),
            (Expecting::Subnegotiation, IAC) => Expecting::SubnegotiationCommand,
            (Expecting::SubnegotiationCommand, SUBNEGOTIATION_END) => Expecting::Text,
            (Expecting::Subnegotiation | Expecting::SubnegotiationCommand, _) => {
                Expecting::Subnegotiation
            }
            _ => Expecting::Text,
        };
        match (was, byte) {
            (Expecting::Text, ..=254) | (Expecting::Command, IAC) => return self.text(byte),
            (Expecting::Option(DO), TIMING_MARK) => {
                return Some(Event::Answer([IAC, WONT, TIMING_MARK]));
            }
            (Expecting::Command, INTERRUPT) => self.line.clear(),
            _ => {}
        }
        None
    }

    /// The last line, if the input ended without a line end.
    pub fn finish(&mut self) -> Option<Event> {
        if self.line.is_empty() { None } else { self.text(b'\n') }
    }

    fn text(&mut self, byte: u8) -> Option<Event> {
        let after_return = replace(&mut self.after_return, byte == b'\r');
        match byte {
            0 => {}
            b'\n' if after_return => {}
            b'\r' | b'\n' if take(&mut self.is_skipping) => {}
            b'\r' | b'\n' => {
                let line = String::from_utf8(take(&mut self.line))
                    .map_err(|_| "the line is not UTF-8 text");
                let is_request = line.as_ref().is_ok_and(|line| line.ends_with(" HTTP/1.1"));
                let is_first = !replace(&mut self.had_a_line, true);
                return Some(if is_first && is_request {
                    Event::Browser
                } else {
                    Event::Line(line)
                });
            }
            _ if self.is_skipping => {}
            // Some clients send each key as it is pressed, so erasing is left to us.
            0x08 | 0x7f => while self.line.pop().is_some_and(|last| last & 0xc0 == 0x80) {},
            _ if self.line.len() == MAX_LINE => {
                (self.line, self.is_skipping) = (Vec::new(), true);
                return Some(Event::Line(Err(TOO_LONG)));
            }
            _ => self.line.push(byte),
        }
        let is_browser =
            || self.line == [TLS_HANDSHAKE] || METHODS.iter().any(|m| self.line == m.as_bytes());
        (!self.had_a_line && is_browser()).then_some(Event::Browser)
    }
}

/// Each line ends in CR LF, and no value can steer the terminal. UTF-8 never has the byte IAC.
pub(super) fn encode(text: &str) -> String {
    text.lines()
        .map(|line| line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}") + "\r\n")
        .collect()
}
