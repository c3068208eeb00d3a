//! A stock tonic client, generated from the contract.

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::Channel;
use tonic::{Status, Streaming};

#[allow(clippy::all, reason = "generated")]
mod generated {
    tonic::include_proto!("queenside.v1");
}
pub use generated::*;

pub type Client = evaluator_service_client::EvaluatorServiceClient<Channel>;

pub fn boards(boards: &[&str]) -> EvaluateRequest {
    EvaluateRequest {
        boards: boards.iter().map(|&board| board.into()).collect(),
        ..Default::default()
    }
}

pub fn counts(sides: &[u32]) -> EvaluateRequest {
    let task = |&n| QueensTask { n: Some(n), ..Default::default() };
    EvaluateRequest { queens: sides.iter().map(task).collect(), ..Default::default() }
}

/// Minutes of work.
pub fn long_count() -> EvaluateRequest {
    counts(&[22])
}

/// Days of work, in tens of MiB for each thread.
pub fn shards_of_24(first: u32) -> EvaluateRequest {
    let task = |index| {
        let shard = Some(Shard { index, count: 1000, scheme: String::new() });
        let goal = Some(queens_task::Goal::Count(QueensCount { unique: false, shard }));
        QueensTask { n: Some(24), goal, ..Default::default() }
    };
    EvaluateRequest { queens: (first..first + 4).map(task).collect(), ..Default::default() }
}

pub fn solutions(n: u32, tasks: usize) -> EvaluateRequest {
    let goal = Some(queens_task::Goal::Any(QueensAny {}));
    let task = QueensTask { n: Some(n), goal, ..Default::default() };
    EvaluateRequest { queens: vec![task; tasks], ..Default::default() }
}

pub fn millis(millis: u64) -> Option<prost_types::Duration> {
    std::time::Duration::from_millis(millis).try_into().ok()
}

impl EvaluateRequest {
    pub fn asking(mut self, change: impl FnOnce(&mut BoardOptions)) -> Self {
        change(self.board_options.get_or_insert_default());
        self
    }

    pub fn perft(self, depth: u32) -> Self {
        self.asking(|options| options.perft_depth = Some(depth))
    }

    pub fn mate_in(self, max_moves: u32) -> Self {
        self.asking(|options| options.mate = Some(MateSearch { max_moves, ..Default::default() }))
    }
}

impl EvaluateResponse {
    pub fn verdicts(&self) -> Vec<Verdict> {
        self.boards.iter().flat_map(BoardResults::verdicts).collect()
    }

    pub fn board_errors(&self) -> Vec<&TaskError> {
        self.details().into_iter().flat_map(|detail| &detail.error).collect()
    }

    pub fn details(&self) -> Vec<&BoardDetail> {
        self.boards.iter().flat_map(|run| &run.details).collect()
    }
}

pub async fn ask(client: &mut Client, request: EvaluateRequest) -> EvaluateResponse {
    client.evaluate(request).await.unwrap().into_inner()
}

pub struct Stream {
    pub requests: mpsc::Sender<EvaluateRequest>,
    pub responses: Streaming<EvaluateResponse>,
}

impl Stream {
    pub async fn open(client: &mut Client) -> Result<Self, Status> {
        let (requests, queue) = mpsc::channel(1);
        let responses = client.evaluate_stream(ReceiverStream::new(queue)).await?.into_inner();
        Ok(Self { requests, responses })
    }

    pub async fn with(client: &mut Client, first: EvaluateRequest) -> Self {
        let stream = Self::open(client).await.unwrap();
        stream.requests.send(first).await.unwrap();
        stream
    }

    /// The next response that completes a batch.
    pub async fn completion(&mut self) -> EvaluateResponse {
        loop {
            let response = self.responses.message().await.unwrap().unwrap();
            if response.batch_complete {
                return response;
            }
        }
    }
}

/// Every response, and the status if it is not OK.
pub async fn drain(
    mut responses: Streaming<EvaluateResponse>,
) -> (Vec<EvaluateResponse>, Option<Status>) {
    let mut all = Vec::new();
    loop {
        match responses.message().await {
            Ok(Some(response)) => all.push(response),
            end => return (all, end.err()),
        }
    }
}

pub async fn exchange(
    client: &mut Client,
    requests: Vec<EvaluateRequest>,
) -> (Vec<EvaluateResponse>, Option<Status>) {
    drain(client.evaluate_stream(tokio_stream::iter(requests)).await.unwrap().into_inner()).await
}

/// A unary call with a message that the contract's types could not hold.
pub async fn ask_raw(
    channel: Channel,
    request: impl prost::Message + 'static,
) -> Result<EvaluateResponse, Status> {
    let (mut client, path) =
        (tonic::client::Grpc::new(channel), "/queenside.v1.EvaluatorService/Evaluate");
    client.ready().await.unwrap();
    let call = client.unary(
        tonic::Request::new(request),
        path.parse().unwrap(),
        tonic_prost::ProstCodec::default(),
    );
    call.await.map(tonic::Response::into_inner)
}
