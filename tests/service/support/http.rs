//! A stock HTTP client, and a bare socket for a client that misbehaves.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use serde_json::Value;
use ureq::{Agent, AsSendBody, Body};

use super::Worker;

pub const JSON: (&str, &str) = ("content-type", "application/json");
pub const LINES: (&str, &str) = ("accept", "application/x-ndjson");

pub struct Reply(pub http::Response<Body>);

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.0.headers().get(name).map(|value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn has_status(self, status: u16) -> Self {
        let found = self.0.status();
        assert!(found == status, "{found}, expected {status}: {}", self.text());
        self
    }

    pub fn text(self) -> String {
        std::io::read_to_string(self.0.into_body().into_reader()).unwrap()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        assert_eq!(self.header("content-type"), Some(JSON.1), "{}", self.0.status());
        serde_json::from_str(&self.has_status(200).text()).unwrap()
    }

    /// As they come.
    #[track_caller]
    pub fn lines(self) -> impl Iterator<Item = Value> + use<> {
        assert_eq!(self.header("content-type"), Some(LINES.1), "{}", self.0.status());
        let lines = BufReader::new(self.0.into_body().into_reader()).lines();
        lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap())
    }

    /// It is a problem with this status, whose detail has these words.
    #[track_caller]
    pub fn refuses(self, status: u16, words: &str) {
        let reply = self.has_status(status);
        assert_eq!(reply.header("content-type"), Some("application/problem+json"));
        assert_eq!(reply.header("retry-after").is_some(), matches!(status, 429 | 503));
        let problem: Value = serde_json::from_str(&reply.text()).unwrap();
        assert_eq!(problem["status"], status);
        assert!(problem["detail"].as_str().unwrap().contains(words), "{words:?}: {problem}");
    }
}

/// It keeps its connections open between calls.
#[derive(Clone)]
pub struct Http {
    agent: Agent,
    pub address: String,
}

impl Http {
    pub fn new(address: &str) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        Self { agent: config.build().into(), address: address.into() }
    }

    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: impl AsSendBody) -> Reply {
        let (method, path) = line.split_once(' ').unwrap();
        let request =
            http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        Reply(self.agent.run(request.body(body).unwrap()).unwrap())
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &[], ())
    }

    pub fn post(&self, body: impl AsSendBody) -> Reply {
        self.send("POST /v1/evaluate", &[JSON], body)
    }

    pub fn ask(&self, request: &Value) -> Reply {
        self.post(request.to_string())
    }

    pub fn stream(&self, request: &Value) -> Reply {
        self.send("POST /v1/evaluate", &[JSON, LINES], request.to_string())
    }

    /// Sends these bytes, and no more.
    pub fn open(&self, bytes: &str) -> TcpStream {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.write_all(bytes.as_bytes()).unwrap();
        socket
    }

    /// Sends a request, and reads nothing.
    pub fn begin(&self, accept: &str, request: &Value) -> TcpStream {
        let body = request.to_string();
        self.open(&format!("{}accept: {accept}\r\n\r\n{body}", head(body.len())))
    }
}

/// All but the empty line of a request for a body of this length.
pub fn head(length: usize) -> String {
    format!(
        "POST /v1/evaluate HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n"
    )
}

impl Worker {
    pub fn with_http(flags: &str) -> (Self, Http) {
        let worker = Self::start(&format!("--http-listen 127.0.0.1:0 {flags}"));
        let http = worker.http();
        (worker, http)
    }

    pub fn http(&self) -> Http {
        let log = self.process.log();
        let url = log.split_once("HTTP at ").and_then(|(_, rest)| rest.split_once("://"));
        Http::new(url.expect(&log).1.split('/').next().unwrap())
    }
}
