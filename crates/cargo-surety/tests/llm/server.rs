//! An HTTP server that gives scripted replies, and keeps the requests.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `POST /v1/messages HTTP/1.1`.
    pub line: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub enum Reply {
    /// These bytes, and then the connection is closed.
    Raw(String),
    /// These bytes, and then nothing until the client leaves.
    Stall(String),
}

impl Server {
    /// A request beyond the script gets a lasting error. The listener lives as long as the tests, so that its port is
    /// never another's.
    pub fn start(script: impl IntoIterator<Item = Reply>) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server { address: listener.local_addr().unwrap(), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        let mut script = Vec::from_iter(script).into_iter();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream) else { continue };
                requests.lock().unwrap().push(request);
                let reply = script.next().unwrap_or_else(|| Reply::with(400, &[], "the script has ended"));
                let (Reply::Raw(bytes) | Reply::Stall(bytes)) = &reply;
                let _ = stream.write_all(bytes.as_bytes());
                if let Reply::Stall(_) = reply {
                    std::thread::spawn(move || stream.read(&mut [0]));
                }
            }
        });
        server
    }

    /// A model in OpenAI's format that gives these answers in turn.
    pub fn saying(answers: &[&str]) -> Server {
        Server::start(answers.iter().map(|answer| Reply::completion(json!({"content": answer}), "stop")))
    }

    pub fn address(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The user's turn of each request.
    pub fn questions(&self) -> Vec<String> {
        let question = |request: &Request| {
            let last = request.body["messages"].as_array().unwrap().last().unwrap();
            last["content"].as_str().unwrap().to_owned()
        };
        self.requests().iter().map(question).collect()
    }
}

impl Reply {
    pub fn with(status: u16, headers: &[(&str, &str)], body: impl ToString) -> Reply {
        let body = body.to_string();
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let length = body.len();
        Reply::Raw(format!("HTTP/1.1 {status} Scripted\r\n{headers}Content-Length: {length}\r\n\r\n{body}"))
    }

    pub fn completion(message: Value, finish_reason: &str) -> Reply {
        let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
        Reply::with(200, &[], json!({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}))
    }

    pub fn message(content: Value, stop_reason: &str) -> Reply {
        let usage = json!({"input_tokens": 20, "output_tokens": 5});
        Reply::with(
            200,
            &[],
            json!({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage}),
        )
    }
}

/// Gives `None` for what is not HTTP.
fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    reader.fill_buf().ok()?.first().filter(|first| first.is_ascii_uppercase())?;
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let line = lines.next()?;
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Request { line, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}
