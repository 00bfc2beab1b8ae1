//! Both wire formats, and each way in which a provider or a command fails.

use crate::KEY;
use crate::server::{Reply, Server};
use crate::support::assert_mentions;
use serde_json::{Value, json};
use std::time::Duration;
use surety_llm::{Answer, Client, Prompt, Provider, Settings, Source, Tokens};

const PROMPT: Prompt = Prompt { system: "rules", user: "question" };
const AT_ONCE: (&str, &str) = ("Retry-After", "0");

struct Exchange {
    /// An error is given as its text.
    answer: Result<Answer, String>,
    waits: Vec<Duration>,
    tokens: Tokens,
}

fn settings(source: Source) -> Settings {
    Settings { source, timeout: Duration::from_secs(60), retries: 2, max_tokens: 99 }
}

fn api(provider: Provider, server: &Server) -> Settings {
    settings(Source::Api { provider, model: Some("m".to_owned()), address: Some(server.address()) })
}

/// The client sees keys, and nothing of the real environment.
fn exchange(settings: &Settings) -> Exchange {
    let mut client = Client::new(settings, &|name| name.ends_with("_API_KEY").then(|| KEY.to_owned())).unwrap();
    let mut waits = Vec::new();
    let answer = client.ask(PROMPT, &mut |retry| {
        assert!(!format!("{retry:?}").contains(KEY));
        waits.push(retry.wait);
    });
    assert!(!format!("{answer:?}").contains(KEY), "{answer:?}");
    Exchange { answer: answer.map_err(|error| error.to_string()), waits, tokens: client.tokens() }
}

/// The answer to one reply, which must not be followed by a second request.
#[track_caller]
fn only(provider: Provider, reply: Reply) -> Result<Answer, String> {
    let server = Server::start([reply]);
    let answer = exchange(&api(provider, &server)).answer;
    assert_eq!(server.requests().len(), 1, "{answer:?}");
    answer
}

fn text(text: &str) -> Result<Answer, String> {
    Ok(Answer::Text(text.to_owned()))
}

fn error(kind: &str, message: &str) -> Value {
    json!({"type": "error", "error": {"type": kind, "message": message}})
}

fn fine() -> Reply {
    Reply::completion(json!({"content": "fine", "refusal": null}), "stop")
}

#[test]
fn the_messages_format() {
    let content =
        json!([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "a"}, {"type": "text", "text": "b"}]);
    let server = Server::start([Reply::message(content, "end_turn")]);
    let Exchange { answer, tokens, .. } = exchange(&api(Provider::Anthropic, &server));
    assert_eq!((answer, tokens), (text("ab"), Tokens { input: 20, output: 5 }));

    let request = &server.requests()[0];
    assert_eq!(request.line, "POST /v1/messages HTTP/1.1");
    let headers = ["x-api-key", "anthropic-version", "content-type"].map(|name| request.headers[name].as_str());
    assert_eq!(headers, [KEY, "2023-06-01", "application/json"]);
    assert!(!request.headers.contains_key("authorization"));
    let messages = json!([{"role": "user", "content": "question"}]);
    assert_eq!(request.body, json!({"model": "m", "max_tokens": 99, "system": "rules", "messages": messages}));
}

#[test]
fn the_chat_format() {
    let limits = [
        (Provider::OpenAi, "max_completion_tokens"),
        (Provider::DeepSeek, "max_tokens"),
        (Provider::Compatible, "max_tokens"),
    ];
    for (provider, limit) in limits {
        let server = Server::start([fine()]);
        let Exchange { answer, tokens, .. } = exchange(&api(provider, &server));
        assert_eq!((answer, tokens), (text("fine"), Tokens { input: 10, output: 3 }));

        let request = &server.requests()[0];
        assert_eq!(request.line, "POST /v1/chat/completions HTTP/1.1");
        assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
        let messages = json!([{"role": "system", "content": "rules"}, {"role": "user", "content": "question"}]);
        assert_eq!(request.body, json!({"model": "m", limit: 99, "messages": messages}));
    }
    let after_keep_alive = Reply::with(200, &[], "\n\n{\"choices\": [{\"message\": {\"content\": \"late\"}}]}");
    assert_eq!(only(Provider::DeepSeek, after_keep_alive), text("late"));
}

