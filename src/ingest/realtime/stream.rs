//! What the readers of snapshots share.

use std::cell::Cell;
use std::io::{self, Read};

use crate::error::Error;

/// Takes a snapshot in protocol buffers, or `None` for one that is damaged.
pub type Take<'a> = dyn FnMut(Option<&[u8]>) -> Result<(), Error> + 'a;

pub enum Halt {
    TooLarge,
    Failed(Error),
}

/// Fails once `left` bytes have been read through it.
pub struct Metered<'a, R> {
    pub inner: R,
    pub left: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.left.set(self.left.get().saturating_sub(read as u64));
        match self.left.get() {
            0 => Err(io::ErrorKind::FileTooLarge.into()),
            _ => Ok(read),
        }
    }
}
