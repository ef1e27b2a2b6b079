//! Where the model's data becomes sentences, the same in replies, briefs and reports.
//! Nothing reads them back.

pub mod commands;
mod commits;
mod evidence;
mod instruction;
mod message;
mod news;
mod notes;
mod outcome;
mod waits;

pub use self::evidence::{CONVENTIONS, RECALLED, STRAY_CAUTION, checks_summary};
pub use self::message::Style;
pub use self::news::news;
pub use self::notes::{UNDER_WAY, after_decision, destroyed, left_unfinished, strayed, withheld};
pub use self::waits::{Offer, Question};
