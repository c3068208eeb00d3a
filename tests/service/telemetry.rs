//! Logs, metrics, and spans as an OTLP collector gets them.

use std::io::{BufRead, BufReader, Read};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value as AnyValue;
use opentelemetry_proto::tonic::trace::v1::Span;
use rustix::process::Signal;
use serde_json::json;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic::{Request, Response, Status};

use crate::support::grpc::*;
use crate::support::{CHECK, Folder, Process, Worker, certify, eventually, mock, program, run};

#[derive(Clone, Default)]
struct Collector(Arc<Mutex<Vec<Span>>>, Arc<Mutex<String>>);

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        *self.1.lock().unwrap() = format!("{:?}", request.get_ref().resource_spans[0].resource);
        let scopes = request
            .into_inner()
            .resource_spans
            .into_iter()
            .flat_map(|resource| resource.scope_spans);
        self.0.lock().unwrap().extend(scopes.flat_map(|scope| scope.spans));
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}

fn exporting_to(address: &str) -> Worker {
    Worker::start_with("", |command| {
        _ = command.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{address}"))
    })
}

#[test]
fn spans_join_the_callers_trace() {
    let collector = Collector::default();
    let (address, runtime) =
        mock::serve(Server::builder().add_service(TraceServiceServer::new(collector.clone())));
    let mut worker = exporting_to(&address);
    let parent = |trace: &str, span: &str| format!("00-{}-{}-01", trace.repeat(16), span.repeat(8));
    runtime.block_on(async {
        let own_trace = EvaluateRequest { traceparent: parent("cc", "dd"), ..counts(&[8]) };
        let mut request = Request::new(tokio_stream::iter([boards(&[CHECK; 3]), own_trace]));
        request.metadata_mut().insert("traceparent", parent("aa", "bb").parse().unwrap());
        drain(worker.client().await.evaluate_stream(request).await.unwrap().into_inner()).await;
    });
    worker.process.signal(Signal::TERM);
    assert_eq!(worker.process.exit_code(), Some(0));

    let spans = collector.0.lock().unwrap();
    let child = |name: &str, trace: u8, parent: &[u8]| {
        let is_it = |span: &&Span| {
            span.name == name && span.trace_id == [trace; 16] && span.parent_span_id == parent
        };
        spans
            .iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("no {name} in {spans:#?}"))
            .span_id
            .clone()
    };
    child("chunk", 0xaa, &child("batch", 0xaa, &child("stream", 0xaa, &[0xbb; 8])));
    child("task", 0xcc, &child("batch", 0xcc, &[0xdd; 8]));
    assert_eq!(spans.len(), 5);
}

#[test]
fn spans_name_the_slow_board_and_follow_the_conventions() {
    let collector = Collector::default();
    let (address, runtime) =
        mock::serve(Server::builder().add_service(TraceServiceServer::new(collector.clone())));
    let mut worker = Worker::start_with("--http-listen 127.0.0.1:0", |command| {
        command.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{address}"));
    });
    let mut texts = [CHECK; 40];
    texts[37] = "r1b2k1r/ppp1bppp/8/1B1Q4/5q2/2P5/PPP2PPP/R3R1K1 w";
    runtime.block_on(async { ask(&mut worker.client().await, boards(&texts).mate_in(3)).await });
    worker.http().ask(&json!({"queens": [9]})).has_status(200);
    worker.http().get("/v1/board.svg?board=junk").has_status(400);
    worker.process.signal(Signal::TERM);
    assert_eq!(worker.process.exit_code(), Some(0));

    let attributes = |span: &Span| -> serde_json::Value {
        let value = |pair: &KeyValue| match pair.value.clone().unwrap().value.unwrap() {
            AnyValue::IntValue(number) => json!(number),
            AnyValue::StringValue(text) => json!(text),
            other => panic!("{other:?}"),
        };
        span.attributes.iter().map(|pair| (pair.key.clone(), value(pair))).collect()
    };
    let spans: Vec<_> = collector.0.lock().unwrap().iter().map(attributes).collect();
    for wanted in [
        json!({"kind": "mate", "question": "mate 3", "index": 32, "slowest_index": 37}),
        json!({"kind": "queens", "question": "queens 9", "index": 0}),
        json!({"batch_id": 0, "batch_index": 0, "boards": 40, "queens": 0}),
        json!({"rpc.system.name": "grpc", "rpc.response.status_code": "OK", "batches": 1,
            "rpc.method": "queenside.v1.EvaluatorService/Evaluate"}),
        json!({"http.request.method": "POST", "http.route": "/v1/evaluate",
            "http.response.status_code": 200, "url.scheme": "http", "rpc.method": null}),
        json!({"url.path": "/v1/board.svg", "http.response.status_code": 400}),
    ] {
        let wanted = wanted.as_object().unwrap();
        let has_all =
            |span: &serde_json::Value| wanted.iter().all(|(key, value)| span[key] == *value);
        assert!(spans.iter().any(has_all), "no {wanted:?} in {spans:#?}");
    }
    assert!(collector.1.lock().unwrap().contains("service.version"));
}

