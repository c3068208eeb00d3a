//! A worker with a fault. It gives only verdicts.

use std::pin::Pin;
use std::sync::Arc;

use queenside::chess::{self, Color as Side};
use tokio::runtime::Runtime;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::server::{Router, Server, TcpIncoming};
use tonic::{Request, Response, Status, Streaming};

use super::grpc::evaluator_service_server::{EvaluatorService, EvaluatorServiceServer};
use super::grpc::*;

/// Serves for as long as the runtime lives.
pub fn serve(router: Router) -> (String, Runtime) {
    let runtime = Runtime::new().unwrap();
    let incoming =
        runtime.block_on(async { TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap() });
    let address = incoming.local_addr().unwrap().to_string();
    runtime.spawn(router.serve_with_incoming(incoming.with_nodelay(Some(true))));
    (address, runtime)
}

/// `fault` may change, or hold up, each right response.
pub fn worker(fault: impl Fn(&mut EvaluateResponse) + Send + Sync + 'static) -> (String, Runtime) {
    refusing_worker(move |response| {
        fault(response);
        Ok(())
    })
}

/// Its `fault` may also end the stream.
pub fn refusing_worker(
    fault: impl Fn(&mut EvaluateResponse) -> Result<(), Status> + Send + Sync + 'static,
) -> (String, Runtime) {
    serve(
        Server::builder().add_service(EvaluatorServiceServer::new(Mock(Arc::new(fault), VERSION))),
    )
}

pub fn of_version(version: &'static str) -> (String, Runtime) {
    let mock = Mock(Arc::new(|_| Ok(())), version);
    serve(Server::builder().add_service(EvaluatorServiceServer::new(mock)))
}

/// A tonic service that answers a unary call with nothing.
#[allow(dead_code, reason = "for the benchmark")]
pub fn idle_service() -> Router {
    Server::builder().add_service(EvaluatorServiceServer::new(Mock(Arc::new(|_| Ok(())), VERSION)))
}

type Fault = dyn Fn(&mut EvaluateResponse) -> Result<(), Status> + Send + Sync;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// With the version that it reports.
struct Mock(Arc<Fault>, &'static str);

fn answer(request: EvaluateRequest, batch_index: u64) -> EvaluateResponse {
    let mut run = BoardResults::default();
    for report in chess::evaluate_all(&request.boards, &Default::default()).flatten() {
        run.verdicts.push(report.verdict as i32 + 1);
        run.sides_to_move.push(if report.side_to_move == Side::White { 1 } else { 2 });
        run.legal_move_counts.push(report.legal_moves);
    }
    let batch_id = request.batch_id;
    EvaluateResponse {
        batch_id,
        batch_index,
        boards: vec![run],
        batch_complete: true,
        ..Default::default()
    }
}

#[tonic::async_trait]
impl EvaluatorService for Mock {
    type EvaluateStreamStream =
        Pin<Box<dyn Stream<Item = Result<EvaluateResponse, Status>> + Send>>;

    async fn evaluate(
        &self,
        _: Request<EvaluateRequest>,
    ) -> Result<Response<EvaluateResponse>, Status> {
        Ok(Response::new(EvaluateResponse::default()))
    }

    async fn evaluate_stream(
        &self,
        requests: Request<Streaming<EvaluateRequest>>,
    ) -> Result<Response<Self::EvaluateStreamStream>, Status> {
        let (fault, mut indexes) = (Arc::clone(&self.0), 0..);
        Ok(Response::new(Box::pin(requests.into_inner().map(move |request| {
            let mut response = answer(request?, indexes.next().unwrap());
            tokio::task::block_in_place(|| fault(&mut response))?;
            Ok(response)
        }))))
    }

    async fn get_info(
        &self,
        _: Request<GetInfoRequest>,
    ) -> Result<Response<GetInfoResponse>, Status> {
        Ok(Response::new(GetInfoResponse {
            version: self.1.into(),
            threads: 1,
            ..Default::default()
        }))
    }
}

/// Reads each request over HTTP/1.1, and answers it with this JSON.
pub async fn serve_fixed_json(listener: tokio::net::TcpListener, json: String) {
    use http_body_util::{BodyExt, Full};
    let json = bytes::Bytes::from(json);
    loop {
        let ((socket, _), json) = (listener.accept().await.unwrap(), json.clone());
        socket.set_nodelay(true).unwrap();
        let service =
            hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
                let response = http::Response::builder().header("content-type", "application/json");
                let response = response.body(Full::new(json.clone()));
                async {
                    let _ = request.into_body().collect().await;
                    response
                }
            });
        let socket = hyper_util::rt::TokioIo::new(socket);
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(socket, service));
    }
}

/// Its address, and what it runs on.
pub fn fixed_json(json: String) -> (String, tokio::runtime::Runtime) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    runtime.spawn(serve_fixed_json(listener, json));
    (address, runtime)
}