#[test]
fn a_part_of_an_answer_is_never_given_as_the_whole() {
    let part = json!([{"type": "text", "text": "fn f() {}"}]);
    for reason in ["max_tokens", "model_context_window_exceeded"] {
        assert_eq!(only(Provider::Anthropic, Reply::message(part.clone(), reason)), Ok(Answer::Truncated));
    }
    assert_mentions(&only(Provider::Anthropic, Reply::message(part, "pause_turn")).unwrap_err(), &["`pause_turn`"]);
    for content in [json!("fn f() {}"), json!(null)] {
        assert_eq!(
            only(Provider::OpenAi, Reply::completion(json!({"content": content}), "length")),
            Ok(Answer::Truncated)
        );
    }
}

#[test]
fn an_empty_answer_is_told_apart() {
    assert_eq!(only(Provider::Anthropic, Reply::message(json!([]), "end_turn")), Ok(Answer::Empty));
    for content in [json!(null), json!(" \n"), json!("<think>fn f() {}</think>")] {
        assert_eq!(only(Provider::OpenAi, Reply::completion(json!({"content": content}), "stop")), Ok(Answer::Empty));
    }
}

#[test]
fn a_refusal_is_an_error_and_is_not_pressed() {
    let explained = json!({"content": [], "stop_reason": "refusal", "stop_details": {"explanation": "policy"}});
    let refusals = [
        (Provider::Anthropic, Reply::message(json!([{"type": "text", "text": "fn"}]), "refusal"), "no reason"),
        (Provider::Anthropic, Reply::with(200, &[], explained), "policy"),
        (Provider::OpenAi, Reply::completion(json!({"content": null, "refusal": "I cannot"}), "stop"), "I cannot"),
        (Provider::OpenAi, Reply::completion(json!({"content": "fn"}), "content_filter"), "content filter"),
    ];
    for (provider, reply, why) in refusals {
        assert_mentions(&only(provider, reply).unwrap_err(), &["refused", why]);
    }
}

#[test]
fn a_lasting_error_is_quoted_and_not_repeated() {
    let spent = json!({"error": {"type": "rate_limit_error", "message": "spent", "details": {"error_code": "enforced_spend_limit_reached"}}});
    let errors = [
        (
            400,
            vec![("request-id", "req_1")],
            error("invalid_request_error", "bad"),
            "invalid_request_error: bad (request req_1)",
        ),
        (
            401,
            vec![],
            error("authentication_error", &format!("no {KEY}")),
            "no [key]; the key is read from OPENAI_API_KEY",
        ),
        (402, vec![], error("billing_error", "Insufficient Balance"), "Insufficient Balance"),
        (404, vec![], json!({"error": "model not found"}), "404: model not found"),
        (413, vec![], json!("<html>too large</html>"), "too large"),
        (429, vec![], json!({"error": {"message": "quota", "code": "insufficient_quota"}}), "429: quota"),
        (429, vec![], spent, "spent"),
        (429, vec![("Retry-After", "3600")], error("rate_limit_error", "slow"), "a wait of 3600 s"),
        (500, vec![("x-should-retry", "false")], error("api_error", "broken"), "broken"),
    ];
    for (status, headers, body, expected) in errors {
        assert_mentions(&only(Provider::OpenAi, Reply::with(status, &headers, body)).unwrap_err(), &[expected]);
    }
}

#[test]
fn a_reply_of_another_shape_is_an_error() {
    for provider in [Provider::Anthropic, Provider::Compatible] {
        for body in ["<html>Sign in</html>", "{}", "[]", "{\"choices\": []}", &format!("\"{KEY}\"")] {
            assert_mentions(&only(provider, Reply::with(200, &[], body)).unwrap_err(), &["not understood"]);
        }
    }
}

