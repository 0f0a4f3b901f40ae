//! Messages on stdin and stdout, with a bound on the calls in progress.
//!
//! rmcp's own transport starts every call as it arrives, so its memory grows with a flood of them,
//! and it abandons those still waiting a few seconds after the input ends.

use std::collections::{HashSet, VecDeque};
use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::sync::{Notify, mpsc, watch};

use super::wire::{Wire, is_urgent, read_line, write_line, writing_since};

const MAX_IN_PROGRESS: usize = 32;
/// Pings have as many places again, so that a busy server is not taken for a dead one.
const MAX_WITH_PINGS: usize = 2 * MAX_IN_PROGRESS;
const MAX_CANCELLED_EARLY: usize = 1 << 16;
/// Lines wait as text, which is small, so that a client may write many calls before it reads a reply.
const MAX_WAITING_BYTES: usize = 16 << 20;
/// How long a reply may lie unread once the input has ended.
const PATIENCE: Duration = Duration::from_millis(1500);

/// When standard input ended, once it has.
pub type InputClosed = watch::Receiver<Option<Instant>>;

pub struct Stdio {
    lines: mpsc::UnboundedReceiver<Vec<u8>>,
    /// Tells the reading thread how many bytes have stopped waiting.
    taken: std::sync::mpsc::Sender<usize>,
    wire: Wire,
    /// Requests that have been read but have no room yet.
    held: VecDeque<ClientJsonRpcMessage>,
    /// Lines behind those, which a ping or a cancellation may overtake.
    queued: VecDeque<Vec<u8>>,
    /// Calls that were cancelled before they started.
    cancelled_early: HashSet<RequestId>,
    in_progress: HashSet<RequestId>,
    replied: Arc<Notify>,
}

impl Stdio {
    pub fn start() -> (Self, InputClosed) {
        let (sender, lines) = mpsc::unbounded_channel();
        let (taken, freed) = std::sync::mpsc::channel();
        let (closing, closed) = watch::channel(None);
        std::thread::spawn(move || {
            let mut waiting = 0;
            while let Ok(Some(line)) = read_line(&mut io::stdin().lock()) {
                waiting = waiting + line.capacity() - freed.try_iter().sum::<usize>();
                if sender.send(line).is_err() {
                    break;
                }
                while waiting > MAX_WAITING_BYTES {
                    waiting -= freed.recv().unwrap_or(waiting);
                }
            }
            closing.send_replace(Some(Instant::now()));
            drop(sender);
            exit_once_unread();
        });
        (
            Self {
                lines,
                taken,
                wire: Wire::default(),
                held: VecDeque::new(),
                queued: VecDeque::new(),
                cancelled_early: HashSet::new(),
                in_progress: HashSet::new(),
                replied: Arc::default(),
            },
            closed,
        )
    }

    /// Whether `message` may go to the server now.
    fn admit(&mut self, message: &ClientJsonRpcMessage) -> bool {
        match message {
            // A subscription lasts as long as the session, and uses nothing.
            JsonRpcMessage::Request(call)
                if !matches!(call.request, ClientRequest::SubscriptionsListenRequest(_)) =>
            {
                let room = match call.request {
                    ClientRequest::PingRequest(_) => MAX_WITH_PINGS,
                    _ => MAX_IN_PROGRESS,
                };
                self.in_progress.len() < room && self.in_progress.insert(call.id.clone())
            }
            JsonRpcMessage::Notification(notice) => {
                // A cancelled call gets no reply.
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    if self.in_progress.remove(id) {
                        let _ = self.wire.settle(id, None);
                    } else if self.cancelled_early.len() < MAX_CANCELLED_EARLY {
                        self.cancelled_early.insert(id.clone());
                    }
                }
                true
            }
            _ => true,
        }
    }

    fn parse(&mut self, line: Vec<u8>) -> VecDeque<ClientJsonRpcMessage> {
        let _ = self.taken.send(line.capacity());
        self.wire.parse(&line)
    }

    /// The first message that is waiting, if there is room for it.
    fn next_in_turn(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let Some(message) = self.held.pop_front() else {
                let Some(line) = self.queued.pop_front() else {
                    self.cancelled_early.clear();
                    return None;
                };
                self.held = self.parse(line);
                continue;
            };
            if let JsonRpcMessage::Request(call) = &message
                && self.cancelled_early.remove(&call.id)
            {
                let _ = self.wire.settle(&call.id, None);
            } else if self.admit(&message) {
                return Some(message);
            } else {
                self.held.push_front(message);
                return None;
            }
        }
    }

    /// Queues `line`, unless it is to overtake calls that have no room.
    fn overtaking(&mut self, line: Vec<u8>) -> Option<ClientJsonRpcMessage> {
        if self.held.is_empty() || self.in_progress.len() >= MAX_WITH_PINGS || !is_urgent(&line) {
            self.queued.push_back(line);
            return None;
        }
        self.parse(line)
            .pop_front()
            .filter(|message| self.admit(message))
    }
}

/// A client that has closed our input and takes no reply has gone. The write that waits for it cannot be
/// interrupted, so the process ends here.
fn exit_once_unread() -> ! {
    let closed = Instant::now();
    while writing_since().is_none_or(|since| since.max(closed).elapsed() < PATIENCE) {
        std::thread::sleep(PATIENCE / 16);
    }
    let _ = writeln!(
        io::stderr(),
        "error: the client closed its input and left replies unread."
    );
    crate::store::staging::abandon_all(1)
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    /// Writes at once: while the client is not reading, no new work should start anyway.
    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let Some(id) = id else {
            return std::future::ready(write_line(&message));
        };
        if self.in_progress.remove(id) {
            self.replied.notify_one();
        }
        std::future::ready(self.wire.settle(id, Some(&message)))
    }

    /// May be dropped at any `await`, so everything that it has read is kept in `self`.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(message) = self.next_in_turn() {
                return Some(message);
            }
            let line = tokio::select! {
                line = self.lines.recv() => line,
                () = self.replied.notified() => continue,
            };
            match line {
                Some(line) => {
                    if let Some(message) = self.overtaking(line) {
                        return Some(message);
                    }
                }
                None if self.in_progress.is_empty() => return None,
                None => self.replied.notified().await,
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
