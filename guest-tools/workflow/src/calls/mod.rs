//! What the driver gives a component, and what it gets back.

mod audit;
mod inputs;
mod next;
mod outcome;
mod repository;
mod scene;
mod stop;
mod tools;
mod watch;

pub use self::audit::{Audit, Branch, Inquiry, NextCommit, Version};
pub use self::inputs::{
    Abandoned, DagInput, Decision, DispatchRequest, DispatchReturn, EnforcerInput, GateInput,
    Input, Lesson, Occasion, PromptAnswer, Query, Standing, StateInput, TriageInput,
};
pub use self::next::{Asking, Assignment, Goal, Instruction, Next, Outlook, Unhooked};
pub use self::outcome::{Answer, Draft, Outcome};
pub use self::repository::{Files, Knowledge, Read, Recall, Records, Settings, Trees};
pub use self::scene::{Agent, Caller, Permit, Reader, Refusal, Scene};
pub use self::stop::{Flow, Stop, refuse, required, required_text};
pub use self::tools::{
    CompressArguments, CompressMode, DagAction, DagArguments, GateAction, GateArguments,
    MemoryAction, MemoryArguments, Patch, SearchMethod, StateAction, StateArguments,
    TriageArguments,
};
pub use self::watch::{WatchInput, Watched};