#[test]
fn a_rate_limit_is_waited_out_for_as_long_as_it_asks() {
    let limited = Reply::with(429, &[("Retry-After", "1")], error("rate_limit_error", "slow"));
    let overloaded = Reply::with(529, &[("retry-after-ms", "20")], error("overloaded_error", "Overloaded"));
    let server =
        Server::start([limited, overloaded, Reply::message(json!([{"type": "text", "text": "a"}]), "end_turn")]);
    let start = std::time::Instant::now();
    let Exchange { answer, waits, .. } = exchange(&api(Provider::Anthropic, &server));
    assert_eq!((answer, waits), (text("a"), vec![Duration::from_secs(1), Duration::from_millis(20)]));
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_passing_failure_is_followed_by_the_same_request() {
    let failures = [
        Reply::with(503, &[AT_ONCE], error("unavailable_error", "Loading model")),
        Reply::with(502, &[], "<html>Bad gateway</html>"),
        Reply::with(200, &[], error("server_error", "upstream")),
        Reply::with(200, &[], "\n\n"),
        Reply::completion(json!({"content": "fn"}), "insufficient_system_resource"),
        Reply::Raw(String::new()),
        Reply::Raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{\"cho".to_owned()),
    ];
    std::thread::scope(|scope| {
        for failure in failures {
            scope.spawn(|| {
                let server = Server::start([failure, fine()]);
                assert_eq!(exchange(&api(Provider::DeepSeek, &server)).answer, text("fine"));
                let requests = server.requests();
                assert_eq!(requests[0].body, requests[1].body);
            });
        }
    });
}

#[test]
fn overload_that_lasts_ends_the_attempts() {
    let server = Server::start(vec![Reply::with(529, &[AT_ONCE], error("overloaded_error", KEY)); 9]);
    let error = exchange(&api(Provider::Anthropic, &server)).answer.unwrap_err();
    assert_mentions(&error, &["529: overloaded_error", "after 3 attempts"]);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_silent_server_times_out_before_or_within_the_body() {
    for sent in ["", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"] {
        let server = Server::start(vec![Reply::Stall(sent.to_owned()); 2]);
        let settings = Settings { timeout: Duration::from_millis(200), retries: 1, ..api(Provider::OpenAi, &server) };
        assert_mentions(&exchange(&settings).answer.unwrap_err(), &["did not answer within 0.2 s", "after 2 attempts"]);
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([]);
    for status in [301, 302, 307, 308] {
        let reply = Reply::with(status, &[("Location", &format!("{}/{KEY}", elsewhere.address()))], "");
        assert_mentions(&only(Provider::Anthropic, reply).unwrap_err(), &["redirect"]);
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn https_does_not_fall_back_to_plain_text() {
    let server = Server::start([fine()]);
    let address = Some(server.address().replace("http:", "https:"));
    let settings =
        Settings { retries: 0, ..settings(Source::Api { provider: Provider::Compatible, model: None, address }) };
    assert_mentions(&exchange(&settings).answer.unwrap_err(), &["cannot reach the model"]);
    assert!(server.requests().is_empty());
}

#[test]
fn a_key_in_an_answer_is_hidden() {
    let echo = Reply::completion(json!({"content": format!("// {KEY}")}), "stop");
    assert_eq!(only(Provider::Compatible, echo), text("// [key]"));
}

#[test]
fn a_command_reads_the_prompt_and_prints_the_answer() {
    let command = |line: &str| settings(Source::Command(line.to_owned()));
    assert_eq!(exchange(&command("tr a-z A-Z")).answer, text("RULES\n\nQUESTION\n"));
    assert_eq!(exchange(&command("true")).answer, Ok(Answer::Empty));
    assert_eq!(exchange(&command("head -c 5000000 /dev/zero")).answer, Ok(Answer::Truncated));
    let failed = exchange(&command(&format!("echo 'fn f() {{}}'; echo bad {KEY} >&2; exit 3"))).answer.unwrap_err();
    assert_mentions(&failed, &["exit status: 3", "bad [key]"]);
    let slow = Settings { timeout: Duration::from_millis(100), ..command("sleep 60") };
    assert_mentions(&exchange(&slow).answer.unwrap_err(), &["did not answer"]);
}
