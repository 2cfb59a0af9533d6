//! Makes the calls that the editor's page makes.

use std::io::{Read, Write};
use std::net::TcpStream;

use config_core::Config;
use config_core::editor::{Editor, Server};
use serde_json::{Value, json};

pub struct EditorClient(Server);

impl EditorClient {
    pub fn start(config: &Config) -> Self {
        Self(Editor::new(config).listen("127.0.0.1:0").unwrap())
    }

    #[track_caller]
    pub fn set(&self, key: &str, value: Value) {
        self.call(json!({"set": {"key": key, "value": value}}));
    }

    #[track_caller]
    pub fn save(&self) {
        let preview = self.call(json!({"preview": {}}));
        self.call(json!({"save": {"preview": preview["preview"]}}));
    }

    #[track_caller]
    pub fn call(&self, call: Value) -> Value {
        self.try_call(call).unwrap()
    }

    pub fn try_call(&self, call: Value) -> Result<Value, String> {
        let (address, (_, query)) = (self.0.address(), self.0.url().split_once('?').unwrap());
        let body = call.to_string();
        let request = format!(
            "POST /api?{query} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        let body = answer.split_once("\r\n\r\n").unwrap().1;
        if answer.starts_with("HTTP/1.1 200") {
            Ok(serde_json::from_str(body).unwrap())
        } else {
            Err(body.into())
        }
    }

    pub fn state(&self) -> Value {
        self.call(json!({"state": {}}))
    }
}
