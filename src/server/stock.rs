//! The services that come with tonic: health and reflection.

use std::convert::Infallible;

use http::{Request, Response};
use hyper::body::Incoming;
use tonic::body::Body;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tower::util::BoxCloneSyncService;

use crate::wire;

/// Requests other than batches are tiny.
pub(super) const MAX_SMALL_MESSAGE: usize = 4096;

type Service = BoxCloneSyncService<Request<Incoming>, Response<Body>, Infallible>;

pub(super) struct Stock {
    pub health: Service,
    pub reflection: Service,
    pub old_reflection: Service,
}

impl Stock {
    pub fn new(health: &HealthReporter) -> Self {
        let health = HealthServer::new(HealthService::from_health_reporter(health.clone()));
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(wire::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let current = reflection().build_v1().expect("build.rs wrote the descriptors");
        let old = reflection().build_v1alpha().expect("build.rs wrote the descriptors");
        Self {
            health: Service::new(health.max_decoding_message_size(MAX_SMALL_MESSAGE)),
            reflection: Service::new(current.max_decoding_message_size(MAX_SMALL_MESSAGE)),
            old_reflection: Service::new(old.max_decoding_message_size(MAX_SMALL_MESSAGE)),
        }
    }
}
