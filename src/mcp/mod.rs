//! The MCP face: tools, resources and prompts over stdio. Only this module knows rmcp and tokio.

mod apps;
mod completion;
mod documents;
mod handler;
mod live;
mod prompts;
mod resources;
mod server;
pub mod source;
mod transport;
mod wire;

use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::live::LiveFile;
use self::server::Server;
use self::source::Source;
use crate::answer::context::CallOptions;
use crate::error::{Error, Result};
use crate::store::signature::signers::KeyFile;

/// Serves until standard input closes.
pub fn serve(
    source: Arc<dyn Source>,
    signers: Vec<KeyFile>,
    allow_sql: bool,
    conditions: CallOptions,
) -> Result<()> {
    let failed =
        |error: &dyn std::fmt::Display| Error::Failed(format!("the MCP session failed: {error}"));
    let file = Arc::new(LiveFile::new(source, signers));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|error| failed(&error))?;
    let outcome = runtime.block_on(async {
        let (transport, input_closed) = transport::Stdio::start();
        let server = Server::new(file, allow_sql, conditions, input_closed);
        server.watch_file();
        match server.serve(transport).await {
            Ok(session) => session
                .waiting()
                .await
                .map(drop)
                .map_err(|error| failed(&error)),
            // A client that only probes, or says nothing, has done nothing wrong.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // A seal check that nobody is waiting for need not finish.
    runtime.shutdown_background();
    outcome
}
