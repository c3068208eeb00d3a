//! `GET /v1/board.svg`

use std::collections::BTreeMap;
use std::sync::Arc;

use http::request::Parts;
use http::{StatusCode, header};
use tonic::Status;
use tracing::Span;

use super::problem::Problem;
use super::response::{self, Response};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::picture::{Diagram, svg};
use crate::query::{Parameters, Query, Questions, Spelling, Work};
use crate::server::{Deadline, Driver, Link};
use crate::text::nearest;
use crate::wire::{Batch, Texts};
use crate::worker::Method;

pub(super) async fn respond(
    link: &Arc<Link>,
    request: &Parts,
    span: &mut Span,
) -> Result<Response, Problem> {
    let mut driver = Driver::open(link, Method::Picture, Deadline(None), &request.headers)?;
    *span = driver.call.span().clone();
    let ask = async |driver: &mut Driver| {
        let read = read(request.uri.query().unwrap_or_default());
        let is_bare = read.as_ref().is_ok_and(|&(_, is_bare)| is_bare);
        let batch = driver.check(read.map(|(batch, _)| batch))?;
        let size = batch.work.questions.options.size;
        driver.submit(Ok(batch), link.server.worker.memory().traffic.overdraw(0))?;
        let mut response =
            driver.response(|| Status::out_of_range("the board is too large")).await?;
        let run = response.typed.runs.pop().ok_or_else(|| Status::unknown("it has no answer"))?;
        Ok((run, size, is_bare))
    };
    let (run, size, is_bare) = driver.in_time(ask).await?;
    let (board, details) = (run.get(0), run.get(0).details().cloned().unwrap_or_default());
    let report = board
        .report()
        .ok_or_else(|| board.error().cloned().expect("a board has a report or an error"));
    let diagram = report
        .and_then(|report| Diagram::of_board(report, details.explanation.zip(details.fen), size))
        .map(|diagram| if is_bare { diagram.bare() } else { diagram })
        .map_err(|error| Problem::new(StatusCode::BAD_REQUEST, error.message()))?;
    let mut response = response::whole("image/svg+xml", driver.lease.cover(svg(&[diagram]).into()));
    response::set(response.headers_mut(), header::CONTENT_SECURITY_POLICY, "default-src 'none'");
    Ok(response)
}

/// With whether the picture is to be bare.
fn read(query: &str) -> Result<(Batch, bool), Error> {
    let mut values = BTreeMap::new();
    for (key, text) in form_urlencoded::parse(query.as_bytes()) {
        let known = || ["board", "bare"].into_iter().chain(Query::OF_BOARDS);
        let Some(key) = known().find(|&known| known == key) else {
            let (nearest, key) = (nearest(&key, known()), Quoted(&key));
            return Err(error!(
                Malformed,
                "the parameter {key} is unknown; the nearest is {nearest:?}"
            ));
        };
        if values.insert(key, text).is_some() {
            return Err(error!(Malformed, "the parameter {key} comes twice"));
        }
    }
    let is_bare = values.remove("bare").map_or(Ok(false), |text| text.parse());
    let is_bare = is_bare.map_err(|_| error!(Malformed, "bare must be true or false"))?;
    let board = values.remove("board");
    let board =
        board.ok_or_else(|| error!(Malformed, "the query needs a board, as in ?board=startpos"))?;
    let query =
        Query::from_text(Spelling::KEYS, |key| Some(vec![values.get(key)?.as_ref().into()]));
    let questions = query.map_err(|why| error!(Malformed, "{why}"))?.questions(Spelling::KEYS)?;
    let work =
        Work { questions: Questions { fen: true, explain: true, ..questions }, ..Work::default() };
    Ok((Batch { work, boards: Texts::one(board.into_owned().into()), ..Batch::default() }, is_bare))
}
