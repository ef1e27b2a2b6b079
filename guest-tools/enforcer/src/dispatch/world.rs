//! All that a dispatch reads besides its run.

use workflow::calls::{Files, Knowledge, Records, Trees};

pub trait World: Trees + Knowledge + Files + Records {}

impl<T: Trees + Knowledge + Files + Records> World for T {}