#[test]
fn the_metrics_describe_the_process_and_its_build() {
    let worker = Worker::start("--threads 3");
    run(&format!("queens 9 --server {}", worker.address), "").exits(0);
    let page = worker.metrics();
    let build = format!("queenside_build_info{{version=\"{}\",kernel=", env!("CARGO_PKG_VERSION"));
    for start in [
        &build,
        "process_cpu_seconds_total ",
        "process_resident_memory_bytes ",
        "process_open_fds ",
    ] {
        assert!(page.lines().any(|line| line.starts_with(start)), "no {start} in {page}");
    }
    assert_eq!((worker.metric("threads"), worker.metric("pool_threads")), (3, 5));
    assert_eq!(worker.metric("queue_wait_seconds_count"), 1);
}

#[test]
fn the_busy_ratio_is_near_one_under_each_overload_and_low_without() {
    let worker = Worker::start("--threads 1");
    let busy = || {
        let page = worker.metrics();
        let value =
            page.lines().find_map(|line| line.strip_prefix("queenside_busy_seconds_total "));
        (value.unwrap().parse::<f64>().unwrap(), Instant::now())
    };
    for (flags, ratios) in [
        ("--mate 3 --rate 1M --batch 32", 0.8..1.1),
        ("--rate 1000M --streams 16", 0.8..1.1),
        ("--rate 1000 --batch 100", 0.0..0.3),
    ] {
        let words = format!("load --warmup 0s --duration 1m {flags} --server {}", worker.address);
        let _load = Process::start(program(&words));
        eventually(|| {
            let before = busy();
            std::thread::sleep(Duration::from_millis(500));
            let after = busy();
            ratios.contains(&((after.0 - before.0) / (after.1 - before.1).as_secs_f64()))
        });
    }
}

