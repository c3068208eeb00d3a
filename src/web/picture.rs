//! `GET /v1/board.svg`

use std::sync::Arc;

use http::request::Parts;
use http::{StatusCode, header};
use percent_encoding::percent_decode_str;
use tonic::Status;

use super::problem::Problem;
use super::response::{self, Response};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::{Color, Options};
use crate::client::{Answer, Run};
use crate::picture::{Diagram, svg};
use crate::server::{Deadline, Driver, Link};
use crate::text::nearest;
use crate::wire::{Batch, Questions, Texts};
use crate::worker::Method;

/// The last five are as in the body of a request.
pub(super) const PARAMETERS: [&str; 6] =
    ["board", "side", "size", "chess960", "strict", "literal_colors"];

pub(super) async fn respond(link: &Arc<Link>, request: &Parts) -> Result<Response, Problem> {
    let mut driver = Driver::open(link, Method::Picture, Deadline(None), &request.headers)?;
    let ask = async |driver: &mut Driver| {
        let batch = driver.check(read(request.uri.query().unwrap_or_default()))?;
        let questions = batch.questions;
        driver.submit(Ok(batch), link.server.worker.memory().traffic.overdraw(0))?;
        let mut response =
            driver.response(|| Status::out_of_range("the board is too large")).await?;
        let run = response.typed.boards.pop().ok_or_else(|| Status::unknown("it has no answer"))?;
        Ok((Answer::read(Run::take(run)?.get(0), &questions, None), questions.options.size))
    };
    let (answer, size) = driver.in_time(ask).await?;
    let diagram = Diagram::of_board(answer, size)
        .map_err(|error| Problem::new(StatusCode::BAD_REQUEST, error.message()))?;
    let mut response = response::whole("image/svg+xml", driver.lease.cover(svg(&[diagram]).into()));
    response::set(response.headers_mut(), header::CONTENT_SECURITY_POLICY, "default-src 'none'");
    Ok(response)
}

fn read(query: &str) -> Result<Batch, Error> {
    let (mut board, mut options, mut seen) = (None, Options::default(), Vec::new());
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, "true"));
        let bytes: Vec<u8> = percent_decode_str(&value.replace('+', " ")).collect();
        let text = String::from_utf8_lossy(&bytes);
        let unexpected =
            |expected| error!(Malformed, "{key} is {}, expected {expected}", Quoted(&text));
        let flag = || text.parse().map_err(|_| unexpected("true or false"));
        match key {
            _ if seen.contains(&key) => {
                return Err(error!(Malformed, "the parameter {key} comes twice"));
            }
            "board" => board = Some(bytes.clone()),
            "side" => {
                options.side_to_move =
                    Some(text.parse::<Color>().map_err(|_| unexpected("white or black"))?)
            }
            "size" => options.size = text.parse()?,
            "chess960" => options.chess960 = flag()?,
            "strict" => options.strict = flag()?,
            "literal_colors" => options.literal_colors = flag()?,
            _ => {
                let (nearest, key) = (nearest(key, PARAMETERS), Quoted(key));
                return Err(error!(
                    Malformed,
                    "the parameter {key} is unknown; the nearest is {nearest:?}"
                ));
            }
        }
        seen.push(key);
    }
    let board =
        board.ok_or_else(|| error!(Malformed, "the query needs a board, as in ?board=startpos"))?;
    Ok(Batch {
        questions: Questions { options, fen: true, explain: true, ..Questions::default() },
        boards: Texts::one(board),
        ..Batch::default()
    })
}
