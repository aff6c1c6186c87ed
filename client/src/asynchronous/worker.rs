//! The client's thread.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;

use super::channel::{ExitCause, Promise, UpdateSender};
use super::link_events::LinkReaders;
use super::panics;
use crate::builder::Builder;
use crate::client::Client;
use crate::commands::Publisher;
use crate::error::{Error, ErrorKind};
use crate::streams::Subscription;

/// The library cannot be woken, so this bounds how long a job waits for it.
const TICK: Duration = Duration::from_millis(1);

/// The most jobs between two polls.
const BATCH: usize = 256;

type Job = Box<dyn FnOnce(&mut Worker) + Send>;

/// Whether a reader is still there, and what it reads.
type Reader = (Box<dyn Fn() -> bool>, Subscription);

pub(super) struct Worker {
    pub client: Client<()>,
    pub publishers: HashMap<u64, Publisher<()>>,
    readers: Vec<Reader>,
    pub link_readers: LinkReaders,
    /// Who waits for which publisher to be ready.
    pub waiting: Vec<(u64, Promise<Result<(), Error>>)>,
    /// Who waits for the thread to end. With any, it does.
    pub closers: Vec<Promise<()>>,
}

/// The thread runs for as long as any clone of this is there.
#[derive(Clone, Debug)]
pub(super) struct Jobs {
    sender: Sender<Job>,
    pub exit_cause: ExitCause,
}

impl Jobs {
    pub fn spawn(builder: Builder<()>) -> Result<Self, Error> {
        let (jobs, inbox) = mpsc::channel();
        let (report, opened) = mpsc::channel();
        let exit_cause = ExitCause::default();
        let own_exit_cause = exit_cause.clone();
        let run = move || match builder.open() {
            Err(error) => _ = report.send(Err(error)),
            Ok(client) => {
                _ = report.send(Ok(()));
                // The inbox outlives the client, so that a late `close` in it ends only after the connection has.
                Worker::new(client).run(&inbox, &own_exit_cause);
            }
        };
        let thread = std::thread::Builder::new().name("schemetool-client".into()).spawn(run);
        thread.map_err(|cause| Error::new(ErrorKind::Library, format!("cannot start a thread: {cause}")))?;
        opened.recv().unwrap_or_else(|_| Err(Error::closed())).map(|()| Self { sender: jobs, exit_cause })
    }

    /// If the thread has ended, the job is dropped, and so are its promises.
    pub fn add(&self, job: impl FnOnce(&mut Worker) + Send + 'static) {
        _ = self.sender.send(Box::new(job));
    }
}

impl Worker {
    fn new(client: Client<()>) -> Self {
        let link_readers = LinkReaders::default();
        let notified = link_readers.clone();
        client.on_link(move |(), event| {
            notified.send(event);
            Ok(())
        });
        Self {
            client,
            publishers: HashMap::new(),
            readers: Vec::new(),
            link_readers,
            waiting: Vec::new(),
            closers: Vec::new(),
        }
    }

    /// Keeps both until the reader is gone.
    pub fn keep<T: 'static>(&mut self, sender: Rc<UpdateSender<T>>, subscription: Subscription) {
        self.readers.push((Box::new(move || !sender.is_closed()), subscription));
    }

    fn run(mut self, inbox: &Receiver<Job>, exit_cause: &ExitCause) {
        if let Err(error) = panics::catch(|| self.serve(inbox)).flatten() {
            exit_cause.set(error);
        }
        _ = self.client.close(&mut ());
    }

    /// A subscription's errors go to its reader. Any other would have nowhere to go, so it ends everything.
    fn serve(&mut self, inbox: &Receiver<Job>) -> Result<(), Error> {
        while self.closers.is_empty() {
            for _ in 0..BATCH {
                if !self.closers.is_empty() {
                    break;
                }
                match inbox.try_recv() {
                    Ok(job) => job(self),
                    Err(TryRecvError::Disconnected) => return Ok(()),
                    Err(TryRecvError::Empty) => break,
                }
            }
            self.client.poll(&mut (), TICK)?;
            self.readers.retain(|(is_there, _)| is_there());
            let is_ready = |id: &u64| self.publishers.get(id).is_none_or(Publisher::is_ready);
            for (_, mut promise) in self.waiting.extract_if(.., |(id, _)| is_ready(id)) {
                promise.set(Ok(()));
            }
        }
        Ok(())
    }
}