#[test]
fn spans_go_over_tls_and_a_failed_call_has_an_error_status() {
    let (collector, folder) = (Collector::default(), Folder::new());
    certify(&folder, "collector");
    let identity = Identity::from_pem(folder.read("collector.pem"), folder.read("collector.key"));
    let mut server =
        Server::builder().tls_config(ServerTlsConfig::new().identity(identity)).unwrap();
    let (address, runtime) =
        mock::serve(server.add_service(TraceServiceServer::new(collector.clone())));
    let mut worker = Worker::start_with("--log-format json", |command| {
        command
            .env("OTEL_EXPORTER_OTLP_ENDPOINT", &address)
            .env("OTEL_EXPORTER_OTLP_PROTOCOL", "GRPC");
        command.env("OTEL_EXPORTER_OTLP_CERTIFICATE", folder.path("collector-ca.pem"));
        command.env("OTEL_RESOURCE_ATTRIBUTES", "service.namespace=chess");
    });
    runtime.block_on(async {
        let mut request = Request::new(boards(&[CHECK]).mate_in(999));
        request.metadata_mut().insert("traceparent", "00-abc-def-01".parse().unwrap());
        worker.client().await.evaluate(request).await.unwrap_err();
    });
    worker.process.signal(Signal::TERM);
    assert_eq!(worker.process.exit_code(), Some(0));

    let span = collector.0.lock().unwrap().remove(0);
    assert_eq!((span.status.unwrap().code, span.parent_span_id.len()), (2, 0));
    assert!(collector.1.lock().unwrap().contains(r#""queenside""#));
    let trace: String = span.trace_id.iter().map(|byte| format!("{byte:02x}")).collect();
    eventually(|| worker.process.log().contains(&format!(r#"{{"trace_id":"{trace}""#)));
}

/// The spans of one call, their resource, and the worker's log.
fn export_with(variables: &[(&str, &str)]) -> (usize, String, String) {
    let collector = Collector::default();
    let (address, runtime) =
        mock::serve(Server::builder().add_service(TraceServiceServer::new(collector.clone())));
    let mut worker = Worker::start_with("", |command| {
        command
            .env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{address}"))
            .envs(variables.to_vec());
    });
    runtime.block_on(async { ask(&mut worker.client().await, boards(&[CHECK])).await });
    worker.process.signal(Signal::TERM);
    assert_eq!(worker.process.exit_code(), Some(0));
    let (spans, resource) =
        (collector.0.lock().unwrap().len(), collector.1.lock().unwrap().clone());
    (spans, resource, worker.process.log())
}

#[test]
fn variables_are_read_as_the_specification_says() {
    let (spans, resource, log) = export_with(&[
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "0"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", ""),
        ("OTEL_SERVICE_NAME", ""),
        ("OTEL_TRACES_SAMPLER", ""),
        ("OTEL_PROPAGATORS", "tracecontext"),
        ("OTEL_RESOURCE_ATTRIBUTES", "team=a%20b%2Cc"),
    ]);
    assert!(spans == 3 && !log.contains("WARN"), "{log}");
    assert!(resource.contains(r#""a b,c""#) && resource.contains(r#""queenside""#), "{resource}");
    let (spans, _, log) = export_with(&[("OTEL_TRACES_SAMPLER", "ParentBased_Always_Off")]);
    assert!(spans == 0 && !log.contains("WARN"), "{log}");
}

#[test]
fn a_setting_that_is_not_supported_gets_a_warning() {
    for (name, value) in [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://no such"),
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_PROPAGATORS", "b3"),
        ("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", "10"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "10s"),
        ("OTEL_RESOURCE_ATTRIBUTES", "no pair"),
    ] {
        let collector = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", collector.local_addr().unwrap());
        let worker = Worker::start_with("", |command| {
            command.env("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint).env(name, value);
        });
        assert!(worker.process.log().contains("WARN"), "{name}");
        run(&format!("health --server {}", worker.address), "").exits(0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_json_line_of_a_call_has_its_trace_id() {
    let (worker, trace) = (Worker::start("--log-format json"), "ab".repeat(16));
    let mut request =
        Request::new(EvaluateRequest { queens: counts(&[8]).queens, ..boards(&[CHECK]) });
    let parent = format!("00-{trace}-{}-01", "cd".repeat(8));
    request.metadata_mut().insert("traceparent", parent.parse().unwrap());
    worker.client().await.evaluate(request).await.unwrap();
    let is_in_trace =
        |line: &&str| serde_json::from_str::<serde_json::Value>(line).unwrap()["trace_id"] == trace;
    eventually(|| worker.process.log().lines().filter(is_in_trace).count() == 4);
}

#[test]
fn spans_can_go_over_http() {
    let collector = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", collector.local_addr().unwrap());
    let worker = Worker::start_with("", |command| {
        command.env("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint).env("OTEL_BSP_SCHEDULE_DELAY", "10");
        command.env("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf");
    });
    run(&format!("eval --server {}", worker.address), CHECK).exits(0);
    collector.set_nonblocking(true).unwrap();
    let mut socket = None;
    eventually(|| collector.accept().map(|accepted| socket = Some(accepted.0)).is_ok());
    let mut request = BufReader::new(socket.unwrap());
    let lines = (&mut request).lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    assert_eq!(head[0], "POST /v1/traces HTTP/1.1");
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    request.read_exact(&mut body).unwrap();
    let export: ExportTraceServiceRequest = prost::Message::decode(&body[..]).unwrap();
    assert_eq!(export.resource_spans[0].scope_spans[0].spans[0].name, "chunk");
}

#[test]
fn a_collector_that_never_answers_loses_no_answer() {
    let deaf = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut worker = exporting_to(&deaf.local_addr().unwrap().to_string());
    let outcome =
        run(&format!("eval --server {}", worker.address), format!("{CHECK}\n").repeat(50_000));
    assert_eq!(outcome.exits(0).text().lines().count(), 50_000);
    worker.process.signal(Signal::TERM);
    assert_eq!(worker.process.exit_code(), Some(0));
}

#[test]
fn logs_and_metrics_count_the_work_and_hold_no_users_text() {
    let worker = Worker::start("--log-format json");
    run(&format!("eval --server {}", worker.address), format!("{CHECK}\n{CHECK}\nsecret\n8\n"))
        .exits(1);
    for (series, count) in [
        ("tasks_total{kind=\"board\",result=\"check\"}", 2),
        ("tasks_total{kind=\"board\",result=\"error\"}", 1),
        ("tasks_total{kind=\"queens\",result=\"ok\"}", 1),
        ("batch_latency_seconds_count", 1),
    ] {
        worker.await_metric(series, |found| found == count);
    }
    eventually(|| {
        ["stream", "batch", "chunk", "task"]
            .iter()
            .all(|name| worker.process.log().contains(&format!("\"name\":\"{name}\"")))
    });
    let log = worker.process.log();
    assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
    assert!(log.contains("queued_us") && log.contains("compute_us"));
    assert!(
        [log, worker.metrics()]
            .iter()
            .all(|text| !text.contains("secret") && !text.contains("3k4"))
    );
}
