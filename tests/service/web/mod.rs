//! `serve --http-listen`

mod access;
mod promises;
mod refusals;
mod rows;
